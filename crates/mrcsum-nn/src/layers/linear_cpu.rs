use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};
use rayon::prelude::*;

use crate::Backend;
use crate::graph::{Gradients, floats, is_tracked, node};
use crate::kernels::bf16::Rounded;
use crate::kernels::int8::{Quantized, Rounding};
use crate::kernels::matmul::{Matrix, Onto, Packed, product};
use crate::kernels::{rows, rows_per_task};

/// A linear layer on the CPU's kernels.
#[derive(Clone)]
pub(super) struct CpuLinear {
    inputs: usize,
    outputs: usize,
    weights: Weights,
}

#[derive(Clone)]
enum Weights {
    Frozen(Arc<Frozen<Packed>>),
    Bf16(Arc<Frozen<Rounded>>),
    Int8(Arc<Quantized>),
    /// A weight and a bias for each of the fused layers.
    Trainable(Vec<[Tensor; 2]>),
}

/// Packed when loaded, with no second copy unless a gradient has to pass through.
struct Frozen<M> {
    forward: M,
    backward: OnceLock<M>,
    bias: Vec<f32>,
}

impl CpuLinear {
    pub(super) fn trainable(parts: Vec<[Tensor; 2]>, inputs: usize, outputs: usize) -> Self {
        Self { inputs, outputs, weights: Weights::Trainable(parts) }
    }

    pub(super) fn frozen(
        weights: &[Vec<f32>],
        bias: Vec<f32>,
        inputs: usize,
        int8: bool,
        backend: &Backend,
    ) -> Self {
        let rows: Vec<_> = weights.iter().flat_map(|weight| weight.chunks(inputs)).collect();
        let bf16 = || backend.is_cpu_bf16().then(|| Rounded::from_columns(&rows, inputs)).flatten();
        let weights = if int8 || backend.rounds(inputs) {
            let rounding = if int8 { Rounding::Plain } else { Rounding::Rotated };
            Weights::Int8(Arc::new(Quantized::new(&rows, &bias, inputs, rounding)))
        } else if let Some(forward) = bf16() {
            Weights::Bf16(Arc::new(Frozen { forward, backward: OnceLock::new(), bias }))
        } else {
            let forward = Packed::from_columns(&rows, inputs);
            Weights::Frozen(Arc::new(Frozen { forward, backward: OnceLock::new(), bias }))
        };
        Self { inputs, outputs: rows.len(), weights }
    }

    pub(super) fn apply(&self, x: &Tensor, gelu: bool) -> Result<Tensor> {
        let count = x.dim(0)?;
        let mut inputs = vec![x];
        if let Weights::Trainable(parts) = &self.weights {
            inputs.extend(parts.iter().flatten());
        }
        let keeps_sums = gelu && is_tracked(&inputs);
        let finish = if gelu && !keeps_sums { self.gelu() } else { |_: &mut [f32]| () };
        let mut values = self.product(&floats(x)?, finish)?;
        let chunk = rows_per_task(count, 32 * self.outputs) * self.outputs;
        let sums = keeps_sums.then(|| values.clone());
        if keeps_sums {
            values.par_chunks_mut(chunk).for_each(rows::gelu);
        }
        let layer = self.clone();
        node(&inputs, values, (count, self.outputs), move |inputs, _, gradient| {
            let Some(sums) = &sums else { return layer.backward(&inputs[0], gradient) };
            let mut gradient = gradient.to_vec();
            let pairs = gradient.par_chunks_mut(chunk).zip(sums.par_chunks(chunk));
            pairs.for_each(|(gradient, sums)| rows::gelu_backward(gradient, sums));
            layer.backward(&inputs[0], &gradient)
        })
    }

    /// This layer, GELU and `next`, if both are in int8 and no gradient has to pass.
    pub(super) fn chained(&self, x: &Tensor, next: &Self) -> Result<Option<Tensor>> {
        let count = super::rows_of(x, self.inputs, "a linear layer")?;
        match (&self.weights, &next.weights) {
            (Weights::Int8(first), Weights::Int8(second))
                if self.outputs == next.inputs && !x.track_op() =>
            {
                let values = first.chained(&floats(x)?, self.gelu(), second);
                Tensor::from_vec(values, (count, next.outputs), x.device()).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn gelu(&self) -> fn(&mut [f32]) {
        match &self.weights {
            Weights::Int8(layer) if layer.rounding == Rounding::Rotated => rows::rough_gelu,
            _ => rows::gelu,
        }
    }

    fn product(&self, x: &[f32], finish: impl Fn(&mut [f32]) + Sync) -> Result<Vec<f32>> {
        let rows = Matrix::new(x, self.inputs);
        Ok(match &self.weights {
            Weights::Frozen(frozen) => {
                product(rows, frozen.forward.all(), Onto::Bias(&frozen.bias), finish)
            }
            Weights::Bf16(frozen) => frozen.forward.product(x, Some(&frozen.bias), finish),
            Weights::Int8(quantized) => quantized.product(x, finish),
            Weights::Trainable(parts) => {
                let mut bias = Vec::with_capacity(self.outputs);
                for [_, part] in parts {
                    bias.extend_from_slice(&floats(part)?);
                }
                product(
                    rows,
                    self.pack(parts, Packed::from_columns)?.all(),
                    Onto::Bias(&bias),
                    finish,
                )
            }
        })
    }

    fn pack(&self, parts: &[[Tensor; 2]], pack: fn(&[&[f32]], usize) -> Packed) -> Result<Packed> {
        let weights = parts.iter().map(|[weight, _]| floats(weight)).collect::<Result<Vec<_>>>()?;
        let rows: Vec<_> = weights.iter().flat_map(|weight| weight.chunks(self.inputs)).collect();
        Ok(pack(&rows, self.inputs))
    }

    fn backward(&self, x: &Tensor, gradient: &[f32]) -> Result<Gradients> {
        let slopes = Matrix::new(gradient, self.outputs);
        let through = |weight: &Packed| product(slopes, weight.all(), Onto::Zero, |_| ());
        let mut gradients = vec![match &self.weights {
            _ if !x.track_op() => None,
            Weights::Int8(_) => bail!("an int8 layer has no backward pass"),
            Weights::Frozen(frozen) => {
                Some(through(frozen.backward.get_or_init(|| frozen.forward.transposed())))
            }
            Weights::Bf16(frozen) => {
                let weight = frozen.backward.get_or_init(|| frozen.forward.transposed());
                Some(weight.product(gradient, None, |_| ()))
            }
            Weights::Trainable(parts) => Some(through(&self.pack(parts, Packed::from_rows)?)),
        }];
        if let Weights::Trainable(parts) = &self.weights {
            let x = Packed::of(Matrix::new(&floats(x)?, self.inputs));
            let each = self.outputs / parts.len();
            for (part, bias) in rows::column_sums(gradient, self.outputs).chunks(each).enumerate() {
                let slopes = slopes.with_columns(part * each..(part + 1) * each).transposed();
                gradients.extend([
                    Some(product(slopes, x.all(), Onto::Zero, |_| ())),
                    Some(bias.to_vec()),
                ]);
            }
        }
        Ok(gradients)
    }
}
