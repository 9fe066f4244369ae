use std::ops::Range;

use mrcsum_core::{Document, Result};
use mrcsum_encoder::Window;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Params, Pass};
use mrcsum_tstr::{
    Architecture, Sentences, TstrConfig, TstrHead, TstrInputs, TstrLogits, TstrTargets,
};

use super::marked::Marked;
use super::{Block, Encoders, Input, Labels, Network, Prepared, Preprocessor, States};
use crate::folder::ModelConfig;

/// TSTR, or one of its baselines.
pub(super) struct TstrNetwork {
    encoders: Option<Encoders>,
    /// `BertSum(x)` of equations 1 and 2.
    marked: Marked,
    head: TstrHead,
    config: TstrConfig,
}

impl TstrNetwork {
    pub(super) fn new(
        model: &ModelConfig,
        config: &TstrConfig,
        encoders: Option<Encoders>,
        params: &Params,
    ) -> Result<Self> {
        let inputs = TstrInputs {
            encoder: encoders.as_ref().map(|encoders| encoders.source.width()),
            features: model.feature_count(),
        };
        Ok(Self {
            head: TstrHead::new(params, config, inputs)?,
            marked: Marked::new(model, config.pooling, params),
            encoders,
            config: config.clone(),
        })
    }

    fn forward(&self, block: &Block, pass: Pass, states: States<'_>) -> Result<TstrLogits> {
        let vectors =
            self.encoders.as_ref().map(|_| self.marked.vectors(block, 0, pass.at(1), states));
        let vectors = vectors.transpose()?;
        let introduce = |introduction: &Block| {
            let own = |source: &Tensor| {
                if introduction.windows.is_empty() {
                    let first = introduction.sentences.start - block.sentences.start;
                    return source.narrow(0, first, introduction.sentences.len()).or_compute();
                }
                self.marked.vectors(introduction, block.windows.len(), pass.at(2), states)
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
            let mut block = Block { sentences, ..Block::default() };
            if let Some(encoders) = self.encoders.as_ref().filter(|_| is_encoded) {
                self.marked.plan(&mut block, document, &*encoders.source)?;
            }
            Ok(Block { features: preprocessor.features(prepared, &block.sentences)?, ..block })
        };
        let mut block = input(sentences.clone(), true)?;
        block.sections = (block.sentences.clone())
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
        let Some(Encoders { source, second, .. }) = &self.encoders else {
            return Ok(Vec::new());
        };
        let input = |(index, window): (usize, &Window)| {
            let encoder = second.as_ref().filter(|_| index >= block.windows.len());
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
