use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{Attention, Init, Linear, Params, Pass, add};

use crate::config::{Config, FRESH};

/// A layer's attention with its projections: over all tokens, or Longformer's.
#[derive(Clone)]
pub(crate) struct SelfAttention {
    qkv: Linear,
    /// The updates of the queries and of the values.
    lora: Option<[LowRank; 2]>,
    sliding: Option<Sliding>,
}

/// Longformer's window, and the projections that its global tokens attend by.
#[derive(Clone)]
struct Sliding {
    reach: usize,
    queries: Linear,
    keys_and_values: Linear,
}

/// LoRA's `x Aᵀ Bᵀ alpha / rank`. `B` starts at 0, so training starts from the pretrained model.
#[derive(Clone)]
struct LowRank {
    a: Linear,
    b: Linear,
    scale: f64,
}

/// Where LoRA's weights come from, its rank and its alpha.
pub(crate) type Lora<'a> = (&'a Params, usize, f32);

impl SelfAttention {
    pub(crate) fn new(
        params: &Params,
        lora: Option<Lora<'_>>,
        config: &Config,
        reach: Option<usize>,
    ) -> mrcsum_core::Result<Self> {
        let width = config.hidden_size;
        let fused = |names: &[&str]| {
            let parts: Vec<Params> =
                names.iter().map(|name| params.scope("attention.self").scope(name)).collect();
            Linear::fused(&parts, width, width, FRESH)
        };
        let sliding = |reach| {
            Ok(Sliding {
                reach,
                queries: fused(&["query_global"])?,
                keys_and_values: fused(&["key_global", "value_global"])?,
            })
        };
        let updates =
            |lora| Ok([LowRank::new(lora, "query", width)?, LowRank::new(lora, "value", width)?]);
        Ok(Self {
            qkv: fused(&["query", "key", "value"])?,
            lora: lora.map(updates).transpose()?,
            sliding: reach.map(sliding).transpose()?,
        })
    }

    /// `[tokens, width]` to the same.
    pub(crate) fn forward(
        &self,
        x: &Tensor,
        attention: &Attention,
        pass: Pass,
    ) -> candle::Result<Tensor> {
        let mut qkv = self.qkv.forward(x)?;
        if let Some([queries, values]) = &self.lora {
            qkv = add(
                &qkv,
                &Tensor::cat(&[queries.forward(x)?, x.zeros_like()?, values.forward(x)?], 1)?,
            )?;
        }
        let Some(sliding) = &self.sliding else { return attention.forward(&qkv, pass) };
        let local = attention.windowed(sliding.reach).forward(&qkv, pass.at(0))?;
        drop(qkv);
        let Some(rows) = attention.global_rows()? else { return Ok(local) };
        let queries = sliding.queries.forward(&x.index_select(&rows, 0)?)?;
        let global =
            attention.global(&queries, &sliding.keys_and_values.forward(x)?, pass.at(1))?;
        local.index_add(&rows, &global, 0)
    }
}

impl LowRank {
    fn new((params, rank, alpha): Lora<'_>, name: &str, width: usize) -> mrcsum_core::Result<Self> {
        let params = params.scope("attention.self").scope(name);
        Ok(Self {
            a: Linear::unbiased(
                &params.scope("lora_A"),
                width,
                rank,
                Init::Normal((3.0 * width as f32).sqrt().recip()),
            )?,
            b: Linear::unbiased(&params.scope("lora_B"), rank, width, Init::Constant(0.0))?,
            scale: f64::from(alpha) / rank as f64,
        })
    }

    fn forward(&self, x: &Tensor) -> candle::Result<Tensor> {
        self.b.forward(&(self.a.forward(x)? * self.scale)?)
    }
}
