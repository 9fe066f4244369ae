use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Pass, Trainable, Variables};

use crate::batches::Batch;
use crate::{Blocks, Driver, Labels, States};

type Example = (Blocks, Labels);

/// A head's loss, as a training loop wants it.
#[derive(Debug)]
pub struct Objective<'a> {
    driver: &'a Driver,
    variables: Variables,
}

impl<'a> Objective<'a> {
    /// The loss of `driver`, as a function of `variables`: those of its head and of its encoders.
    pub fn new(driver: &'a Driver, variables: Variables) -> Self {
        Self { driver, variables }
    }

    /// The sum of the losses on `examples`, each the mean over its blocks.
    fn sum(&self, examples: &[(&Example, Pass)], batch_tokens: Option<usize>) -> Result<Tensor> {
        let (head, backend) = (&*self.driver.head, self.driver.parts.params.backend());
        let (mut requests, mut firsts) = (Vec::new(), Vec::new());
        for block in examples.iter().flat_map(|((planned, _), _)| &planned.blocks) {
            firsts.push(requests.len());
            requests.extend(self.driver.requests(head, block)?);
        }
        let pass = examples.first().map_or(Pass::INFERENCE, |(_, pass)| pass.at(usize::MAX));
        let batch = Batch::new(requests, batch_tokens, pass)?;
        let mut losses = Vec::new();
        for ((Blocks { blocks, .. }, labels), pass) in examples {
            for (index, block) in blocks.iter().enumerate() {
                let first = firsts[losses.len()];
                let encode = |index: usize, pass| batch.states(first + index, pass);
                let states = States {
                    sentences: block.layout.sentences.clone(),
                    encode: &encode,
                    skips: &|_| false,
                    backend,
                };
                let loss = head.loss(&block.input, labels, pass.at(index), &states)?;
                losses.push((loss / blocks.len() as f64).or_compute()?);
            }
        }
        Tensor::stack(&losses, 0).and_then(|losses| losses.sum_all()).or_compute()
    }
}

impl Trainable for Objective<'_> {
    type Example = (Blocks, Labels);

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn loss(&self, example: &Example, pass: Pass) -> Result<Tensor> {
        self.sum(&[(example, pass)], None)
    }

    fn together(&self, examples: &[(&Example, Pass)]) -> Option<usize> {
        let (most, mut tokens) = (self.driver.parts.params.backend().batch_tokens()?, 0);
        let fits = |((planned, _), _): &&(&Example, Pass)| {
            let groups = planned.blocks.iter().flat_map(|block| &block.layout.windows);
            tokens += groups
                .flat_map(|(windows, _)| windows.iter())
                .map(|window| window.tokens().len())
                .sum::<usize>();
            tokens <= most
        };
        Some(examples.iter().take_while(fits).count().max(1))
    }

    fn joint_loss(&self, examples: &[(&Example, Pass)]) -> Result<Tensor> {
        self.sum(examples, self.driver.parts.params.backend().batch_tokens())
    }
}
