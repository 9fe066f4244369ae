use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Linear, Params};

/// Equations 3 and 4: the likeliest introductory sentences, made part of every source sentence.
///
/// Both perceptrons have a non-linearity. The authors' have none, and so add one constant to every
/// sentence's logit, which cannot change the ranking.
pub(crate) struct IntroSelector {
    k: usize,
    /// `MLP_1`.
    guide: Linear,
    /// `MLP_2`.
    fusion: Linear,
}

impl IntroSelector {
    pub(crate) fn new(params: &Params, k: usize, width: usize) -> mrcsum_core::Result<Self> {
        Ok(Self {
            k,
            guide: Linear::new(&params.scope("guide"), k * width, width)?,
            fusion: Linear::new(&params.scope("fusion"), 2 * width, width)?,
        })
    }

    /// `r`, from the `source` sentences' `h`, and the `introduction`'s `h̃` and `logits`.
    pub(crate) fn forward(
        &self,
        source: &Tensor,
        introduction: &Tensor,
        logits: &Tensor,
    ) -> Result<Tensor> {
        let guide =
            self.guide.forward_gelu(&select(introduction, logits, self.k)?.reshape((1, ()))?)?;
        self.fusion.forward_gelu(&Tensor::cat(
            &[source, &guide.broadcast_as(source.shape())?.contiguous()?],
            1,
        )?)
    }
}

/// `Select`: the `k` rows with the highest logits, best first. Zeros stand in for any that lack.
fn select(rows: &Tensor, logits: &Tensor, k: usize) -> Result<Tensor> {
    let logits: Vec<f32> = logits.flatten_all()?.to_vec1()?;
    let mut order: Vec<u32> = (0..logits.len() as u32).collect();
    order.sort_by(|&a, &b| logits[b as usize].total_cmp(&logits[a as usize]));
    order.truncate(k);
    rows.index_select(&Tensor::new(order.as_slice(), rows.device())?, 0)?.pad_with_zeros(
        0,
        0,
        k - order.len(),
    )
}

#[cfg(test)]
mod tests {
    use mrcsum_nn::candle::Device;

    use super::*;

    #[test]
    fn select_sorts_cuts_and_pads() -> Result<()> {
        let rows = Tensor::new(&[[1.0_f32], [2.0], [3.0]], &Device::Cpu)?;
        let logits = Tensor::new(&[0.5_f32, -1.0, 2.0], &Device::Cpu)?;
        assert_eq!(select(&rows, &logits, 2)?.to_vec2::<f32>()?, [[3.0], [1.0]]);
        assert_eq!(select(&rows, &logits, 4)?.to_vec2::<f32>()?, [[3.0], [1.0], [2.0], [0.0]]);
        Ok(())
    }
}
