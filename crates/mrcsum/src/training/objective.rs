use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Backend, OrCompute, Pass, Trainable, Variables};

use super::examples::Example;
use crate::pipeline::{Block, Input, Network, encode_together};

/// A network's loss, as the training loop wants it.
pub(super) struct Objective<'a> {
    pub(super) network: &'a dyn Network,
    pub(super) variables: Variables,
    pub(super) backend: &'a Backend,
}

impl Objective<'_> {
    /// The sum of the losses on `examples`, each the mean over its blocks.
    fn sum(&self, examples: &[(&Example, Pass)], batch_tokens: Option<usize>) -> Result<Tensor> {
        let blocks = examples.iter().flat_map(|(example, _)| &example.blocks);
        let inputs = blocks.map(|block| self.network.inputs(block)).collect::<Result<Vec<_>>>()?;
        let inputs: Vec<Input<'_>> = inputs.into_iter().flatten().collect();
        let together = (batch_tokens.zip(examples.first()))
            .map(|(most, (_, pass))| encode_together(&inputs, most, pass.at(usize::MAX)))
            .transpose()?;
        let (mut losses, mut first) = (Vec::new(), 0);
        for (Example { blocks, labels }, pass) in examples {
            for (index, block) in blocks.iter().enumerate() {
                let loss =
                    self.network.loss(
                        block,
                        labels,
                        pass.at(index),
                        &|index, pass| match &together {
                            Some(all) => Ok(all[first + index].clone()),
                            None => inputs[first + index].encode(pass),
                        },
                    )?;
                losses.push((loss / blocks.len() as f64).or_compute()?);
                first += block.all_windows().count();
            }
        }
        Tensor::stack(&losses, 0).and_then(|losses| losses.sum_all()).or_compute()
    }
}

impl Trainable for Objective<'_> {
    type Example = Example;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn loss(&self, example: &Example, pass: Pass) -> Result<Tensor> {
        self.sum(&[(example, pass)], None)
    }

    fn together(&self, examples: &[(&Example, Pass)]) -> Option<usize> {
        let (most, mut tokens) = (self.backend.batch_tokens()?, 0);
        let fits = |(example, _): &&(&Example, Pass)| {
            let windows = example.blocks.iter().flat_map(Block::all_windows);
            tokens += windows.map(|window| window.tokens().len()).sum::<usize>();
            tokens <= most
        };
        Some(examples.iter().take_while(fits).count().max(1))
    }

    fn joint_loss(&self, examples: &[(&Example, Pass)]) -> Result<Tensor> {
        self.sum(examples, self.backend.batch_tokens())
    }
}
