//! Encoding the windows of a block: each when it is needed on the CPU, and together on a GPU.

use std::ops::Range;

use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Encoder, OrCompute, Pass, Sequence};

/// A window, ready for its encoder.
pub(crate) struct Request<'a> {
    encoder: &'a dyn Encoder,
    /// One, or a query and its text.
    sequences: Vec<Sequence>,
}

impl<'a> Request<'a> {
    /// The first tokens of `sequence`, that many, are encoded `apart` from the rest.
    pub(crate) fn new(encoder: &'a dyn Encoder, sequence: Sequence, apart: usize) -> Self {
        let length = sequence.tokens().len();
        let sequences = match (1..length).contains(&apart) {
            true => vec![part(&sequence, 0..apart), part(&sequence, apart..length)],
            false => vec![sequence],
        };
        Self { encoder, sequences }
    }

    pub(crate) fn tokens(&self) -> usize {
        self.sequences.iter().map(|sequence| sequence.tokens().len()).sum()
    }

    pub(crate) fn encode(&self, pass: Pass) -> Result<Tensor> {
        self.encoder.encode(&self.sequences, pass).or_compute()
    }
}

/// A text of its own, and so of one segment.
fn part(whole: &Sequence, range: Range<usize>) -> Sequence {
    let within = |position: usize| range.contains(&position).then(|| position - range.start);
    let part = Sequence::new(whole.tokens()[range.clone()].to_vec())
        .with_globals(whole.globals().iter().copied().filter_map(within));
    match whole.vectors().and_then(|(position, vectors)| Some((within(position)?, vectors))) {
        Some((position, vectors)) => part.with_vectors(position, vectors.clone()),
        None => part,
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
    let length = |index: usize| inputs[index].tokens();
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
        let sequences: Vec<_> =
            batch.iter().flat_map(|&index| inputs[index].sequences.clone()).collect();
        let (all, mut start) = (encoder.encode(&sequences, pass.at(first)).or_compute()?, 0);
        for index in batch {
            states[index] = Some(all.narrow(0, start, length(index)).or_compute()?);
            start += length(index);
        }
    }
    Ok(states.into_iter().flatten().collect())
}
