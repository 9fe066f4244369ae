use mrcsum_core::{Error, ErrorKind};
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Attention, Backend, LayerNorm, Linear, Params, Pass, Sequence, dropout};

use crate::TstrConfig;

const EPSILON: f32 = 1e-6;

/// `Encoder_t` of equation 1: pre-norm layers across sentences, with sinusoidal positions.
pub(crate) struct InterSentence {
    layers: Vec<Layer>,
    norm: LayerNorm,
    heads: usize,
    backend: Backend,
    dropout: f32,
}

struct Layer {
    attention_norm: LayerNorm,
    qkv: Linear,
    attention_output: Linear,
    norm: LayerNorm,
    intermediate: Linear,
    output: Linear,
}

impl InterSentence {
    pub(crate) fn new(
        params: &Params,
        config: &TstrConfig,
        width: usize,
    ) -> mrcsum_core::Result<Self> {
        if !width.is_multiple_of(config.heads) {
            let cause = format!(
                "tstr.heads is {}, which does not divide the width of {width}",
                config.heads
            );
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        let layer = |index| {
            let params = params.scope("layer").scope(index);
            Ok(Layer {
                attention_norm: LayerNorm::new(&params.scope("attention_norm"), width, EPSILON)?,
                qkv: Linear::new(&params.scope("qkv"), width, 3 * width)?,
                attention_output: Linear::new(&params.scope("attention_output"), width, width)?,
                norm: LayerNorm::new(&params.scope("norm"), width, EPSILON)?,
                intermediate: Linear::new(
                    &params.scope("intermediate"),
                    width,
                    config.feed_forward,
                )?,
                output: Linear::new(&params.scope("output"), config.feed_forward, width)?,
            })
        };
        Ok(Self {
            layers: (0..config.layers).map(layer).collect::<mrcsum_core::Result<_>>()?,
            norm: LayerNorm::new(&params.scope("norm"), width, EPSILON)?,
            heads: config.heads,
            backend: params.backend().clone(),
            dropout: config.dropout,
        })
    }

    /// `[sentences, width]` to the same.
    pub(crate) fn forward(&self, vectors: &Tensor, pass: Pass) -> Result<Tensor> {
        let attention = Attention::new(
            &self.backend,
            self.heads,
            self.dropout,
            &[Sequence::new(vec![0; vectors.dim(0)?])],
        );
        let mut x = (vectors + positions(vectors)?)?;
        for (index, layer) in self.layers.iter().enumerate() {
            let pass = pass.at(index);
            let attended = attention
                .forward(&layer.qkv.forward(&layer.attention_norm.normalize(&x)?)?, pass.at(0))?;
            x = (x + dropout(
                &layer.attention_output.forward(&attended)?,
                self.dropout,
                pass.at(1),
            )?)?;
            let inner = layer.intermediate.forward_gelu(&layer.norm.normalize(&x)?)?;
            x = (x + dropout(&layer.output.forward(&inner)?, self.dropout, pass.at(2))?)?;
        }
        self.norm.normalize(&x)
    }
}

/// Vaswani et al.'s position vectors, in the shape of `vectors`.
fn positions(vectors: &Tensor) -> Result<Tensor> {
    let (count, width) = vectors.dims2()?;
    let rates: Vec<f32> = (0..width)
        .map(|column| 10_000_f32.powf(-((column / 2 * 2) as f32) / width as f32))
        .collect();
    let wave = |cell: usize| {
        let angle = (cell / width) as f32 * rates[cell % width];
        if (cell % width).is_multiple_of(2) { angle.sin() } else { angle.cos() }
    };
    Tensor::from_iter((0..count * width).map(wave), vectors.device())?.reshape((count, width))
}
