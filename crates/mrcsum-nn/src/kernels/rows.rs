//! Element-wise functions and reductions over one row.

use std::ops::Range;

use super::simd::{ROUND, fma, vectorized};
use crate::pass::Mask;

/// Partial sums kept apart, which lets a reduction vectorize and still fixes its order.
const LANES: usize = 32;

/// `exp(x)` for `x <= 0`, to a relative 3e-7. It is 0 below -60, to keep subnormals out of products.
#[inline(always)]
fn exp<const FMA: bool>(x: f32) -> f32 {
    // Adding this leaves the nearest integer, plus the exponent's bias, in the low bits.
    const BIASED: f32 = ROUND + 127.0;
    const LN_2_HIGH: f32 = 0.693_359_4;
    const LN_2_LOW: f32 = -2.121_944_4e-4;
    let shifted = fma::<FMA>(x, std::f32::consts::LOG2_E, BIASED);
    let power = shifted - BIASED;
    let rest = fma::<FMA>(power, -LN_2_LOW, fma::<FMA>(power, -LN_2_HIGH, x));
    let mut series = 1.0 / 720.0;
    for coefficient in [1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5, 1.0, 1.0] {
        series = fma::<FMA>(series, rest, coefficient);
    }
    if x < -60.0 { 0.0 } else { series * f32::from_bits(shifted.to_bits() << 23) }
}

/// The standard normal distribution and density at `x` (Abramowitz and Stegun, 26.2.17).
#[inline(always)]
fn normal<const FMA: bool>(x: f32) -> (f32, f32) {
    let density = 0.398_942_3 * exp::<FMA>(-0.5 * x * x);
    let t = 1.0 / fma::<FMA>(0.231_641_9, x.abs(), 1.0);
    let mut series = 1.330_274_5;
    for coefficient in [-1.821_255_9, 1.781_477_9, -0.356_563_78, 0.319_381_53] {
        series = fma::<FMA>(series, t, coefficient);
    }
    let tail = density * series * t;
    (if x < 0.0 { tail } else { 1.0 - tail }, density)
}

#[inline(always)]
fn logistic<const FMA: bool>(x: f32) -> f32 {
    let small = exp::<FMA>(-x.abs());
    (if x < 0.0 { small } else { 1.0 }) / (1.0 + small)
}

