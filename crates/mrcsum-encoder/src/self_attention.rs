use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{Attention, Linear, Params, Pass};

use crate::config::{Config, FRESH};

/// A layer's attention with its projections: over all tokens, or Longformer's.
#[derive(Clone)]
pub(crate) struct SelfAttention {
    qkv: Linear,
    sliding: Option<Sliding>,
}

/// Longformer's window, and the projections that its global tokens attend by.
#[derive(Clone)]
struct Sliding {
    reach: usize,
    queries: Linear,
    keys_and_values: Linear,
}

impl SelfAttention {
    pub(crate) fn new(
        part: &dyn Fn(&str) -> Params,
        config: &Config,
        reach: Option<usize>,
    ) -> mrcsum_core::Result<Self> {
        let width = config.hidden_size;
        let fused = |names: &[&str]| {
            let parts: Vec<Params> =
                names.iter().map(|name| part(&format!("attention.self.{name}"))).collect();
            Linear::fused(&parts, width, width, FRESH)
        };
        let sliding = |reach| {
            Ok(Sliding {
                reach,
                queries: fused(&["query_global"])?,
                keys_and_values: fused(&["key_global", "value_global"])?,
            })
        };
        Ok(Self {
            qkv: fused(&["query", "key", "value"])?,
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
        let qkv = self.qkv.forward(x)?;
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
