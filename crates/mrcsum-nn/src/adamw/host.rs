use std::cell::Cell;

use candle_core::{CpuStorage, InplaceOp1, Layout, Result, Tensor, Var, bail};
use rayon::prelude::*;

use super::{BETAS, EPSILON, Step};
use crate::graph::floats;
use crate::kernels::rows;
use crate::kernels::simd::{fma, vectorized};

/// The values in one task, and in one partial sum of the gradient's norm.
pub(super) const CHUNK: usize = 1 << 16;

/// One weight's optimizer state, for the CPU's kernels.
pub(super) struct OnHost {
    pub(super) gradient: Vec<f32>,
    /// The moving averages of the gradient and of its square.
    pub(super) averages: [Vec<f32>; 2],
}

impl OnHost {
    pub(super) fn new(variable: &Var) -> Self {
        let zeros = || vec![0.0; variable.elem_count()];
        Self { gradient: zeros(), averages: [zeros(), zeros()] }
    }

    pub(super) fn accumulate(&mut self, gradient: &Tensor, scale: f32) -> Result<()> {
        let gradient = floats(gradient)?;
        let pairs = self.gradient.par_chunks_mut(CHUNK).zip(gradient.par_chunks(CHUNK));
        pairs.for_each(|(sum, gradient)| rows::add_scaled(sum, scale, gradient));
        Ok(())
    }

    pub(super) fn step(&mut self, variable: &Var, step: Step) -> Result<()> {
        let [mean, square] = &mut self.averages;
        let state = Cell::new(Some([&mut self.gradient[..], mean, square]));
        variable.inplace_op1(&Update { step, state })
    }
}

struct Update<'a> {
    step: Step,
    /// The gradient and both averages. candle calls an op through `&self`.
    state: Cell<Option<[&'a mut [f32]; 3]>>,
}

impl InplaceOp1 for Update<'_> {
    fn name(&self) -> &'static str {
        "adamw"
    }

    fn cpu_fwd(&self, storage: &mut CpuStorage, _: &Layout) -> Result<()> {
        let (CpuStorage::F32(weights), Some([gradient, mean, square])) =
            (storage, self.state.take())
        else {
            bail!("AdamW updates f32 weights only");
        };
        let [weights, gradient, mean, square] =
            [&mut weights[..], gradient, mean, square].map(|all| all.par_chunks_mut(CHUNK));
        let step = self.step;
        (weights, gradient, mean, square).into_par_iter().for_each(
            |(weights, gradient, mean, square)| update(step, weights, gradient, mean, square),
        );
        Ok(())
    }
}

vectorized! {
    fn update<FMA>(step: Step, weights: &mut [f32], gradient: &mut [f32], mean: &mut [f32], square: &mut [f32]) {
        for (((weight, gradient), mean), square) in weights.iter_mut().zip(gradient).zip(mean).zip(square) {
            let slope = step.scale * std::mem::take(gradient);
            *mean = fma::<FMA>(BETAS.0, *mean, (1.0 - BETAS.0) * slope);
            *square = fma::<FMA>(BETAS.1, *square, (1.0 - BETAS.1) * slope * slope);
            let root = fma::<FMA>(square.sqrt(), step.root_scale, EPSILON);
            *weight = fma::<FMA>(*weight, step.keep, -step.rate * *mean / root);
        }
    }
}
