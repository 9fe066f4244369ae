use candle_core::{Result, Tensor, bail};

use crate::graph::{floats, is_floats, node};
use crate::kernels::rows;
use crate::{Pass, composed};

/// The exact GELU, `x Φ(x)`.
pub fn gelu(x: &Tensor) -> Result<Tensor> {
    if !is_floats(x) {
        return x.gelu_erf();
    }
    let mut values = floats(x)?.to_vec();
    rows::gelu(&mut values);
    node(&[x], values, x.shape(), |inputs, _, gradient| {
        let mut gradient = gradient.to_vec();
        rows::gelu_backward(&mut gradient, &floats(&inputs[0])?);
        Ok(vec![Some(gradient)])
    })
}

/// `x + y`, where `y` has the shape of `x` or is one row to add to each.
///
/// candle adds large tensors on threads of its own, which then spin while ours need the cores.
pub fn add(x: &Tensor, y: &Tensor) -> Result<Tensor> {
    let (count, width) = x.dims2()?;
    if y.dims() != [count, width] && y.dims() != [1, width] {
        bail!("cannot add shape {:?} to shape {:?}", y.dims(), x.dims());
    }
    if !is_floats(x) {
        return x.broadcast_add(y);
    }
    let (mut values, size) = (floats(x)?.to_vec(), y.elem_count().max(1));
    let addend = floats(y)?;
    values.chunks_mut(size).for_each(|part| rows::add_scaled(part, 1.0, &addend));
    node(&[x, y], values, x.shape(), move |_, _, gradient| {
        Ok(vec![Some(gradient.to_vec()), Some(rows::column_sums(gradient, size))])
    })
}

/// In training, zeroes a share `rate` of `x` and scales up the rest.
pub fn dropout(x: &Tensor, rate: f32, pass: Pass) -> Result<Tensor> {
    let Some(mask) = pass.mask(rate) else { return Ok(x.clone()) };
    if !is_floats(x) {
        return composed::dropout(x, Some(mask));
    }
    let width = x.dims().last().map_or(1, |&width| width.max(1));
    let masked = move |values: &[f32]| {
        let mut values = values.to_vec();
        values
            .chunks_mut(width)
            .enumerate()
            .for_each(|(index, row)| rows::drop_out(row, mask, index));
        values
    };
    let values = masked(&floats(x)?);
    node(&[x], values, x.shape(), move |_, _, gradient| Ok(vec![Some(masked(gradient))]))
}

/// The summed cross-entropy between `sigmoid(logits)` and `targets`, which lie from 0 to 1.
pub fn binary_cross_entropy(logits: &Tensor, targets: &[f32]) -> Result<Tensor> {
    if logits.elem_count() != targets.len() {
        bail!("expected {} logits, one for each target, got {:?}", targets.len(), logits.dims());
    }
    if !is_floats(logits) {
        return composed::binary_cross_entropy(logits, targets);
    }
    let mut slopes = floats(logits)?.to_vec();
    let term = |(&x, &y): (&f32, &f32)| x.max(0.0) - x * y + (-x.abs()).exp().ln_1p();
    let loss = slopes.iter().zip(targets).map(term).sum();
    rows::sigmoid(&mut slopes);
    rows::add_scaled(&mut slopes, -1.0, targets);
    node(&[logits], vec![loss], (), move |_, _, gradient| {
        Ok(vec![Some(slopes.iter().map(|slope| slope * gradient[0]).collect())])
    })
}
