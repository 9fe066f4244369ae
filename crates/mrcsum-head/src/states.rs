use std::ops::Range;

use mrcsum_core::Result;
use mrcsum_encoder::Window;
use mrcsum_nn::candle::{DType, Tensor};
use mrcsum_nn::{Backend, OrCompute, Pass, attentive_pool, mean_by_owner};
use rayon::prelude::*;

use crate::Windows;

/// The states of a block's windows. On the CPU each is computed when it is asked for, so that only a
/// few are ever in memory: ask once.
pub struct States<'a> {
    pub(crate) sentences: Range<usize>,
    /// Those of the window at this place.
    pub(crate) encode: &'a (dyn Fn(usize, Pass) -> Result<Tensor> + Sync),
    /// Whether the window at this place is skimmed over.
    pub(crate) skips: &'a (dyn Fn(usize) -> bool + Sync),
    pub(crate) backend: &'a Backend,
}

mrcsum_core::opaque_debug!(States<'_>);

/// One window and its states.
#[derive(Debug)]
#[non_exhaustive]
pub struct Encoded<'a> {
    /// Its place among its [`Windows`].
    pub index: usize,
    /// The window.
    pub window: &'a Window,
    /// `[tokens, width]`, on the head's device.
    pub states: Tensor,
    /// The window is skimmed over and its states only stand in for its own, so a head may cut corners.
    #[doc(hidden)]
    pub is_skipped: bool,
    backend: &'a Backend,
}

impl States<'_> {
    /// The block's sentences, as indices into the document's.
    pub fn sentences(&self) -> Range<usize> {
        self.sentences.clone()
    }

    /// What `pool` makes of each of `windows`, on all threads. `pass` gives each one's dropout by its
    /// index.
    pub fn pool<T: Send>(
        &self,
        windows: &Windows,
        pass: impl Fn(usize) -> Pass + Sync,
        pool: impl Fn(&Encoded<'_>) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let one = |(index, window)| {
            let states = (self.encode)(windows.first + index, pass(index))?;
            let states = self.backend.adopt(&states).or_compute()?;
            let is_skipped = (self.skips)(windows.first + index);
            pool(&Encoded { index, window, states, is_skipped, backend: self.backend })
        };
        windows.par_iter().enumerate().map(one).collect()
    }

    /// `[sentences, width]`, from the row that `pool` gives each piece of a window. A sentence that
    /// was read in several pieces gets their mean.
    pub fn vectors(
        &self,
        windows: &Windows,
        pass: Pass,
        pool: impl Fn(&Encoded<'_>) -> Result<Tensor> + Sync,
    ) -> Result<Tensor> {
        let pieces = self.pool(windows, |index| pass.at(index), pool)?;
        Tensor::cat(&pieces, 0)
            .and_then(|pieces| mean_by_owner(&pieces, &windows.owners()))
            .or_compute()
    }
}

impl Encoded<'_> {
    /// The mean state of each piece: `[pieces, width]`.
    pub fn means(&self) -> Result<Tensor> {
        self.means_of(self.window.pieces())
    }

    /// The state of the marker before each piece: `[pieces, width]`.
    pub fn markers(&self) -> Result<Tensor> {
        self.means_of(&Vec::from_iter(
            self.window.pieces().iter().map(|piece| piece.start - 1..piece.start),
        ))
    }

    /// The mean state of each group of tokens.
    #[doc(hidden)]
    pub fn means_of(&self, groups: &[Range<usize>]) -> Result<Tensor> {
        // Against a query of zeros, every token has the same weight.
        (self.states.dim(1))
            .and_then(|width| Tensor::zeros((1, width), DType::F32, self.states.device()))
            .and_then(|zeros| attentive_pool(self.backend, &self.states, &zeros, groups))
            .or_compute()
    }
}
