use candle_core::Tensor;
use mrcsum_core::Result;

use crate::{OrCompute, Pass, Variables};

/// A model that a training loop can improve.
pub trait Trainable: Sync {
    /// One prepared training example.
    type Example: Sync;

    /// The weights to update.
    fn variables(&self) -> &Variables;

    /// The loss on one example, as a scalar tensor.
    fn loss(&self, example: &Self::Example, pass: Pass) -> Result<Tensor>;

    /// How many of the first of `examples` to give [`Trainable::joint_loss`] at once, as a GPU
    /// wants it. With `None`, each example is differentiated alone, on a thread of its own.
    fn together(&self, _examples: &[(&Self::Example, Pass)]) -> Option<usize> {
        None
    }

    /// The sum of the losses on `examples`.
    fn joint_loss(&self, examples: &[(&Self::Example, Pass)]) -> Result<Tensor> {
        let losses = examples.iter().map(|&(example, pass)| self.loss(example, pass));
        Tensor::stack(&losses.collect::<Result<Vec<_>>>()?, 0)
            .and_then(|all| all.sum_all())
            .or_compute()
    }
}
