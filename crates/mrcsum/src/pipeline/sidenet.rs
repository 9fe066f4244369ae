use std::ops::Range;
use std::sync::Arc;

use mrcsum_baselines::{SideNet, SideNetConfig};
use mrcsum_core::{Document, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Backend, Encoder, OrCompute, Params, Pass, binary_cross_entropy};
use mrcsum_tstr::Pooling;

use super::marked::Marked;
use super::{Block, Input, Labels, Network, Prepared, Preprocessor, States};
use crate::folder::ModelConfig;

/// SideNet, whose side information is the words of MRCSum's query.
pub(super) struct SideNetwork {
    encoder: Arc<dyn Encoder>,
    marked: Marked,
    head: SideNet,
    backend: Backend,
}

impl SideNetwork {
    pub(super) fn new(
        model: &ModelConfig,
        config: &SideNetConfig,
        encoder: Arc<dyn Encoder>,
        params: &Params,
    ) -> Result<Self> {
        Ok(Self {
            head: SideNet::new(params, config, encoder.width())?,
            marked: Marked::new(model, Pooling::Mean, params),
            encoder,
            backend: params.backend().clone(),
        })
    }

    fn forward(&self, block: &Block, pass: Pass, states: States<'_>) -> Result<Tensor> {
        let sentences = self.marked.vectors(block, 0, pass.at(1), states)?;
        let (side, words) = (states(block.windows.len(), pass.at(2))?, &block.apart[0].pieces()[0]);
        (side.narrow(0, words.start, words.len()))
            .and_then(|side| self.head.forward(&sentences, &self.backend.adopt(&side)?, pass.at(0)))
            .or_compute()
    }
}

impl Network for SideNetwork {
    fn block(
        &self,
        _: &Preprocessor,
        document: &Document,
        prepared: &Prepared,
        sentences: Range<usize>,
    ) -> Result<Block> {
        let apart = vec![self.marked.single(&*self.encoder, prepared.query.text())?];
        let mut block = Block { sentences, apart, ..Block::default() };
        self.marked.plan(&mut block, document, &*self.encoder).map(|()| block)
    }

    fn inputs(&self, block: &Block) -> Result<Vec<Input<'_>>> {
        Ok(block.inputs(&*self.encoder))
    }

    fn scores(&self, block: &Block, states: States<'_>) -> Result<Vec<f32>> {
        let logits = self.forward(block, Pass::INFERENCE, states)?;
        let logits: Vec<f32> = logits.flatten_all().and_then(|all| all.to_vec1()).or_compute()?;
        Ok(logits.into_iter().map(|logit| 1.0 / (1.0 + (-logit).exp())).collect())
    }

    fn loss(
        &self,
        block: &Block,
        labels: &Labels,
        pass: Pass,
        states: States<'_>,
    ) -> Result<Tensor> {
        let targets = &labels.targets[block.sentences.clone()];
        binary_cross_entropy(&self.forward(block, pass, states)?, targets).or_compute()
    }
}
