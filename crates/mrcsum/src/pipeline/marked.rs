use std::ops::Range;

use mrcsum_core::{Document, Result};
use mrcsum_encoder::{Window, WindowPlanner};
use mrcsum_nn::candle::{self, DType, Tensor};
use mrcsum_nn::{Backend, Encoder, OrCompute, Params, Pass, attentive_pool, mean_by_owner};
use mrcsum_tstr::Pooling;
use rayon::prelude::*;

use super::network::tokenize;
use super::{Block, States};
use crate::folder::ModelConfig;

/// BertSum's way from sentences to vectors: windows with no query, and a marker before each sentence.
pub(super) struct Marked {
    window: usize,
    max_windows: Option<usize>,
    pooling: Pooling,
    backend: Backend,
}

impl Marked {
    pub(super) fn new(config: &ModelConfig, pooling: Pooling, params: &Params) -> Self {
        Self {
            window: config.encoder.as_ref().map_or(0, |encoder| encoder.window),
            max_windows: config.max_windows(),
            pooling,
            backend: params.backend().clone(),
        }
    }

    /// Gives `block` the windows of its sentences.
    pub(super) fn plan(
        &self,
        block: &mut Block,
        document: &Document,
        encoder: &dyn Encoder,
    ) -> Result<()> {
        let planner = WindowPlanner::marking_sentences(encoder.markers(), self.window);
        block.plan(document, encoder, &planner, self.max_windows)
    }

    /// One window of as much of `text` as fits.
    pub(super) fn single(&self, encoder: &dyn Encoder, text: &str) -> Result<Window> {
        let mut tokens = tokenize(encoder, text)?;
        tokens.truncate(self.window - 2);
        let planner = WindowPlanner::marking_sentences(encoder.markers(), self.window);
        Ok(planner.plan(&[tokens]).pop().unwrap_or_default())
    }

    /// A vector for each piece of `window`, from its `states`.
    pub(super) fn pool(&self, window: &Window, states: &Tensor) -> candle::Result<Tensor> {
        let rows = |piece: &Range<usize>| match self.pooling {
            Pooling::Marker => piece.start - 1..piece.start,
            _ => piece.clone(),
        };
        let states = self.backend.adopt(states)?;
        // Against a query of zeros, every token has the same weight.
        let zeros = Tensor::zeros((1, states.dim(1)?), DType::F32, states.device())?;
        let groups: Vec<_> = window.pieces().iter().map(rows).collect();
        attentive_pool(&self.backend, &states, &zeros, &groups)
    }

    /// `[sentences, width]`. The block's windows are the inputs from `first` on.
    pub(super) fn vectors(
        &self,
        block: &Block,
        first: usize,
        pass: Pass,
        states: States<'_>,
    ) -> Result<Tensor> {
        let pool = |(index, window)| {
            self.pool(window, &states(first + index, pass.at(index))?).or_compute()
        };
        let pieces: Vec<_> =
            block.windows.par_iter().enumerate().map(pool).collect::<Result<_>>()?;
        Tensor::cat(&pieces, 0)
            .and_then(|pieces| mean_by_owner(&pieces, &block.owners()))
            .or_compute()
    }
}
