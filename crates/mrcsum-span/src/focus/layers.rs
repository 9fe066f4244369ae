use std::ops::Range;

use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Backend, BiGru, Init, Linear, Params, Pass, dropout, gelu};

use super::FocusConfig;
use crate::matrix::{self, SpanMatrix};

/// A span's log-odds start this much lower for each sentence that it has. Few sentences answer, and
/// most answers are one.
const PRIOR: f32 = 2.0;
/// No span's log-odds go beyond this, so that their exponentials can be summed.
const BOUND: f32 = 40.0;
/// What joins a pretrained encoder starts small, so that its first gradients are not noise.
const QUIET: Init = Init::Normal(0.01);

/// All of [`Focus`](super::Focus) above the encoder.
pub(super) struct Layers {
    vectors: Linear,
    features: Linear,
    /// The encoder sees one window. This carries context from one to the next.
    context: BiGru,
    /// Equation 7's start and end.
    bounds: Linear,
    matrix: SpanMatrix,
    max_span: usize,
    dropout: f32,
    backend: Backend,
}

mrcsum_core::opaque_debug!(Layers);

impl Layers {
    pub(super) fn new(
        params: &Params,
        config: &FocusConfig,
        encoder: usize,
        features: usize,
    ) -> mrcsum_core::Result<Self> {
        let width = config.width;
        Ok(Self {
            vectors: Linear::fused(&[params.scope("vectors")], 3 * encoder, width, QUIET)?,
            features: Linear::new(&params.scope("features"), features, width)?,
            context: BiGru::new(&params.scope("context"), width, width / 2)?,
            bounds: Linear::fused(
                &["start", "end"].map(|name| params.scope(name)),
                width,
                1,
                QUIET,
            )?,
            matrix: SpanMatrix::new(&params.scope("span"), width, config.max_span)?,
            max_span: config.max_span,
            dropout: config.dropout,
            backend: params.backend().clone(),
        })
    }

    /// `[pieces, width]` from a window's `states`, `[tokens, d]`, and each piece's mean of them.
    ///
    /// A cross-encoder has already compared each token with the question, and sums the window up in
    /// its first token. So the largest states and that token's take the place of equations 5 and 6.
    pub(super) fn pool(
        &self,
        states: &Tensor,
        means: &Tensor,
        pieces: &[Range<usize>],
    ) -> Result<Tensor> {
        let first = states.narrow(0, 0, 1)?.broadcast_as(means.shape())?;
        self.vectors
            .forward(&Tensor::cat(&[means, &largest(states, pieces)?, &first], 1)?.contiguous()?)
    }

    /// The log-odds that each sentence answers, `[sentences]`: its odds are the sum of its spans'.
    pub(super) fn forward(
        &self,
        vectors: &Tensor,
        features: &Tensor,
        pass: Pass,
    ) -> Result<Tensor> {
        let hidden = gelu(&(vectors + self.features.forward(&self.backend.adopt(features)?)?)?)?;
        let hidden = dropout(&hidden, self.dropout, pass.at(0))?;
        let hidden =
            (&hidden + dropout(&self.context.states(&hidden)?, self.dropout, pass.at(1))?)?;

        let (count, device) = (hidden.dim(0)?, hidden.device());
        let cells = matrix::cells(count, self.max_span);
        let ids = |ids: Vec<usize>| Tensor::from_iter(ids.into_iter().map(|id| id as u32), device);
        let bounds = self.bounds.forward(&hidden)?.flatten_all()?;
        let starts =
            bounds.index_select(&ids(cells.iter().map(|cell| 2 * cell.0).collect())?, 0)?;
        let ends =
            bounds.index_select(&ids(cells.iter().map(|cell| 2 * cell.1 + 1).collect())?, 0)?;
        let prior = cells.iter().map(|(start, end)| -PRIOR * (1 + end - start) as f32);
        let spans = self.matrix.forward(&hidden, &cells)?.flatten_all()?;
        let spans = (spans + starts + ends + Tensor::from_iter(prior, device)?)?;

        let members = cells
            .iter()
            .enumerate()
            .flat_map(|(cell, &(start, end))| (start..=end).map(move |at| (cell, at)));
        let (cells, sentences) = members.unzip();
        let odds = spans.clamp(-BOUND, BOUND)?.exp()?.index_select(&ids(cells)?, 0)?;
        Tensor::zeros(count, odds.dtype(), device)?.index_add(&ids(sentences)?, &odds, 0)?.log()
    }
}

/// The largest of each column of `states` within each piece: `[pieces, d]`. One gather costs far less
/// than a maximum for each piece, whose gradient would be as large as the window.
fn largest(states: &Tensor, pieces: &[Range<usize>]) -> Result<Tensor> {
    let states = states.narrow(0, 0, pieces.last().map_or(0, |piece| piece.end))?;
    let (values, width): (Vec<f32>, _) = (states.flatten_all()?.to_vec1()?, states.dim(1)?);
    let (mut winners, mut best) = (vec![0; pieces.len() * width], vec![0.0; width]);
    for (piece, winners) in pieces.iter().zip(winners.chunks_mut(width)) {
        best.fill(f32::NEG_INFINITY);
        for (token, row) in piece.clone().zip(values[piece.start * width..].chunks(width)) {
            for ((best, winner), &value) in best.iter_mut().zip(&mut *winners).zip(row) {
                // By a mask, as a branch would keep the loop from vectorizing.
                *winner ^= (*winner ^ token as u32) & u32::from(value > *best).wrapping_neg();
                *best = if value > *best { value } else { *best };
            }
        }
    }
    states
        .contiguous()?
        .gather(&Tensor::from_vec(winners, (pieces.len(), width), states.device())?, 0)
}
