use candle_core::{Result, Tensor};

use crate::kernels::rows;
use crate::{Init, Linear, Params};

/// Where the weights of a linear layer's LoRA update come from, and its size.
#[derive(Clone)]
pub(crate) struct Adapter {
    pub(crate) source: Params,
    pub(crate) rank: usize,
    pub(crate) alpha: f32,
}

/// LoRA's `x Aᵀ Bᵀ alpha / rank`. `B` starts at 0, so training starts from the pretrained model.
#[derive(Clone)]
pub(super) struct LowRank {
    a: Linear,
    b: Linear,
    scale: f64,
}

const ZERO: Init = Init::Constant(0.0);

fn fresh_a(inputs: usize) -> Init {
    Init::Normal((3.0 * inputs as f32).sqrt().recip())
}

impl Adapter {
    fn scale(&self) -> f32 {
        self.alpha / self.rank as f32
    }

    /// The update as layers of its own, to train.
    pub(super) fn layers(&self, [outputs, inputs]: [usize; 2]) -> mrcsum_core::Result<LowRank> {
        let Self { source, rank, .. } = self;
        Ok(LowRank {
            a: Linear::unbiased(&source.scope("lora_A"), inputs, *rank, fresh_a(inputs))?,
            b: Linear::unbiased(&source.scope("lora_B"), *rank, outputs, ZERO)?,
            scale: self.scale().into(),
        })
    }

    /// Adds the update to `weight`, after which it costs nothing.
    pub(super) fn merge(
        &self,
        weight: &mut [f32],
        [outputs, inputs]: [usize; 2],
    ) -> mrcsum_core::Result<()> {
        let a = self.source.values("lora_A.weight", &[self.rank, inputs], fresh_a(inputs))?;
        let b = self.source.values("lora_B.weight", &[outputs, self.rank], ZERO)?;
        for (row, shares) in weight.chunks_mut(inputs).zip(b.chunks(self.rank)) {
            for (direction, share) in a.chunks(inputs).zip(shares) {
                rows::add_scaled(row, self.scale() * share, direction);
            }
        }
        Ok(())
    }
}

impl LowRank {
    pub(super) fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.b.forward(&(self.a.forward(x)? * self.scale)?)
    }
}
