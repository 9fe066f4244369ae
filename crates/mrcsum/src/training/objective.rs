use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Pass, Trainable, Variables};
use mrcsum_span::SpanLogits;

use super::cache::StateCache;
use super::examples::Example;
use crate::pipeline::{Block, Network};

/// MRCSum's loss, as the training loop wants it.
pub(super) struct Objective<'a> {
    pub(super) network: &'a Network,
    pub(super) cache: Option<&'a StateCache>,
    pub(super) variables: Variables,
}

/// Runs `network` on `block`, with its encoder's states from `cache` if there is one.
pub(super) fn forward(
    network: &Network,
    cache: Option<&StateCache>,
    block: &Block,
    pass: Pass,
) -> Result<SpanLogits> {
    network.forward(block, pass, &|encoder, sequence, pass| match cache {
        Some(cache) => cache.states(encoder, &sequence),
        None => encoder.encode(&[sequence], pass).or_compute(),
    })
}

impl Trainable for Objective<'_> {
    type Example = Example;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    /// Summed over a block's sentences, so that the scores estimate probabilities at any length.
    fn loss(&self, example: &Example, pass: Pass) -> Result<Tensor> {
        let mut losses = Vec::new();
        for (index, (block, labels)) in example.iter().enumerate() {
            losses.push(
                forward(self.network, self.cache, block, pass.at(index))?
                    .loss(labels)
                    .or_compute()?,
            );
        }
        Tensor::stack(&losses, 0).and_then(|losses| losses.mean_all()).or_compute()
    }
}
