use std::ops::Range;

use mrcsum_nn::candle::{DType, Result, Tensor};
use mrcsum_nn::{Backend, Linear, Params, attentive_pool, binary_cross_entropy, gelu};

use crate::Pooled;

const HIDDEN: usize = 64;

/// Predicts for each token whether the n-grams that end with it are in the reference summary.
///
/// A document has a few good sentences and hundreds of tokens, so this teaches an encoder far more
/// than sentence labels do. A sentence's mean prediction is an estimate of its ROUGE precision.
pub(crate) struct TokenScorer {
    states: Linear,
    features: Linear,
    output: Linear,
    weight: f64,
    backend: Backend,
}

impl TokenScorer {
    /// The longest n-gram. Each token has a logit for each length from 1.
    pub(crate) const ORDERS: usize = 3;
    /// The surface features of a token.
    pub(crate) const FEATURES: usize = 12;
    /// What it tells the rest of the head of each sentence.
    pub(crate) const OUTPUTS: usize = HIDDEN + Self::ORDERS;

    pub(crate) fn new(params: &Params, width: usize, weight: f32) -> mrcsum_core::Result<Self> {
        Ok(Self {
            states: Linear::new(&params.scope("states"), width, HIDDEN)?,
            features: Linear::new(&params.scope("features"), Self::FEATURES, HIDDEN)?,
            output: Linear::new(&params.scope("output"), HIDDEN, Self::ORDERS)?,
            weight: weight.into(),
            backend: params.backend().clone(),
        })
    }

    /// The logits, `[tokens, ORDERS]`, from one window's `states` and `features`, a row a token.
    /// What they say of each of its `sentences` is added to `pooled`. Fewer states are repeated.
    pub(crate) fn score(
        &self,
        states: &Tensor,
        features: &Tensor,
        sentences: &[Range<usize>],
        pooled: &mut Pooled,
    ) -> Result<Tensor> {
        let (states, features) = (self.backend.adopt(states)?, self.backend.adopt(features)?);
        let (mut projected, count) = (self.states.forward(&states)?, features.dim(0)?);
        if states.dim(0)? < count {
            projected =
                projected.repeat((count.div_ceil(states.dim(0)?), 1))?.narrow(0, 0, count)?;
        }
        let hidden = gelu(&(projected + self.features.forward(&features)?)?)?;
        let logits = self.output.forward(&hidden)?;
        // 10p - 1.5, which is on the scale of standardized features.
        let chances = (&logits * 0.5)?.tanh()?.affine(5.0, 3.5)?;
        let mean = |rows: &Tensor| {
            let even = Tensor::zeros((1, rows.dim(1)?), DType::F32, rows.device())?;
            attentive_pool(&self.backend, rows, &even, sentences)
        };
        pooled.tokens = Some(Tensor::cat(&[mean(&hidden)?, mean(&chances)?], 1)?);
        Ok(logits)
    }

    /// The summed cross-entropy of `logits`, times the head's `token_loss`.
    pub(crate) fn loss(&self, logits: &Tensor, targets: &[f32]) -> Result<Tensor> {
        binary_cross_entropy(logits, targets)? * self.weight
    }
}
