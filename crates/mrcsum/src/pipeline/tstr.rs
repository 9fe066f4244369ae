use std::ops::Range;

use mrcsum_core::{Document, Result};
use mrcsum_encoder::{Window, WindowPlanner};
use mrcsum_nn::candle::{DType, Tensor};
use mrcsum_nn::{Backend, OrCompute, Params, Pass, attentive_pool, mean_by_owner};
use mrcsum_tstr::{
    Architecture, Pooling, Sentences, TstrConfig, TstrHead, TstrInputs, TstrLogits, TstrTargets,
};
use rayon::prelude::*;

use super::network::tokenize_sentences;
use super::{Block, Encoders, Input, Labels, Network, Prepared, Preprocessor, States};

/// TSTR, or one of its baselines.
pub(super) struct TstrNetwork {
    encoders: Option<Encoders>,
    head: TstrHead,
    config: TstrConfig,
    window: usize,
    backend: Backend,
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
            backend: params.backend().clone(),
        })
    }

    fn windows(&self, document: &Document, sentences: &Range<usize>) -> Result<Vec<Window>> {
        let Some(Encoders { source, .. }) = &self.encoders else { return Ok(Vec::new()) };
        let tokens = tokenize_sentences(&**source, document, sentences.clone())?;
        Ok(WindowPlanner::marking_sentences(source.markers(), self.window).plan(&tokens))
    }

    /// `BertSum(x)` of equations 1 and 2: `[sentences, width]`. The windows are inputs from `first` on.
    fn vectors(
        &self,
        block: &Block,
        first: usize,
        pass: Pass,
        states: States<'_>,
    ) -> Result<Tensor> {
        let rows = |piece: &Range<usize>| match self.config.pooling {
            Pooling::Marker => piece.start - 1..piece.start,
            _ => piece.clone(),
        };
        let mean = |states: Tensor, window: &Window| {
            let states = self.backend.adopt(&states)?;
            // Against a query of zeros, every token has the same weight.
            let zeros = Tensor::zeros((1, states.dim(1)?), DType::F32, states.device())?;
            attentive_pool(
                &self.backend,
                &states,
                &zeros,
                &Vec::from_iter(window.pieces().iter().map(rows)),
            )
        };
        let pool =
            |(index, window)| mean(states(first + index, pass.at(index))?, window).or_compute();
        let pieces: Vec<_> =
            block.windows.par_iter().enumerate().map(pool).collect::<Result<_>>()?;
        Tensor::cat(&pieces, 0)
            .and_then(|pieces| mean_by_owner(&pieces, &block.owners()))
            .or_compute()
    }

    fn forward(&self, block: &Block, pass: Pass, states: States<'_>) -> Result<TstrLogits> {
        let vectors = self.encoders.as_ref().map(|_| self.vectors(block, 0, pass.at(1), states));
        let vectors = vectors.transpose()?;
        let introduce = |introduction: &Block| {
            let own = |source: &Tensor| {
                if introduction.windows.is_empty() {
                    let first = introduction.sentences.start - block.sentences.start;
                    return source.narrow(0, first, introduction.sentences.len()).or_compute();
                }
                self.vectors(introduction, block.windows.len(), pass.at(2), states)
            };
            let vectors = vectors.as_ref().map(own).transpose()?;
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

    fn inputs(&self, block: &Block) -> Result<Vec<Input<'_>>> {
        let Some(Encoders { source, introduction, .. }) = &self.encoders else {
            return Ok(Vec::new());
        };
        let input = |(index, window): (usize, &Window)| {
            let encoder = introduction.as_ref().filter(|_| index >= block.windows.len());
            Input { encoder: &**encoder.unwrap_or(source), sequence: window.sequence() }
        };
        Ok(block.all_windows().enumerate().map(input).collect())
    }

    fn scores(&self, block: &Block, states: States<'_>) -> Result<Vec<f32>> {
        self.forward(block, Pass::INFERENCE, states)?.sentence_scores().or_compute()
    }

    fn loss(
        &self,
        block: &Block,
        labels: &Labels,
        pass: Pass,
        states: States<'_>,
    ) -> Result<Tensor> {
        let introduction =
            block.introduction.as_ref().map_or(0..0, |block| block.sentences.clone());
        let targets = TstrTargets {
            source: &labels.targets[block.sentences.clone()],
            introduction: &labels.targets[introduction],
            sections: &block.sections,
        };
        self.forward(block, pass, states)?.loss(targets).or_compute()
    }
}
