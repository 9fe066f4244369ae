use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{Attention, LayerNorm, Linear, Params, Pass};

use crate::config::{Config, FRESH};

/// One post-norm transformer layer, under Hugging Face's tensor names.
#[derive(Clone)]
pub(crate) struct Layer {
    qkv: Linear,
    attention_output: Linear,
    attention_norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
    output_norm: LayerNorm,
    dropout: f32,
}

impl Layer {
    pub(crate) fn new(params: &Params, config: &Config) -> mrcsum_core::Result<Self> {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let linear = |name: &str, inputs, outputs| {
            Linear::fused(&[params.scope(name)], inputs, outputs, FRESH)
        };
        let norm = |name: &str| LayerNorm::new(&params.scope(name), width, config.layer_norm_eps);
        let qkv = ["query", "key", "value"].map(|name| params.scope("attention.self").scope(name));
        Ok(Self {
            qkv: Linear::fused(&qkv, width, width, FRESH)?,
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
        let attended = attention.forward(&self.qkv.forward(x)?, pass.at(0))?;
        let x = self.attention_norm.forward(
            &self.attention_output.forward(&attended)?,
            x,
            self.dropout,
            pass.at(1),
        )?;
        let transformed = self.output.forward(&self.intermediate.forward_gelu(&x)?)?;
        self.output_norm.forward(&transformed, &x, self.dropout, pass.at(2))
    }
}
