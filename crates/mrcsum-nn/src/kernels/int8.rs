//! The matrix product in 8-bit integers.
//!
//! Each row of the input and each output's weights have a scale of their own, and integer sums are
//! exact, so a row's result depends on nothing but that row. Weights get 7 bits: AVX2 adds pairs of
//! products in 16 bits, which 255 x 63 x 2 just fits.

#![allow(unsafe_code)]

use rayon::prelude::*;

use super::simd::{fma, vectorized};

const ROWS: usize = 4;
const COLUMNS: usize = 16;
/// The terms that one instruction sums.
const QUAD: usize = 4;
const LARGEST_WEIGHT: f32 = 63.0;
/// The lines of weights that stay in the second-level cache while all rows pass by.
const CACHED_LINES: usize = 3072;
/// Adding this to a float leaves the nearest integer in its low bits.
const ROUND: f32 = 12_582_912.0;

/// Four consecutive weights of each of 16 outputs.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Line([[i8; QUAD]; COLUMNS]);

type Sums = [[i32; COLUMNS]; ROWS];

/// A layer's weights and bias, quantized and packed.
pub(crate) struct Quantized {
    /// For each panel of 16 outputs, a line for every four inputs.
    lines: Vec<Line>,
    panels: Vec<Panel>,
    inputs: usize,
    outputs: usize,
}

/// What turns a panel's integer sums into its outputs.
#[derive(Default)]
struct Panel {
    scales: [f32; COLUMNS],
    /// The sum of each output's weights, which the input's offset is multiplied by.
    totals: [f32; COLUMNS],
    bias: [f32; COLUMNS],
}

impl Quantized {
    /// From the weights of each output.
    pub(crate) fn new(weights: &[&[f32]], bias: &[f32], inputs: usize) -> Self {
        let (quads, count) = (inputs.div_ceil(QUAD), weights.len().div_ceil(COLUMNS));
        let mut lines = vec![Line([[0; QUAD]; COLUMNS]); count * quads];
        let mut panels: Vec<Panel> = (0..count).map(|_| Panel::default()).collect();
        let mut codes = vec![[0; QUAD]; quads];
        for (output, (weights, &bias)) in weights.iter().zip(bias).enumerate() {
            let (panel, column) = (&mut panels[output / COLUMNS], output % COLUMNS);
            panel.scales[column] = quantize_weights(weights, codes.as_flattened_mut());
            panel.totals[column] =
                codes.as_flattened().iter().map(|&code| i32::from(code)).sum::<i32>() as f32;
            panel.bias[column] = bias;
            for (line, quad) in lines[output / COLUMNS * quads..].iter_mut().zip(&codes) {
                line.0[column] = *quad;
            }
        }
        Self { lines, panels, inputs, outputs: weights.len() }
    }

    /// `x Wᵀ + b` on all threads. `finish` sees each thread's rows while they are in its cache.
    pub(crate) fn product(&self, x: &[f32], finish: impl Fn(&mut [f32]) + Sync) -> Vec<f32> {
        let count = x.len() / self.inputs;
        let rows = super::rows_per_task(count, self.inputs * self.outputs).next_multiple_of(ROWS);
        let mut out = vec![0.0; count * self.outputs];
        out.par_chunks_mut(rows * self.outputs).zip(x.par_chunks(rows * self.inputs)).for_each(
            |(out, x)| {
                self.multiply(x, out);
                finish(out);
            },
        );
        out
    }

    fn multiply(&self, x: &[f32], out: &mut [f32]) {
        let quads = self.inputs.div_ceil(QUAD);
        let mut codes = vec![[0; QUAD]; (x.len() / self.inputs).next_multiple_of(ROWS) * quads];
        let rows = x.chunks(self.inputs).zip(codes.chunks_mut(quads));
        let ranges: Vec<(f32, f32)> =
            rows.map(|(row, codes)| quantize_row(row, codes.as_flattened_mut())).collect();
        let group = (CACHED_LINES / quads).max(1);
        for (index, (lines, panels)) in
            self.lines.chunks(group * quads).zip(self.panels.chunks(group)).enumerate()
        {
            let strips = codes
                .chunks(ROWS * quads)
                .zip(ranges.chunks(ROWS))
                .zip(out.chunks_mut(ROWS * self.outputs));
            for ((codes, ranges), out) in strips {
                for (offset, (lines, panel)) in lines.chunks(quads).zip(panels).enumerate() {
                    let first = (index * group + offset) * COLUMNS;
                    scale_sums(
                        &sums(codes, lines),
                        panel,
                        ranges,
                        &mut out[first..],
                        self.outputs,
                        COLUMNS.min(self.outputs - first),
                    );
                }
            }
        }
    }
}

