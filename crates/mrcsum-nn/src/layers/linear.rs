use std::sync::{Arc, OnceLock};

use candle_core::{Result, Tensor, bail};
use rayon::prelude::*;

use crate::graph::{Gradients, floats, is_tracked, node};
use crate::kernels::int8::Quantized;
use crate::kernels::matmul::{Matrix, Onto, Packed, product};
use crate::kernels::{keep_freed_memory, rows, rows_per_task};
use crate::{Init, Params};

/// `x Wᵀ + b`, with PyTorch's tensor names and shapes.
#[derive(Clone)]
pub struct Linear {
    inputs: usize,
    outputs: usize,
    weights: Weights,
}

#[derive(Clone)]
enum Weights {
    Frozen(Arc<Frozen>),
    Int8(Arc<Quantized>),
    /// A weight and a bias for each of the fused layers.
    Trainable(Vec<[Tensor; 2]>),
}

/// Packed when loaded, with no second copy unless a gradient has to pass through.
struct Frozen {
    forward: Packed,
    backward: OnceLock<Packed>,
    bias: Vec<f32>,
}

impl Linear {
    /// A layer whose fresh weights keep the scale of its input.
    pub fn new(params: &Params, inputs: usize, outputs: usize) -> mrcsum_core::Result<Self> {
        Self::fused(
            std::slice::from_ref(params),
            inputs,
            outputs,
            Init::Normal((inputs as f32).sqrt().recip()),
        )
    }

    /// Layers of one shape that read the same input, as one product. Their outputs stand side by
    /// side. Fresh weights are drawn by `init`.
    pub fn fused(
        parts: &[Params],
        inputs: usize,
        outputs: usize,
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        Self::build(parts, parts, [outputs, inputs], init)
    }

    /// A layer with no bias. Fresh weights are drawn by `init`.
    pub fn unbiased(
        params: &Params,
        inputs: usize,
        outputs: usize,
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        let zeros = Params::new().with_seed(Some(0));
        Self::build(std::slice::from_ref(params), &[zeros], [outputs, inputs], init)
    }

    fn build(
        parts: &[Params],
        biases: &[Params],
        shape: [usize; 2],
        init: Init,
    ) -> mrcsum_core::Result<Self> {
        keep_freed_memory();
        let ([outputs, inputs], zero) = (shape, Init::Constant(0.0));
        let layer = |weights| Self { inputs, outputs: outputs * parts.len(), weights };
        if parts.iter().any(Params::is_trainable) {
            let part = |(part, bias): (&Params, &Params)| {
                Ok([part.tensor("weight", &shape, init)?, bias.tensor("bias", &[outputs], zero)?])
            };
            let parts = parts.iter().zip(biases).map(part).collect::<mrcsum_core::Result<_>>()?;
            return Ok(layer(Weights::Trainable(parts)));
        }
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for (part, biases) in parts.iter().zip(biases) {
            weights.push(part.values("weight", &shape, init)?);
            bias.extend(biases.values("bias", &[outputs], zero)?);
        }
        let rows: Vec<_> = weights.iter().flat_map(|weight| weight.chunks(inputs)).collect();
        if parts.iter().any(Params::is_int8) {
            return Ok(layer(Weights::Int8(Arc::new(Quantized::new(&rows, &bias, inputs)))));
        }
        let forward = Packed::from_columns(&rows, inputs);
        Ok(layer(Weights::Frozen(Arc::new(Frozen { forward, backward: OnceLock::new(), bias }))))
    }

    /// `[rows, inputs]` to `[rows, outputs]`.
    pub fn forward(&self, x: &Tensor) -> Result<Tensor> {
        self.apply(x, false)
    }

    /// [`Linear::forward`] and then GELU, in one step.
    pub fn forward_gelu(&self, x: &Tensor) -> Result<Tensor> {
        self.apply(x, true)
    }

    fn apply(&self, x: &Tensor, gelu: bool) -> Result<Tensor> {
        let count = super::rows_of(x, self.inputs, "a linear layer")?;
        let mut inputs = vec![x];
        if let Weights::Trainable(parts) = &self.weights {
            inputs.extend(parts.iter().flatten());
        }
        let keeps_sums = gelu && is_tracked(&inputs);
        let mut values = self.product(&floats(x)?, |values| {
            if gelu && !keeps_sums {
                rows::gelu(values);
            }
        })?;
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

    fn product(&self, x: &[f32], finish: impl Fn(&mut [f32]) + Sync) -> Result<Vec<f32>> {
        let rows = Matrix::new(x, self.inputs);
        Ok(match &self.weights {
            Weights::Frozen(frozen) => {
                product(rows, frozen.forward.all(), Onto::Bias(&frozen.bias), finish)
            }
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
