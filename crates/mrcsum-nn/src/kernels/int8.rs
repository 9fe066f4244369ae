//! The matrix product in 8-bit integers.
//!
//! Each row of the input and each output's weights have a scale of their own, and integer sums are
//! exact, so a row's result depends on nothing but that row.

use rayon::prelude::*;

use super::integer_tile::{self, BYTE_OFFSET, COLUMNS, NARROW_SUM, PANELS, Product, Words};
use super::simd::{Dots, ROUND, dots, fma, lanes, vectorized};

/// The bytes in a word.
const QUAD: usize = 4;
/// The lines of weights that stay in the second-level cache while all rows pass by.
const CACHED_LINES: usize = 3072;
/// The lines of sums that stay in the first-level cache until they are scaled.
const CACHED_SUMS: usize = 192;
/// The least rows that pass through two layers together.
const CHAINED_ROWS: usize = 32;
/// The inputs that are rotated together.
const GROUP: usize = 2 * COLUMNS;
/// For each bit of a lane's number, -1 where it is set.
const SIGNS: [[f32; COLUMNS]; 4] = {
    let (mut signs, mut at) = ([[1.0; COLUMNS]; 4], 0);
    while at < 4 * COLUMNS {
        signs[at / COLUMNS][at % COLUMNS] -= 2.0 * (at >> (at / COLUMNS) & 1) as f32;
        at += 1;
    }
    signs
};

/// How a layer is rounded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rounding {
    /// As it is, to weights that every CPU takes, so that all give the same.
    Plain,
    /// After both sides are [rotated](rotate), to the finest weights that this CPU takes.
    Rotated,
}

/// A layer's weights and bias, quantized and packed.
pub(crate) struct Quantized {
    /// For each panel of 16 outputs, a line for every four inputs.
    lines: Vec<Words>,
    panels: Vec<Panel>,
    inputs: usize,
    outputs: usize,
    kernel: Product,
    pub(crate) rounding: Rounding,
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
    pub(crate) fn new(weights: &[&[f32]], bias: &[f32], inputs: usize, rounding: Rounding) -> Self {
        let (quads, count) = (inputs.div_ceil(QUAD), weights.len().div_ceil(COLUMNS));
        let mut lines = vec![Words::default(); count * quads];
        let mut panels: Vec<Panel> = (0..count).map(|_| Panel::default()).collect();
        let (mut codes, mut buffer) = (vec![[0; QUAD]; quads], vec![0.0; inputs]);
        let largest =
            if rounding == Rounding::Plain { Dots::Avx2 } else { dots() }.largest_weight();
        let is_narrow = rounding == Rounding::Rotated && integer_tile::prefers_narrow(quads);
        for (output, (weights, &bias)) in weights.iter().zip(bias).enumerate() {
            let (panel, column) = (&mut panels[output / COLUMNS], output % COLUMNS);
            let weights = rounding.prepare(weights, &mut buffer);
            let step = if is_narrow { narrow_step(weights) } else { step(weights, largest) };
            (panel.scales[column], panel.totals[column]) =
                quantize_weights(weights, step, codes.as_flattened_mut());
            panel.bias[column] = bias;
            for (line, quad) in lines[output / COLUMNS * quads..].iter_mut().zip(&codes) {
                line.0[column] = i32::from_ne_bytes(*quad);
            }
        }
        let kernel = integer_tile::for_bytes(quads, count, is_narrow);
        Self { lines, panels, inputs, outputs: weights.len(), kernel, rounding }
    }

    /// `x Wᵀ + b` on all threads. `finish` sees each part of it while that is in the cache.
    pub(crate) fn product(&self, x: &[f32], finish: impl Fn(&mut [f32]) + Sync) -> Vec<f32> {
        self.in_tasks(x, self.outputs, |x, out| {
            self.multiply(x, out, &finish, &mut Room::default())
        })
    }

