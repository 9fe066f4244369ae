use candle_core::{Module, Result, Tensor, bail};
use rayon::prelude::*;

use crate::graph::{Gradients, floats, node};
use crate::kernels::{rows, rows_per_task};
use crate::pass::Mask;
use crate::{Init, Kernels, Params, Pass, composed, cuda};

/// Layer normalization, fused with the residual sum and the dropout that come before it.
#[derive(Clone)]
pub struct LayerNorm {
    weight: Tensor,
    bias: Tensor,
    epsilon: f32,
    kernels: Kernels,
}

mrcsum_core::opaque_debug!(LayerNorm);

impl LayerNorm {
    /// A layer over rows of `width`.
    pub fn new(params: &Params, width: usize, epsilon: f32) -> mrcsum_core::Result<Self> {
        Ok(Self {
            weight: params.tensor("weight", &[width], Init::Constant(1.0))?,
            bias: params.tensor("bias", &[width], Init::Constant(0.0))?,
            epsilon,
            kernels: params.backend().kernels,
        })
    }

    /// `norm(x)`, of shape `[rows, width]`.
    pub fn normalize(&self, x: &Tensor) -> Result<Tensor> {
        self.forward(x, &x.zeros_like()?, 0.0, Pass::INFERENCE)
    }

    /// `norm(dropout(x) + residual)`, all of shape `[rows, width]`.
    pub fn forward(
        &self,
        x: &Tensor,
        residual: &Tensor,
        dropout: f32,
        pass: Pass,
    ) -> Result<Tensor> {
        let width = self.weight.elem_count();
        let count = super::rows_of(x, width, "layer normalization")?;
        if residual.dims() != x.dims() {
            bail!("expected a residual of shape {:?}, got {:?}", x.dims(), residual.dims());
        }
        let (inputs, mask) = ([x, residual, &self.weight, &self.bias], pass.mask(dropout));
        match self.kernels {
            Kernels::Composed => return composed::layer_norm(inputs, self.epsilon, mask),
            Kernels::Cuda => return cuda::rows::layer_norm(inputs, self.epsilon, mask),
            Kernels::Cpu => {}
        }
        let mut values = vec![0.0; count * width];
        {
            let (x, residual) = (&*floats(x)?, &*floats(residual)?);
            let (weight, bias) = (&*floats(&self.weight)?, &*floats(&self.bias)?);
            let sum = Sum { x, residual, mask, epsilon: self.epsilon };
            let tasks =
                values.par_chunks_mut(width).with_min_len(rows_per_task(count, 32 * width) / 2);
            tasks.enumerate().for_each(|(index, row)| {
                sum.standardize(index, row);
                rows::affine(row, weight, bias);
            });
        }
        let epsilon = self.epsilon;
        node(&inputs, values, (count, width), move |inputs, _, gradient| {
            let sum =
                Sum { x: &floats(&inputs[0])?, residual: &floats(&inputs[1])?, mask, epsilon };
            Ok(sum.backward(&floats(&inputs[2])?, gradient))
        })
    }
}

impl Module for LayerNorm {
    /// Normalizes the last dimension.
    fn forward(&self, x: &Tensor) -> Result<Tensor> {
        super::by_rows(x, |rows| self.normalize(rows))
    }
}

/// `dropout(x) + residual`, a row at a time.
struct Sum<'a> {
    x: &'a [f32],
    residual: &'a [f32],
    mask: Option<Mask>,
    epsilon: f32,
}

impl Sum<'_> {
    fn standardize(&self, index: usize, row: &mut [f32]) -> f32 {
        let at = index * row.len()..(index + 1) * row.len();
        row.copy_from_slice(&self.x[at.clone()]);
        if let Some(mask) = self.mask {
            rows::drop_out(row, mask, index);
        }
        rows::add_scaled(row, 1.0, &self.residual[at]);
        rows::standardize(row, self.epsilon)
    }

    fn backward(&self, weight: &[f32], gradient: &[f32]) -> Gradients {
        let width = weight.len();
        let (mut of_weight, mut standardized) = (vec![0.0; width], vec![0.0; width]);
        let mut of_sum = gradient.to_vec();
        for (index, row) in of_sum.chunks_mut(width).enumerate() {
            let factor = self.standardize(index, &mut standardized);
            for (((slope, total), value), weight) in
                row.iter_mut().zip(&mut of_weight).zip(&standardized).zip(weight)
            {
                *total += *slope * value;
                *slope *= weight;
            }
            rows::standardize_backward(row, &standardized, factor);
        }
        let mut of_x = of_sum.clone();
        if let Some(mask) = self.mask {
            of_x.chunks_mut(width)
                .enumerate()
                .for_each(|(index, row)| rows::drop_out(row, mask, index));
        }
        [of_x, of_sum, of_weight, rows::column_sums(gradient, width)].map(Some).into()
    }
}
