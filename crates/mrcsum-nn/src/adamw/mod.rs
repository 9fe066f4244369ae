mod device;
mod host;

use candle_core::backprop::GradStore;
use candle_core::{Device, Result, Tensor, Var};
use rayon::prelude::*;

use self::device::OnDevice;
use self::host::{CHUNK, OnHost};
use crate::graph::floats;
use crate::kernels::rows;
use crate::{Kernels, OrCompute, Variables, WeightFile};

pub(crate) const BETAS: (f32, f32) = (0.9, 0.999);
pub(crate) const EPSILON: f32 = 1e-8;
const AVERAGES: [&str; 2] = ["mean", "square"];

/// AdamW with PyTorch's default betas, gradient accumulation and a state that can be saved.
pub struct AdamW {
    slots: Vec<Slot>,
    weight_decay: f32,
    steps: usize,
}

mrcsum_core::opaque_debug!(AdamW);

struct Slot {
    name: String,
    variable: Var,
    state: State,
}

enum State {
    Host(OnHost),
    Device(OnDevice),
}

/// The factors of one step.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) scale: f32,
    pub(crate) keep: f32,
    pub(crate) rate: f32,
    pub(crate) root_scale: f32,
}

impl AdamW {
    /// An optimizer of `variables`. Only matrices decay: biases and norms do not.
    pub fn new(variables: &Variables, weight_decay: f32) -> Result<Self> {
        let slot = |(name, variable): (&str, &Var)| {
            let state = match variables.kernels {
                Kernels::Cpu => State::Host(OnHost::new(variable)),
                kernels => State::Device(OnDevice::new(variable, kernels == Kernels::Cuda)?),
            };
            Ok(Slot { name: name.into(), variable: variable.clone(), state })
        };
        Ok(Self {
            slots: variables.iter().map(slot).collect::<Result<_>>()?,
            weight_decay,
            steps: 0,
        })
    }

    /// Adds `scale` times `gradients` to those of the next step.
    pub fn accumulate(&mut self, gradients: &GradStore, scale: f32) -> Result<()> {
        for Slot { variable, state, .. } in &mut self.slots {
            match (state, gradients.get(variable)) {
                (State::Host(state), Some(gradient)) => state.accumulate(gradient, scale)?,
                (State::Device(state), Some(gradient)) => state.accumulate(gradient, scale)?,
                (_, None) => {}
            }
        }
        Ok(())
    }

    /// The Euclidean norm of the accumulated gradients.
    pub fn gradient_norm(&self) -> Result<f32> {
        let (mut chunks, mut on_device) = (Vec::new(), Vec::new());
        for slot in &self.slots {
            match &slot.state {
                State::Host(state) => chunks.extend(state.gradient.chunks(CHUNK)),
                State::Device(OnDevice { gradient: Some(gradient), .. }) => {
                    // By rows first: candle gives each sum only one block of threads.
                    on_device.push(gradient.sqr()?.sum(gradient.rank() - 1)?.sum_all()?);
                }
                State::Device(_) => {}
            }
        }
        let mut squares: Vec<f32> =
            chunks.par_iter().with_min_len(16).map(|chunk| rows::dot(chunk, chunk)).collect();
        if !on_device.is_empty() {
            squares.extend(Tensor::stack(&on_device, 0)?.to_vec1::<f32>()?);
        }
        Ok(squares.into_iter().map(f64::from).sum::<f64>().sqrt() as f32)
    }

    /// Updates the weights by the accumulated gradients times `scale`, and clears those.
    /// `rate` gives each weight's learning rate by its name.
    pub fn step(&mut self, scale: f32, rate: impl Fn(&str) -> f32) -> Result<()> {
        self.steps += 1;
        let unbiased = |beta: f32| (1.0 - f64::from(beta).powf(self.steps as f64)) as f32;
        for Slot { name, variable, state } in &mut self.slots {
            let rate = rate(name);
            let decay = if variable.rank() > 1 { self.weight_decay } else { 0.0 };
            let step = Step {
                scale,
                keep: 1.0 - rate * decay,
                rate: rate / unbiased(BETAS.0),
                root_scale: unbiased(BETAS.1).sqrt().recip(),
            };
            match state {
                State::Host(state) => state.step(variable, step)?,
                State::Device(state) => state.step(variable, step)?,
            }
        }
        Ok(())
    }

    /// Whether every weight and moving average is a finite number.
    pub fn is_finite(&self) -> Result<bool> {
        let mut finite = true;
        for slot in &self.slots {
            for values in
                [slot.variable.to_device(&Device::Cpu)?, slot.average(0)?, slot.average(1)?]
            {
                finite &= floats(&values)?.iter().all(|value| value.is_finite());
            }
        }
        Ok(finite)
    }

    /// The moving averages, on the host and named after their weights.
    pub fn state(&self) -> Result<Vec<(String, Tensor)>> {
        let mut state = Vec::new();
        for slot in &self.slots {
            for (index, kind) in AVERAGES.iter().enumerate() {
                state.push((format!("adamw.{kind}.{}", slot.name), slot.average(index)?));
            }
        }
        Ok(state)
    }

    /// Goes back to a [`AdamW::state`] that was saved, on any device, after `steps` steps.
    pub fn restore(&mut self, file: &WeightFile, steps: usize) -> mrcsum_core::Result<()> {
        self.steps = steps;
        for slot in &mut self.slots {
            for (index, kind) in AVERAGES.iter().enumerate() {
                let saved = file.tensor(&format!("adamw.{kind}.{}", slot.name))?;
                slot.set_average(index, &saved).or_compute()?;
            }
        }
        Ok(())
    }
}

impl Slot {
    /// One of the moving averages, flat and on the host.
    fn average(&self, index: usize) -> Result<Tensor> {
        match &self.state {
            State::Host(state) => Tensor::new(state.averages[index].as_slice(), &Device::Cpu),
            State::Device(state) => state.averages[index].flatten_all()?.to_device(&Device::Cpu),
        }
    }

    fn set_average(&mut self, index: usize, values: &Tensor) -> Result<()> {
        let values = values.reshape(self.variable.shape())?;
        match &mut self.state {
            State::Host(state) => state.averages[index] = values.flatten_all()?.to_vec1()?,
            State::Device(state) => {
                state.averages[index] = values.to_device(self.variable.device())?
            }
        }
        Ok(())
    }
}
