//! The kernels that work a row or a value at a time.

use candle_core::{DType, Result, Tensor, bail};

use super::launch::{Arguments, THREADS, blank};
use crate::adamw::{BETAS, EPSILON, Step};
use crate::graph::tensor_node;
use crate::pass::Mask;

/// The rows that a thread goes down. Bands are summed afterwards, which takes no atomics.
const BAND: usize = 32;
/// A warp has one row.
const BLOCK_ROWS: usize = THREADS / 32;

fn bands(rows: usize, width: usize) -> [usize; 2] {
    [rows.div_ceil(BAND), width.div_ceil(THREADS)]
}

/// `gelu(sums + bias)`, of `[rows, width]` and of `[width]` in f32.
pub(crate) fn bias_gelu(sums: &Tensor, bias: &Tensor) -> Result<Tensor> {
    let (sums, (rows, width)) = (sums.contiguous()?, sums.dims2()?);
    let bias = bias.to_dtype(DType::F32)?.reshape(width)?.contiguous()?;
    let (inputs, grid) = (Arguments::default().tensors([&sums, &bias]), bands(rows, width));
    let arguments = move |out: &Tensor| inputs.clone().tensors([out]).sizes([rows, width, BAND]);
    let out = blank(sums.shape(), sums.dtype(), sums.device())?;
    // SAFETY: these are the fields of `Gelu`, contiguous and of its shapes.
    unsafe { arguments(&out).launch("gelu", &out, grid, THREADS) }?;
    tensor_node(&[&sums, &bias], out, move |_, out, gradient| {
        let of_sums = blank(out.shape(), out.dtype(), out.device())?;
        let of_bias = blank((grid[0], width), DType::F32, out.device())?;
        let arguments = arguments(&of_sums).tensors([&gradient.contiguous()?, &of_bias]);
        // SAFETY: as above. A gradient has the shape and the type of its output.
        unsafe { arguments.launch("gelu_backward", out, grid, THREADS) }?;
        Ok(vec![Some(of_sums), Some(of_bias.sum(0)?)])
    })
}

/// `norm(dropout(x) + residual)`, given `x`, the residual, the weight and the bias.
pub(crate) fn layer_norm(inputs: [&Tensor; 4], epsilon: f32, mask: Option<Mask>) -> Result<Tensor> {
    let [x, residual, weight, bias] = inputs;
    let ((rows, width), dtype, device) = (x.dims2()?, x.dtype(), x.device());
    let parameter = |vector: &Tensor| vector.to_dtype(DType::F32)?.reshape(width)?.contiguous();
    let residual = residual.to_dtype(dtype)?.reshape((rows, width))?.contiguous()?;
    let inputs = [&x.contiguous()?, &residual, &parameter(weight)?, &parameter(bias)?];
    let (first, moments) =
        (Arguments::default().tensors(inputs), blank((rows, 2), DType::F32, device)?);
    let arguments = move |out: &Tensor| {
        first.clone().tensors([out, &moments]).sizes([rows, width]).numbers([epsilon]).dropout(mask)
    };
    let (out, by_row) = (blank((rows, width), dtype, device)?, [rows.div_ceil(BLOCK_ROWS), 1]);
    // SAFETY: these are the fields of `Norm`, contiguous and of its shapes.
    unsafe { arguments(&out).launch("norm", &out, by_row, THREADS) }?;
    tensor_node(&inputs, out, move |_, out, gradient| {
        let (grid, like_out) = (bands(rows, width), || blank(out.shape(), dtype, out.device()));
        let (of_x, of_residual) = (like_out()?, like_out()?);
        let of_parameters = blank((grid[0], 2, width), DType::F32, out.device())?;
        let arguments = arguments(&gradient.contiguous()?)
            .tensors([&of_x, &of_residual, &of_parameters])
            .sizes([BAND]);
        // SAFETY: as above. A gradient has the shape and the type of its output.
        unsafe {
            arguments.launch("norm_rows", out, by_row, THREADS)?;
            arguments.launch("norm_columns", out, grid, THREADS)?;
        }
        let of_parameters = of_parameters.sum(0)?;
        Ok([of_x, of_residual, of_parameters.get(0)?, of_parameters.get(1)?].map(Some).into())
    })
}

/// Updates the weights and both averages in place, given those and the gradient, which is second.
pub(crate) fn adamw(state: [&Tensor; 4], step: Step) -> Result<()> {
    let (count, Step { scale, keep, rate, root_scale }) = (state[0].elem_count(), step);
    let fits = |part: &&Tensor| {
        part.is_contiguous() && part.dtype() == DType::F32 && part.elem_count() == count
    };
    if !state.iter().all(fits) {
        bail!("AdamW updates contiguous f32 weights only");
    }
    let arguments = Arguments::default().tensors(state).sizes([count]);
    let arguments = arguments.numbers([scale, keep, rate, root_scale, BETAS.0, BETAS.1, EPSILON]);
    // SAFETY: these are the fields of `AdamW`, and no pass runs while the optimizer steps.
    unsafe { arguments.launch("adamw", state[0], [count.div_ceil(THREADS).max(1), 1], THREADS) }
}
