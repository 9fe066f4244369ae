use std::cell::Cell;

use candle_core::backprop::GradStore;
use candle_core::{CpuStorage, Device, InplaceOp1, Layout, Result, Tensor, Var, bail};
use rayon::prelude::*;

use crate::graph::floats;
use crate::kernels::rows;
use crate::kernels::simd::{fma, vectorized};
use crate::{OrCompute, Variables, WeightFile};

const BETAS: (f32, f32) = (0.9, 0.999);
const EPSILON: f32 = 1e-8;
/// The values in one task, and in one partial sum of the gradient's norm.
const CHUNK: usize = 1 << 16;

/// AdamW with PyTorch's default betas, gradient accumulation and a state that can be saved.
pub struct AdamW {
    slots: Vec<Slot>,
    weight_decay: f32,
    steps: usize,
}

struct Slot {
    name: String,
    variable: Var,
    gradient: Vec<f32>,
    mean: Vec<f32>,
    square: Vec<f32>,
}

impl AdamW {
    /// An optimizer of `variables`. Only matrices decay: biases and norms do not.
    pub fn new(variables: &Variables, weight_decay: f32) -> Self {
        let slot = |(name, variable): (&str, &Var)| {
            let [gradient, mean, square] = [(); 3].map(|()| vec![0.0; variable.elem_count()]);
            Slot { name: name.into(), variable: variable.clone(), gradient, mean, square }
        };
        Self { slots: variables.iter().map(slot).collect(), weight_decay, steps: 0 }
    }

    /// Adds `scale` times `gradients` to those of the next step.
    pub fn accumulate(&mut self, gradients: &GradStore, scale: f32) -> Result<()> {
        for slot in &mut self.slots {
            let Some(gradient) = gradients.get(&slot.variable) else { continue };
            let gradient = floats(gradient)?;
            let pairs = slot.gradient.par_chunks_mut(CHUNK).zip(gradient.par_chunks(CHUNK));
            pairs.for_each(|(sum, gradient)| rows::add_scaled(sum, scale, gradient));
        }
        Ok(())
    }

    /// The Euclidean norm of the accumulated gradients.
    pub fn gradient_norm(&self) -> f32 {
        let chunks: Vec<&[f32]> =
            self.slots.iter().flat_map(|slot| slot.gradient.chunks(CHUNK)).collect();
        let squares: Vec<f32> =
            chunks.par_iter().with_min_len(16).map(|chunk| rows::dot(chunk, chunk)).collect();
        squares.into_iter().map(f64::from).sum::<f64>().sqrt() as f32
    }

    /// Updates the weights by the accumulated gradients times `scale`, and clears those.
    /// `rate` gives each weight's learning rate by its name.
    pub fn step(&mut self, scale: f32, rate: impl Fn(&str) -> f32) -> Result<()> {
        self.steps += 1;
        let unbiased = |beta: f32| (1.0 - f64::from(beta).powf(self.steps as f64)) as f32;
        for slot in &mut self.slots {
            let rate = rate(&slot.name);
            let decay = if slot.variable.rank() > 1 { self.weight_decay } else { 0.0 };
            let step = Step {
                scale,
                keep: 1.0 - rate * decay,
                rate: rate / unbiased(BETAS.0),
                root_scale: unbiased(BETAS.1).sqrt().recip(),
            };
            let state = Cell::new(Some([&mut slot.gradient[..], &mut slot.mean, &mut slot.square]));
            slot.variable.inplace_op1(&Update { step, state })?;
        }
        Ok(())
    }

    /// Whether every weight and moving average is a finite number.
    pub fn is_finite(&self) -> Result<bool> {
        let mut finite = true;
        for Slot { variable, mean, square, .. } in &self.slots {
            finite &=
                floats(variable)?.iter().chain(mean).chain(square).all(|value| value.is_finite());
        }
        Ok(finite)
    }

    /// The moving averages, named after their weights.
    pub fn state(&self) -> Result<Vec<(String, Tensor)>> {
        let mut state = Vec::new();
        for Slot { name, mean, square, .. } in &self.slots {
            state.push((format!("adamw.mean.{name}"), Tensor::new(mean.as_slice(), &Device::Cpu)?));
            state.push((
                format!("adamw.square.{name}"),
                Tensor::new(square.as_slice(), &Device::Cpu)?,
            ));
        }
        Ok(state)
    }

    /// Goes back to a [`AdamW::state`] that was saved after `steps` steps.
    pub fn restore(&mut self, file: &WeightFile, steps: usize) -> mrcsum_core::Result<()> {
        self.steps = steps;
        for Slot { name, mean, square, .. } in &mut self.slots {
            for (kind, values) in [("mean", mean), ("square", square)] {
                let saved = file.tensor(&format!("adamw.{kind}.{name}"))?;
                *values =
                    saved.reshape(values.len()).and_then(|saved| saved.to_vec1()).or_compute()?;
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
struct Step {
    scale: f32,
    keep: f32,
    rate: f32,
    root_scale: f32,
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
