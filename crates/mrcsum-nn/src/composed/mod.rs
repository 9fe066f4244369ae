//! Each layer as a composition of candle's operations, for any device and precision.
//!
//! Of candle-nn it takes what has a backward pass, which `softmax_last_dim` and `layer_norm` lack.
//! Sums over a row are taken in f32. Dropout masks are drawn on the host, and are the CPU's own.

pub(crate) mod attention;
pub(crate) mod gru;

use std::ops::Range;

use candle_core::{D, DType, Module, Result, Tensor};
use candle_nn::ops;
use rayon::prelude::*;

use crate::kernels::rows;
use crate::pass::Mask;

/// candle has no bf16 product on the CPU, where the compositions are tested.
fn product_dtype(x: &Tensor) -> DType {
    if x.device().is_cpu() && x.dtype() == DType::BF16 { DType::F32 } else { x.dtype() }
}

pub(crate) fn matmul(a: &Tensor, b: &Tensor) -> Result<Tensor> {
    let dtype = product_dtype(a);
    a.to_dtype(dtype)?.matmul(&b.to_dtype(dtype)?)?.to_dtype(a.dtype())
}

/// The weights of all `parts` as one, and their biases as one.
pub(crate) fn fuse(parts: &[[Tensor; 2]]) -> Result<(Tensor, Tensor)> {
    let all = |index: usize| Tensor::cat(&Vec::from_iter(parts.iter().map(|part| &part[index])), 0);
    Ok((all(0)?, all(1)?))
}

/// In the precision of `x`.
pub(crate) fn linear(x: &Tensor, weight: &Tensor, bias: Option<&Tensor>) -> Result<Tensor> {
    let dtype = product_dtype(x);
    let cast = |tensor: &Tensor| tensor.to_dtype(x.dtype())?.to_dtype(dtype);
    let layer = candle_nn::Linear::new(cast(weight)?, bias.map(cast).transpose()?);
    layer.forward(&x.contiguous()?.to_dtype(dtype)?)?.to_dtype(x.dtype())
}

fn softmax(scores: &Tensor) -> Result<Tensor> {
    ops::softmax(scores, D::Minus1)
}

/// `x` times `scale` where `flags`, which has one for each of its values, is 1, and otherwise 0.
fn keep(x: &Tensor, flags: Vec<u8>, scale: f32) -> Result<Tensor> {
    let flags = Tensor::from_vec(flags, x.shape(), x.device())?;
    x * (flags.to_dtype(x.dtype())? * f64::from(scale))?
}

pub(crate) fn dropout(x: &Tensor, mask: Option<Mask>) -> Result<Tensor> {
    let Some(mask) = mask else { return Ok(x.clone()) };
    let (width, mut flags) = (x.dim(D::Minus1)?.max(1), vec![0; x.elem_count()]);
    flags.par_chunks_mut(width).enumerate().for_each(|(row, flags)| rows::flag(flags, mask, row));
    keep(x, flags, mask.scale)
}

pub(crate) fn layer_norm(
    [x, residual, weight, bias]: [&Tensor; 4],
    epsilon: f32,
    mask: Option<Mask>,
) -> Result<Tensor> {
    let sum = (dropout(&x.to_dtype(DType::F32)?, mask)? + residual.to_dtype(DType::F32)?)?;
    ops::layer_norm_slow(&sum, weight, bias, epsilon)?.to_dtype(x.dtype())
}

/// candle-nn's takes the logarithm of a sigmoid, which is infinite for a confident mistake.
pub(crate) fn binary_cross_entropy(logits: &Tensor, targets: &[f32]) -> Result<Tensor> {
    let x = logits.flatten_all()?.to_dtype(DType::F32)?;
    let targets = Tensor::new(targets, x.device())?;
    // `max(x, 0)` by way of the magnitude, so that the slopes of the two kinks cancel at 0.
    let magnitude = x.abs()?;
    let softplus = (((&x + &magnitude)? * 0.5)? + (magnitude.neg()?.exp()? + 1.0)?.log()?)?;
    (softplus - (x * targets)?)?.sum_all()
}

/// All groups at once: a group's row of weights is 0 outside it.
pub(crate) fn attentive_pool(
    tokens: &Tensor,
    query: &Tensor,
    groups: &[Range<usize>],
) -> Result<Tensor> {
    let count = tokens.dim(0)?;
    let mut outside = vec![f32::NEG_INFINITY; groups.len() * count];
    for (row, group) in outside.chunks_mut(count).zip(groups) {
        row[group.clone()].fill(0.0);
    }
    let outside = Tensor::from_vec(outside, (groups.len(), count), tokens.device())?;
    let tokens = tokens.contiguous()?;
    let scores = query.reshape((1, ()))?.matmul(&tokens.t()?)?;
    softmax(&outside.broadcast_add(&scores)?)?.matmul(&tokens)
}
