//! Encoding the windows of a block: each when it is needed on the CPU, and together on a GPU.

use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Encoder, OrCompute, Pass, Sequence};

/// A window, ready for its encoder.
pub(crate) struct Request<'a> {
    pub(crate) encoder: &'a dyn Encoder,
    pub(crate) sequence: Sequence,
}

impl Request<'_> {
    pub(crate) fn encode(&self, pass: Pass) -> Result<Tensor> {
        self.encoder.encode(std::slice::from_ref(&self.sequence), pass).or_compute()
    }
}

/// Requests, and their states if they were encoded together.
pub(crate) struct Batch<'a> {
    pub(crate) requests: Vec<Request<'a>>,
    together: Option<Vec<Tensor>>,
}

impl<'a> Batch<'a> {
    /// Encodes them now under `pass`, if there is a `max_tokens` for a batch.
    pub(crate) fn new(
        requests: Vec<Request<'a>>,
        max_tokens: Option<usize>,
        pass: Pass,
    ) -> Result<Self> {
        let together = max_tokens.map(|most| encode_together(&requests, most, pass)).transpose()?;
        Ok(Self { requests, together })
    }

    pub(crate) fn states(&self, index: usize, pass: Pass) -> Result<Tensor> {
        match &self.together {
            Some(all) => Ok(all[index].clone()),
            None => self.requests[index].encode(pass),
        }
    }
}

/// The states of each of `inputs`, from batches of up to `max_tokens` or of one input.
fn encode_together(inputs: &[Request<'_>], max_tokens: usize, pass: Pass) -> Result<Vec<Tensor>> {
    let length = |index: usize| inputs[index].sequence.tokens().len();
    let mut states = vec![None; inputs.len()];
    while let Some(first) = states.iter().position(Option::is_none) {
        let (encoder, mut tokens) = (inputs[first].encoder, 0);
        let batch: Vec<usize> = (first..inputs.len())
            .filter(|&index| std::ptr::addr_eq(inputs[index].encoder, encoder))
            .take_while(|&index| {
                tokens += length(index);
                index == first || tokens <= max_tokens
            })
            .collect();
        let sequences: Vec<_> = batch.iter().map(|&index| inputs[index].sequence.clone()).collect();
        let (all, mut start) = (encoder.encode(&sequences, pass.at(first)).or_compute()?, 0);
        for index in batch {
            states[index] = Some(all.narrow(0, start, length(index)).or_compute()?);
            start += length(index);
        }
    }
    Ok(states.into_iter().flatten().collect())
}
