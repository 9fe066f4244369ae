use std::ops::Range;

use mrcsum_core::{Document, Result};
use mrcsum_encoder::{Window, WindowPlanner};
use mrcsum_nn::candle::{DType, Tensor};
use mrcsum_nn::{Encoder, OrCompute, Params, Pass, attentive_pool, mean_by_owner};
use mrcsum_tstr::{
    Architecture, Pooling, Sentences, TstrConfig, TstrHead, TstrInputs, TstrLogits, TstrTargets,
};
use rayon::prelude::*;

use super::network::tokenize_sentences;
use super::{Block, Encode, Encoders, Labels, Network, Prepared, Preprocessor};

/// TSTR, or one of its baselines.
pub(super) struct TstrNetwork {
    encoders: Option<Encoders>,
    head: TstrHead,
    config: TstrConfig,
    window: usize,
}

impl TstrNetwork {
    pub(super) fn new(
        preprocessor: &Preprocessor,
        config: &TstrConfig,
        encoders: Option<Encoders>,
        window: usize,
        params: &Params,
    ) -> Result<Self> {
        let inputs = TstrInputs {
            encoder: encoders.as_ref().map(|encoders| encoders.source.width()),
            features: preprocessor.config.feature_count(),
        };
        Ok(Self {
            head: TstrHead::new(params, config, inputs)?,
            encoders,
            config: config.clone(),
            window,
        })
    }

    fn windows(&self, document: &Document, sentences: &Range<usize>) -> Result<Vec<Window>> {
        let Some(Encoders { source, .. }) = &self.encoders else { return Ok(Vec::new()) };
        let tokens = tokenize_sentences(&**source, document, sentences.clone())?;
        Ok(WindowPlanner::marking_sentences(source.markers(), self.window).plan(&tokens))
    }

    /// `BertSum(x)` of equations 1 and 2: `[sentences, width]`.
    fn vectors(
        &self,
        encoder: &dyn Encoder,
        block: &Block,
        pass: Pass,
        encode: Encode<'_>,
    ) -> Result<Tensor> {
        let pool = |(index, window): (usize, &Window)| {
            let states = encode(encoder, window.sequence(), pass.at(index))?;
            let rows = |piece: &Range<usize>| match self.config.pooling {
                Pooling::Marker => piece.start - 1..piece.start,
                _ => piece.clone(),
            };
            // Against a query of zeros, every token has the same weight.
            let zeros = Tensor::zeros((1, encoder.width()), DType::F32, states.device());
            zeros
                .and_then(|zeros| {
                    attentive_pool(
                        &states,
                        &zeros,
                        &window.pieces().iter().map(rows).collect::<Vec<_>>(),
                    )
                })
                .or_compute()
        };
        let pieces: Vec<_> =
            block.windows.par_iter().enumerate().map(pool).collect::<Result<_>>()?;
        Tensor::cat(&pieces, 0)
            .and_then(|pieces| mean_by_owner(&pieces, &block.owners()))
            .or_compute()
    }

    fn forward(&self, block: &Block, pass: Pass, encode: Encode<'_>) -> Result<TstrLogits> {
        let vectors = self
            .encoders
            .as_ref()
            .map(|encoders| self.vectors(&*encoders.source, block, pass.at(1), encode))
            .transpose()?;
        let introduce = |introduction: &Block| {
            let own = |(encoders, source): (&Encoders, &Tensor)| {
                if introduction.windows.is_empty() {
                    let first = introduction.sentences.start - block.sentences.start;
                    return source.narrow(0, first, introduction.sentences.len()).or_compute();
                }
                let encoder = encoders.introduction.as_ref().unwrap_or(&encoders.source);
                self.vectors(&**encoder, introduction, pass.at(2), encode)
            };
            let vectors = self.encoders.as_ref().zip(vectors.as_ref()).map(own).transpose()?;
            Ok(Sentences { vectors, features: introduction.features.clone() })
        };
        let introduction = block.introduction.as_deref().map(introduce).transpose()?;
        self.head
            .forward(
                &Sentences { vectors, features: block.features.clone() },
                introduction.as_ref(),
                pass.at(0),
            )
            .or_compute()
    }
}

impl Network for TstrNetwork {
    fn block(
        &self,
        preprocessor: &Preprocessor,
        document: &Document,
        prepared: &Prepared,
        sentences: Range<usize>,
    ) -> Result<Block> {
        let input = |sentences: Range<usize>, is_encoded: bool| -> Result<Block> {
            let windows = if is_encoded { self.windows(document, &sentences)? } else { Vec::new() };
            Ok(Block {
                features: preprocessor.features(prepared, &sentences)?,
                windows,
                sentences,
                ..Block::default()
            })
        };
        let mut block = input(sentences.clone(), true)?;
        block.sections = sentences
            .clone()
            .filter_map(|index| Some(document.section_of(index)?.kind()))
            .collect();
        let introduction = document.introduction();
        if matches!(self.config.architecture, Architecture::Tstr | Architecture::BertsumextIntro) {
            block.warnings.extend(introduction.warning.map(String::from));
        }
        if self.config.architecture == Architecture::Tstr {
            let is_within = sentences.start <= introduction.sentences.start
                && introduction.sentences.end <= sentences.end;
            block.introduction = Some(Box::new(input(
                introduction.sentences,
                !(self.config.shared_encoder && is_within),
            )?));
        }
        Ok(block)
    }

    fn scores(&self, block: &Block, encode: Encode<'_>) -> Result<Vec<f32>> {
        self.forward(block, Pass::INFERENCE, encode)?.sentence_scores().or_compute()
    }

    fn loss(
        &self,
        block: &Block,
        labels: &Labels,
        pass: Pass,
        encode: Encode<'_>,
    ) -> Result<Tensor> {
        let introduction =
            block.introduction.as_ref().map_or(0..0, |block| block.sentences.clone());
        let targets = TstrTargets {
            source: &labels.targets[block.sentences.clone()],
            introduction: &labels.targets[introduction],
            sections: &block.sections,
        };
        self.forward(block, pass, encode)?.loss(targets).or_compute()
    }
}