    /// `next`'s product with this one's, a few rows at a time, which never leave the cache.
    pub(crate) fn chained(&self, x: &[f32], finish: fn(&mut [f32]), next: &Self) -> Vec<f32> {
        let rows = CHAINED_ROWS.next_multiple_of(self.kernel.1);
        self.in_tasks(x, next.outputs, |x, out| {
            let (mut between, mut room) = (vec![0.0; rows * self.outputs], Room::default());
            for (x, out) in x.chunks(rows * self.inputs).zip(out.chunks_mut(rows * next.outputs)) {
                let between = &mut between[..x.len() / self.inputs * self.outputs];
                self.multiply(x, between, &finish, &mut room);
                next.multiply(between, out, &|_| (), &mut room);
            }
        })
    }

    /// Rows of `width`, which `fill` makes from a share of those of `x`.
    fn in_tasks(
        &self,
        x: &[f32],
        width: usize,
        fill: impl Fn(&[f32], &mut [f32]) + Sync,
    ) -> Vec<f32> {
        let count = x.len() / self.inputs;
        let rows = super::rows_per_task(count, self.inputs * self.outputs / QUAD);
        let rows = rows.next_multiple_of(self.kernel.1);
        let mut out = vec![0.0; count * width];
        let tasks = out.par_chunks_mut(rows * width).zip(x.par_chunks(rows * self.inputs));
        tasks.for_each(|(out, x)| fill(x, out));
        out
    }

    fn multiply(&self, x: &[f32], out: &mut [f32], finish: &impl Fn(&mut [f32]), room: &mut Room) {
        let (quads, count) = (self.inputs.div_ceil(QUAD), x.len() / self.inputs);
        let (product, strip) = self.kernel;
        let size = count.next_multiple_of(strip) * quads;
        // AMX loads a row at half the speed unless it starts on a cache line.
        let codes = at_least(&mut room.codes, COLUMNS + size);
        let start = codes.as_ptr().align_offset(align_of::<Words>()) % COLUMNS;
        let (codes, buffer) = (&mut codes[start..][..size], at_least(&mut room.row, self.inputs));
        let quantize = |(row, codes)| {
            quantize_row(self.rounding.prepare(row, buffer), bytemuck::cast_slice_mut(codes))
        };
        let ranges =
            Vec::from_iter(x.chunks(self.inputs).zip(codes.chunks_mut(quads)).map(quantize));

        let group = (CACHED_LINES / quads).clamp(1, CACHED_SUMS / strip).next_multiple_of(PANELS);
        let groups = self.lines.chunks(group * quads).zip(self.panels.chunks(group));
        for (index, (lines, panels)) in groups.enumerate() {
            let (first, sums) =
                (index * group * COLUMNS, at_least(&mut room.sums, strip * panels.len()));
            let columns = first..self.outputs.min(first + group * COLUMNS);
            let strips = codes.chunks(strip * quads).zip(out.chunks_mut(strip * self.outputs));
            for ((codes, out), ranges) in strips.zip(ranges.chunks(strip)) {
                product(codes, lines, sums);
                let rows = sums.chunks(panels.len()).zip(out.chunks_mut(self.outputs));
                for ((sums, out), &range) in rows.zip(ranges) {
                    scale_sums(sums, panels, range, &mut out[columns.clone()]);
                    finish(&mut out[columns.clone()]);
                }
            }
        }
    }
}

/// A task's buffers. Stale codes reach only the sums of padding rows, or meet weights of 0.
#[derive(Default)]
struct Room {
    row: Vec<f32>,
    codes: Vec<i32>,
    sums: Vec<Words>,
}

fn at_least<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) -> &mut [T] {
    buffer.resize(length.max(buffer.len()), T::default());
    &mut buffer[..length]
}

impl Rounding {
    fn prepare<'a>(self, row: &'a [f32], buffer: &'a mut [f32]) -> &'a [f32] {
        if self == Self::Plain {
            return row;
        }
        rotate(row, buffer);
        buffer
    }
}

