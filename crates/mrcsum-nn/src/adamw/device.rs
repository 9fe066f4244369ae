use candle_core::{DType, Result, Tensor, Var};

use super::{BETAS, EPSILON, Step};
use crate::cuda;

/// One weight's optimizer state, on the weight's own device.
pub(super) struct OnDevice {
    pub(super) gradient: Option<Tensor>,
    /// The moving averages of the gradient and of its square.
    pub(super) averages: [Tensor; 2],
    pub(super) has_kernel: bool,
}

impl OnDevice {
    pub(super) fn new(variable: &Var, has_kernel: bool) -> Result<Self> {
        let zeros = || Tensor::zeros(variable.shape(), DType::F32, variable.device());
        Ok(Self { gradient: None, averages: [zeros()?, zeros()?], has_kernel })
    }

    pub(super) fn accumulate(&mut self, gradient: &Tensor, scale: f32) -> Result<()> {
        let scaled = (gradient.detach() * f64::from(scale))?;
        self.gradient = Some(self.gradient.take().map_or(Ok(scaled.clone()), |sum| sum + scaled)?);
        Ok(())
    }

    pub(super) fn step(&mut self, variable: &Var, step: Step) -> Result<()> {
        let (weights, [mean, square]) = (variable.as_detached_tensor(), &mut self.averages);
        let gradient = self.gradient.take().map_or_else(|| weights.zeros_like(), Ok)?;
        if self.has_kernel {
            return cuda::rows::adamw([&weights, &gradient, mean, square], step);
        }
        let times = |values: &Tensor, factor: f32| values * f64::from(factor);
        let slope = times(&gradient, step.scale)?;
        *mean = (times(mean, BETAS.0)? + times(&slope, 1.0 - BETAS.0)?)?;
        *square = (times(square, BETAS.1)? + times(&slope.sqr()?, 1.0 - BETAS.1)?)?;
        let root = square.sqrt()?.affine(step.root_scale.into(), EPSILON.into())?;
        variable.set(&(times(&weights, step.keep)? - (times(mean, step.rate)? / root)?)?)
    }
}