/// Folds `step` over the pairs of `a` and `b` in independent lanes, and joins the lanes.
#[inline(always)]
fn reduce(
    a: &[f32],
    b: &[f32],
    zero: f32,
    step: impl Fn(f32, f32, f32) -> f32,
    join: impl Fn(f32, f32) -> f32,
) -> f32 {
    let ((a_chunks, a_rest), (b_chunks, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [zero; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..LANES {
            lanes[lane] = step(lanes[lane], a[lane], b[lane]);
        }
    }
    // Hidden from the optimizer, which would otherwise shape the loop above after the joins below.
    let lanes = std::hint::black_box(lanes);
    let mut eight: [f32; 8] = std::array::from_fn(|i| {
        join(join(lanes[i], lanes[i + 8]), join(lanes[i + 16], lanes[i + 24]))
    });
    let ((a_chunks, a_rest), (b_chunks, b_rest)) =
        (a_rest.as_chunks::<8>(), b_rest.as_chunks::<8>());
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        for lane in 0..8 {
            eight[lane] = step(eight[lane], a[lane], b[lane]);
        }
    }
    let four: [f32; 4] = std::array::from_fn(|i| join(eight[i], eight[i + 4]));
    let total = join(join(four[0], four[2]), join(four[1], four[3]));
    a_rest.iter().zip(b_rest).fold(total, |total, (&a, &b)| step(total, a, b))
}

#[inline(always)]
fn sum(values: &[f32]) -> f32 {
    reduce(values, values, 0.0, |sum, value, _| sum + value, |a, b| a + b)
}

#[inline(always)]
fn inner<const FMA: bool>(a: &[f32], b: &[f32]) -> f32 {
    reduce(a, b, 0.0, |sum, a, b| fma::<FMA>(a, b, sum), |a, b| a + b)
}

vectorized! {
    pub(crate) fn dot<FMA>(a: &[f32], b: &[f32]) -> f32 {
        inner::<FMA>(a, b)
    }
}

vectorized! {
    /// `to += scale * from`.
    pub(crate) fn add_scaled<FMA>(to: &mut [f32], scale: f32, from: &[f32]) {
        for (to, &from) in to.iter_mut().zip(from) {
            *to = fma::<FMA>(scale, from, *to);
        }
    }
}

vectorized! {
    pub(crate) fn drop_out<FMA>(values: &mut [f32], mask: Mask, row: usize) {
        mask.visit(row, values, |value, is_dropped| *value *= if is_dropped { 0.0 } else { mask.scale });
    }
}

vectorized! {
    /// Sets the flags of the entries that are kept to 1, and the rest to 0.
    pub(crate) fn flag<FMA>(flags: &mut [u8], mask: Mask, row: usize) {
        mask.visit(row, flags, |flag, is_dropped| *flag = u8::from(!is_dropped));
    }
}

/// Among the scores of the `near` keys, hides those that `query` does not reach, and those that are
/// counted as global.
pub(crate) fn hide(
    scores: &mut [f32],
    near: &Range<usize>,
    query: usize,
    reach: usize,
    globals: &[usize],
) {
    let Range { start, end } = *near;
    scores[..query.saturating_sub(reach) - start].fill(f32::NEG_INFINITY);
    scores[(query + 1).saturating_add(reach).min(end) - start..end - start].fill(f32::NEG_INFINITY);
    for position in globals.iter().filter(|position| near.contains(position)) {
        scores[position - start] = f32::NEG_INFINITY;
    }
}

vectorized! {
    pub(crate) fn gelu<FMA>(values: &mut [f32]) {
        for value in values {
            *value *= normal::<FMA>(*value).0;
        }
    }
}

vectorized! {
    /// GELU to within 3e-4 and 0.01%, for values that are about to be rounded to a byte.
    pub(crate) fn rough_gelu<FMA>(values: &mut [f32]) {
        // A minimax fit of the distribution up to here, beyond which it is flat.
        const EDGE: f32 = 3.8;
        for value in values {
            let floored = larger(-EDGE, *value);
            let x = smaller(EDGE, floored);
            let mut series = 3.025_222e-8;
            for coefficient in [-1.956_893e-6, 5.462_108e-5, -8.744_179e-4, 9.045_698e-3, -0.065_132_6, 0.398_256_6] {
                series = fma::<FMA>(series, x * x, coefficient);
            }
            *value = floored * fma::<FMA>(x, series, 0.5);
        }
    }
}

vectorized! {
    /// Turns the gradient of `gelu(inputs)` into that of `inputs`.
    pub(crate) fn gelu_backward<FMA>(gradient: &mut [f32], inputs: &[f32]) {
        for (gradient, &x) in gradient.iter_mut().zip(inputs) {
            let (distribution, density) = normal::<FMA>(x);
            *gradient *= fma::<FMA>(x, density, distribution);
        }
    }
}

vectorized! {
    pub(crate) fn sigmoid<FMA>(values: &mut [f32]) {
        for value in values {
            *value = logistic::<FMA>(*value);
        }
    }
}

vectorized! {
    pub(crate) fn tanh<FMA>(values: &mut [f32]) {
        for value in values {
            *value = 2.0 * logistic::<FMA>(2.0 * *value) - 1.0;
        }
    }
}

vectorized! {
    /// Replaces each score by `exp(score - largest)`. Returns the largest and the new sum.
    pub(crate) fn exponentiate<FMA>(scores: &mut [f32]) -> (f32, f32) {
        let largest = greatest(scores);
        for score in scores.iter_mut() {
            *score = exp::<FMA>(*score - largest);
        }
        (largest, sum(scores))
    }
}

vectorized! {
    /// Replaces each score by `exp(score - log_sum)`: a softmax whose denominator is known.
    pub(crate) fn probabilities<FMA>(scores: &mut [f32], log_sum: f32) {
        for score in scores {
            *score = exp::<FMA>(*score - log_sum);
        }
    }
}

vectorized! {
    /// Turns the gradient of softmax `weights` into that of their scores. `mean` is their product.
    pub(crate) fn softmax_backward<FMA>(gradient: &mut [f32], weights: &[f32], mean: f32) {
        for (gradient, &weight) in gradient.iter_mut().zip(weights) {
            *gradient = weight * (*gradient - mean);
        }
    }
}

vectorized! {
    /// Gives `row` mean 0 and variance 1. Returns the factor that it was scaled by.
    pub(crate) fn standardize<FMA>(row: &mut [f32], epsilon: f32) -> f32 {
        let mean = sum(row) / row.len() as f32;
        row.iter_mut().for_each(|value| *value -= mean);
        let factor = (inner::<FMA>(row, row) / row.len() as f32 + epsilon).sqrt().recip();
        row.iter_mut().for_each(|value| *value *= factor);
        factor
    }
}

vectorized! {
    /// Turns the gradient of a `standardized` row into that of the row before.
    pub(crate) fn standardize_backward<FMA>(gradient: &mut [f32], standardized: &[f32], factor: f32) {
        let count = gradient.len() as f32;
        let (mean, along) = (sum(gradient) / count, inner::<FMA>(gradient, standardized) / count);
        for (gradient, &value) in gradient.iter_mut().zip(standardized) {
            *gradient = factor * fma::<FMA>(value, -along, *gradient - mean);
        }
    }
}

vectorized! {
    /// `row = row * scale + shift`.
    pub(crate) fn affine<FMA>(row: &mut [f32], scale: &[f32], shift: &[f32]) {
        for ((value, &scale), &shift) in row.iter_mut().zip(scale).zip(shift) {
            *value = fma::<FMA>(*value, scale, shift);
        }
    }
}

/// The sum of the rows of `values`.
pub(crate) fn column_sums(values: &[f32], columns: usize) -> Vec<f32> {
    let mut sums = vec![0.0; columns];
    values.chunks(columns).for_each(|row| add_scaled(&mut sums, 1.0, row));
    sums
}

vectorized! {
    /// `to += matrix * vector`.
    pub(crate) fn add_products<FMA>(to: &mut [f32], matrix: &[f32], vector: &[f32]) {
        for (to, row) in to.iter_mut().zip(matrix.chunks_exact(vector.len())) {
            *to += inner::<FMA>(row, vector);
        }
    }
}

/// The least and the greatest of `values`. It is vectorized as part of its caller.
#[inline(always)]
pub(super) fn extremes(values: &[f32]) -> (f32, f32) {
    (reduce(values, values, f32::INFINITY, |a, b, _| smaller(a, b), smaller), greatest(values))
}

#[inline(always)]
fn greatest(values: &[f32]) -> f32 {
    reduce(values, values, f32::NEG_INFINITY, |a, b, _| larger(a, b), larger)
}

// `f32::min` and `max` take more instructions, for the sake of NaNs.
#[inline(always)]
fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_rough_gelu_keeps_its_bound() {
        let inputs = Vec::from_iter((-2000..2000).map(|step| (step as f32 / 200.0).powi(3)));
        let (mut rough, mut exact) = (inputs.clone(), inputs);
        super::rough_gelu(&mut rough);
        super::gelu(&mut exact);
        for (rough, exact) in rough.into_iter().zip(exact) {
            assert!((rough - exact).abs() < 3e-4 + 1e-4 * exact.abs(), "{rough} against {exact}");
        }
    }
}