vectorized! {
    /// A Walsh-Hadamard transform of each whole [`GROUP`], which keeps dot products as they are.
    ///
    /// Large encoders have a few channels many times the size of the rest, which would leave those
    /// only a few codes. This spreads them out (Ashkboos et al., 2024).
    fn rotate<FMA>(row: &[f32], rotated: &mut [f32]) {
        type Half = [f32; COLUMNS];
        #[inline(always)]
        fn butterflies<const FMA: bool, const BIT: usize>(x: Half, signs: &[Half; 4]) -> Half {
            let partners: Half = lanes!(|at| x[at ^ 1 << BIT]);
            lanes!(|at| fma::<FMA>(x[at], signs[BIT][at], partners[at]))
        }
        // As constants, they would split each vector into the lanes that add and those that subtract.
        let signs = std::hint::black_box(SIGNS);
        let scale = (GROUP as f32).sqrt().recip();
        let ((groups, rest), (places, tail)) = (row.as_chunks::<GROUP>(), rotated.as_chunks_mut::<GROUP>());
        for (group, place) in groups.iter().zip(places) {
            for (sign, half) in [1.0, -1.0].into_iter().zip(place.as_chunks_mut().0) {
                let x = lanes!(|at| fma::<FMA>(group[at + COLUMNS], sign, group[at]) * scale);
                let x = butterflies::<FMA, 2>(butterflies::<FMA, 3>(x, &signs), &signs);
                *half = butterflies::<FMA, 0>(butterflies::<FMA, 1>(x, &signs), &signs);
            }
        }
        tail.copy_from_slice(rest);
    }
}

vectorized! {
    /// The step between codes of up to `largest`.
    fn step<FMA>(weights: &[f32], largest: f32) -> f32 {
        let (low, high) = super::rows::extremes(weights);
        high.max(-low) / largest
    }
}

/// The step that makes the codes [narrow](integer_tile::prefers_narrow). Rounding can add 2 to a sum.
fn narrow_step(weights: &[f32]) -> f32 {
    let sums = weights.chunks(2 * QUAD).flat_map(|words| {
        [[0, 1, 4, 5], [2, 3, 6, 7]].map(|four| {
            let four = four.map(|at| words.get(at).copied().unwrap_or(0.0));
            (four.iter().map(|weight| weight.abs()).sum::<f32>() + four.iter().sum::<f32>().abs())
                / 2.0
        })
    });
    sums.fold(0.0, super::rows::larger) / (NARROW_SUM - 2.0)
}

vectorized! {
    /// Returns the step between codes, and their sum.
    fn quantize_weights<FMA>(weights: &[f32], step: f32, codes: &mut [u8]) -> (f32, f32) {
        let step = step.max(f32::MIN_POSITIVE);
        let inverse = step.recip();
        for (code, &weight) in codes.iter_mut().zip(weights) {
            *code = fma::<FMA>(weight, inverse, ROUND).to_bits() as u8;
        }
        (step, codes.iter().map(|&code| i32::from(code as i8)).sum::<i32>() as f32)
    }
}

vectorized! {
    /// Returns the value of code 0 and the step between codes.
    fn quantize_row<FMA>(row: &[f32], codes: &mut [u8]) -> (f32, f32) {
        let (low, high) = super::rows::extremes(row);
        let step = ((high - low) / 255.0).max(f32::MIN_POSITIVE);
        let inverse = step.recip();
        for (code, &value) in codes.iter_mut().zip(row) {
            *code = fma::<FMA>(value - low, inverse, ROUND).to_bits() as u8 ^ BYTE_OFFSET;
        }
        (low, step)
    }
}

vectorized! {
    fn scale_sums<FMA>(sums: &[Words], panels: &[Panel], range: (f32, f32), out: &mut [f32]) {
        #[inline(always)]
        fn values<const FMA: bool>(sums: &Words, panel: &Panel, (low, step): (f32, f32)) -> [f32; COLUMNS] {
            lanes!(|at| {
                let sum = sums.0[at] + i32::from(BYTE_OFFSET) * panel.totals[at] as i32;
                let sum = fma::<FMA>(sum as f32, step, low * panel.totals[at]);
                fma::<FMA>(sum, panel.scales[at], panel.bias[at])
            })
        }
        let (whole, rest) = out.as_chunks_mut();
        for ((out, sums), panel) in whole.iter_mut().zip(sums).zip(panels) {
            *out = values::<FMA>(sums, panel, range);
        }
        if let Some((sums, panel)) = sums.get(whole.len()).zip(panels.last()) {
            rest.copy_from_slice(&values::<FMA>(sums, panel, range)[..rest.len()]);
        }
    }
}
