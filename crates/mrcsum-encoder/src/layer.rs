use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{Attention, LayerNorm, Linear, Params, Pass};

use crate::config::{Config, FRESH};
use crate::self_attention::SelfAttention;

/// One post-norm transformer layer, under Hugging Face's tensor names.
#[derive(Clone)]
pub(crate) struct Layer {
    attention: SelfAttention,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
    dropout: f32,
}

impl Layer {
    /// `part` gives the weights of each part of the layer by its name.
    pub(crate) fn new(
        part: &dyn Fn(&str) -> Params,
        config: &Config,
        index: usize,
    ) -> mrcsum_core::Result<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let linear =
            |name: &str, inputs, outputs| Linear::fused(&[part(name)], inputs, outputs, FRESH);
        let norm = |name: &str| LayerNorm::new(&part(name), width, config.layer_norm_eps);
        Ok(Self {
            attention: SelfAttention::new(part, config, config.reach(index))?,
            attention_output: linear("attention.output.dense", width, width)?,
            attention_norm: norm("attention.output.LayerNorm")?,
            intermediate: linear("intermediate.dense", width, inner)?,
            output: linear("output.dense", inner, width)?,
            output_norm: norm("output.LayerNorm")?,
            dropout: config.hidden_dropout_prob,
        })
    }

    /// `[tokens, width]` to the same.
    pub(crate) fn forward(
        &self,
        x: &Tensor,
        attention: &Attention,
        pass: Pass,
    ) -> candle::Result<Tensor> {
        let attended =
            self.attention_output.forward(&self.attention.forward(x, attention, pass.at(0))?)?;
        let x = self.attention_norm.forward(&attended, x, self.dropout, pass.at(1))?;
        let transformed = self.intermediate.feed_forward(&x, &self.output)?;
        self.output_norm.forward(&transformed, &x, self.dropout, pass.at(2))
    }
}
