use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Encoder, OrCompute, Pass, Sequence, Trainable, Variables};

use super::cache::StateCache;
use super::examples::Example;
use crate::pipeline::Network;

/// A network's loss, as the training loop wants it.
pub(super) struct Objective<'a> {
    pub(super) network: &'a dyn Network,
    pub(super) cache: Option<&'a StateCache>,
    pub(super) variables: Variables,
}

impl Objective<'_> {
    pub(super) fn encode(
        &self,
        encoder: &dyn Encoder,
        sequence: Sequence,
        pass: Pass,
    ) -> Result<Tensor> {
        match self.cache {
            Some(cache) => cache.states(encoder, &sequence),
            None => encoder.encode(&[sequence], pass).or_compute(),
        }
    }
}

impl Trainable for Objective<'_> {
    type Example = Example;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn loss(&self, Example { blocks, labels }: &Example, pass: Pass) -> Result<Tensor> {
        let mut losses = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            losses.push(self.network.loss(
                block,
                labels,
                pass.at(index),
                &|encoder, sequence, pass| self.encode(encoder, sequence, pass),
            )?);
        }
        Tensor::stack(&losses, 0).and_then(|losses| losses.mean_all()).or_compute()
    }
}