vectorized! {
    /// Returns the step between codes.
    fn quantize_weights<FMA>(weights: &[f32], codes: &mut [i8]) -> f32 {
        let (low, high) = super::rows::extremes(weights);
        let step = (high.max(-low) / LARGEST_WEIGHT).max(f32::MIN_POSITIVE);
        let inverse = step.recip();
        for (code, &weight) in codes.iter_mut().zip(weights) {
            *code = fma::<FMA>(weight, inverse, ROUND).to_bits() as i8;
        }
        step
    }
}

vectorized! {
    /// Returns the value of code 0 and the step between codes.
    fn quantize_row<FMA>(row: &[f32], codes: &mut [u8]) -> (f32, f32) {
        let (low, high) = super::rows::extremes(row);
        let step = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
        let inverse = step.recip();
        for (code, &value) in codes.iter_mut().zip(row) {
            *code = fma::<FMA>(value - low, inverse, ROUND).to_bits() as u8;
        }
        (low, step)
    }
}

vectorized! {
    fn scale_sums<FMA>(sums: &Sums, panel: &Panel, ranges: &[(f32, f32)], out: &mut [f32], stride: usize, width: usize) {
        for (row, (sums, &(low, step))) in sums.iter().zip(ranges).enumerate() {
            let mut values = [0.0; COLUMNS];
            for column in 0..COLUMNS {
                let sum = fma::<FMA>(sums[column] as f32, step, low * panel.totals[column]);
                values[column] = fma::<FMA>(sum, panel.scales[column], panel.bias[column]);
            }
            match width {
                COLUMNS => out[row * stride..][..COLUMNS].copy_from_slice(&values),
                _ => out[row * stride..][..width].copy_from_slice(&values[..width]),
            }
        }
    }
}

/// The products of [`ROWS`] rows of `codes` with one panel.
fn sums(codes: &[[u8; QUAD]], lines: &[Line]) -> Sums {
    assert_eq!(codes.len(), ROWS * lines.len());
    #[cfg(target_arch = "x86_64")]
    if super::simd::has_avx2() {
        // SAFETY: the CPU has AVX2, and `codes` has a quad of each row for each line.
        return unsafe { sums_avx2(codes, lines) };
    }
    let mut sums = [[0; COLUMNS]; ROWS];
    for (sums, codes) in sums.iter_mut().zip(codes.chunks(lines.len())) {
        for (codes, line) in codes.iter().zip(lines) {
            for (sum, weights) in sums.iter_mut().zip(&line.0) {
                *sum += (0..QUAD).map(|k| i32::from(codes[k]) * i32::from(weights[k])).sum::<i32>();
            }
        }
    }
    sums
}

/// # Safety
///
/// The CPU must have AVX2, and `codes` must be [`ROWS`] times as long as `lines`.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
unsafe fn sums_avx2(codes: &[[u8; QUAD]], lines: &[Line]) -> Sums {
    use std::arch::x86_64::*;

    let ones = _mm256_set1_epi16(1);
    let mut sums = [[_mm256_setzero_si256(); 2]; ROWS];
    // SAFETY: the caller vouches for the length of `codes`, a `Line` is two aligned vectors, and
    // the sums have the same size in both types.
    unsafe {
        for (k, line) in lines.iter().enumerate() {
            let halves = line.0.as_ptr().cast::<__m256i>();
            let halves = [_mm256_load_si256(halves), _mm256_load_si256(halves.add(1))];
            for (row, sums) in sums.iter_mut().enumerate() {
                let quad = _mm256_set1_epi32(i32::from_ne_bytes(
                    *codes.get_unchecked(row * lines.len() + k),
                ));
                for (sum, half) in sums.iter_mut().zip(halves) {
                    *sum = _mm256_add_epi32(
                        *sum,
                        _mm256_madd_epi16(_mm256_maddubs_epi16(quad, half), ones),
                    );
                }
            }
        }
        std::mem::transmute::<[[__m256i; 2]; ROWS], Sums>(sums)
    }
}
