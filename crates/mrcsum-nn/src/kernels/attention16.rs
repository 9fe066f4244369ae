//! One head of attention over one short sequence in 16-bit integers, for inference.
//!
//! Queries, keys and values get 9 to 15 bits and the weights 12: as many as keep every sum within 32.

use super::attention::Head;
use super::integer_tile::{COLUMNS, ROWS, Words, multiply};
use super::matmul::Matrix;
use super::rows::larger;
use super::simd::{ROUND, dots, fma, lanes, vectorized};

/// The terms in a line. A word pairs each of the first 16 with the one 16 further on.
const TERMS: usize = 2 * COLUMNS;
/// With more keys, too few bits are left for the values.
const MOST_KEYS: usize = 1024;
/// The code of a row's largest weight. It leaves room below 2¹² for the error of the exponential.
const LARGEST_WEIGHT: f32 = 4000.0;

type Lanes = [f32; COLUMNS];

impl Head<'_> {
    /// Whether [`Head::forward_rounded`] can run, and is the faster.
    pub(crate) fn can_round(&self) -> bool {
        dots().has_shorts()
            && self.queries.columns.is_multiple_of(TERMS)
            && self.keys.rows <= MOST_KEYS
            && self.reach == usize::MAX
            && self.mask.is_none()
    }

    /// Writes a row of `out` for each query, to about three digits.
    pub(crate) fn forward_rounded(&self, out: &mut [f32]) {
        let (width, count) = (self.queries.columns, self.keys.rows);
        let (depth, padded) = (width / 2, count.next_multiple_of(TERMS));
        let largest = (i32::MAX as f32 / width as f32).sqrt().floor() - 1.0;

        let mut queries = vec![0; self.queries.rows.next_multiple_of(ROWS) * depth];
        let mut by_key = vec![0; count * depth];
        let scale = std::f32::consts::LOG2_E / (width as f32).sqrt()
            * round_rows(self.queries, largest, &mut queries)
            * round_rows(self.keys, largest, &mut by_key);
        // The padding repeats the first key, which cannot raise a row's largest score. Its values are 0.
        (count..padded).for_each(|_| by_key.extend_from_within(..depth));
        let mut keys = Vec::with_capacity(padded / COLUMNS * depth);
        for panel in by_key.chunks(COLUMNS * depth) {
            keys.extend((0..depth).map(|k| Words(lanes!(|key| panel[key * depth + k]))));
        }
        let mut values = vec![Words::default(); width / COLUMNS * padded / 2];
        let steps = round_columns(self.values, &mut values);

        let mut scores = vec![Words::default(); ROWS * padded / COLUMNS];
        let mut weights = vec![0; ROWS * padded / 2];
        let mut mixed = vec![Words::default(); ROWS * width / COLUMNS];
        for (queries, out) in queries.chunks(ROWS * depth).zip(out.chunks_mut(ROWS * width)) {
            multiply::<true>(queries, &keys, &mut scores);
            let sums = softmax(&scores, count, scale, &mut weights);
            multiply::<true>(&weights, &values, &mut mixed);
            unscale(&mixed, &steps, sums, out);
        }
    }
}

/// Words of the integers that are in the low bits of two lines of floats.
#[inline(always)]
fn paired(low: Lanes, high: Lanes) -> [i32; COLUMNS] {
    lanes!(|at| (low[at].to_bits() & 0xffff | high[at].to_bits() << 16) as i32)
}

#[inline(always)]
fn rounded<const FMA: bool>(values: &Lanes, inverses: &Lanes) -> Lanes {
    lanes!(|at| fma::<FMA>(values[at], inverses[at], ROUND))
}

/// For each panel of columns, their largest magnitudes.
#[inline(always)]
fn magnitudes(matrix: Matrix<'_>) -> Vec<Lanes> {
    let mut panels = Vec::new();
    for panel in 0..matrix.columns / COLUMNS {
        // Above 0, so that a step has an inverse.
        let mut most = [1e-12; COLUMNS];
        for row in matrix.each_row() {
            let values: &Lanes = &row.as_chunks().0[panel];
            most = lanes!(|at| larger(most[at], values[at].abs()));
        }
        panels.push(most);
    }
    panels
}

vectorized! {
    /// Rounds to codes of up to `largest`, row after row. Returns the step between them.
    fn round_rows<FMA>(matrix: Matrix<'_>, largest: f32, words: &mut [i32]) -> f32 {
        let step = magnitudes(matrix).into_iter().flatten().fold(0.0, larger) / largest;
        let inverses = [step.recip(); COLUMNS];
        for (row, words) in matrix.each_row().zip(words.chunks_mut(matrix.columns / 2)) {
            for ([low, high], words) in row.as_chunks().0.as_chunks().0.iter().zip(words.as_chunks_mut().0) {
                *words = paired(rounded::<FMA>(low, &inverses), rounded::<FMA>(high, &inverses));
            }
        }
        step
    }
}

vectorized! {
    /// Rounds and packs a right-hand matrix. Returns the step between each column's codes.
    fn round_columns<FMA>(matrix: Matrix<'_>, lines: &mut [Words]) -> Vec<Lanes> {
        let padded = matrix.rows.next_multiple_of(TERMS);
        let largest = (i32::MAX as usize / (padded << 12)) as f32;
        let mut steps = magnitudes(matrix);
        for (panel, (steps, lines)) in steps.iter_mut().zip(lines.chunks_mut(padded / 2)).enumerate() {
            *steps = lanes!(|at| steps[at] / largest);
            let inverses = lanes!(|at| steps[at].recip());
            let values = |row: usize| match row < matrix.rows {
                true => &matrix.row(row).as_chunks().0[panel],
                false => &[0.0; COLUMNS],
            };
            for (index, line) in lines.iter_mut().enumerate() {
                let row = index / COLUMNS * TERMS + index % COLUMNS;
                let (low, high) = (values(row), values(row + COLUMNS));
                line.0 = paired(rounded::<FMA>(low, &inverses), rounded::<FMA>(high, &inverses));
            }
        }
        steps
    }
}

vectorized! {
    /// The codes of `2^(scale * score)` for the first `count` of each row's scores. Returns their sums.
    fn softmax<FMA>(scores: &[Words], count: usize, scale: f32, weights: &mut [i32]) -> [f32; ROWS] {
        /// To 0.2%, with the largest at [`LARGEST_WEIGHT`].
        #[inline(always)]
        fn weight<const FMA: bool>(score: i32, scale: f32, most: f32) -> f32 {
            const BIASED: f32 = ROUND + 127.0;
            let power = larger((score as f32 - most) * scale, -30.0);
            let whole = power + BIASED;
            let rest = power - (whole - BIASED);
            let series = fma::<FMA>(rest, 0.238_429 * LARGEST_WEIGHT, 0.703_448 * LARGEST_WEIGHT);
            fma::<FMA>(rest, series, 1.000_443 * LARGEST_WEIGHT) * f32::from_bits(whole.to_bits() << 23)
        }
        // Each step takes all rows in turn, so that one row's reduction need not wait for its loop.
        let lines = scores.len() / ROWS;
        let (mut tops, mut sums) = ([[0.0; COLUMNS]; ROWS], [[0.0; COLUMNS]; ROWS]);
        for (scores, top) in scores.chunks(lines).zip(&mut tops) {
            let mut most = scores[0].0;
            for [low, high] in scores.as_chunks().0 {
                most = lanes!(|at| most[at].max(low.0[at].max(high.0[at])));
            }
            *top = lanes!(|at| most[at] as f32);
        }
        let tops = joined(tops, larger);
        let rows = scores.chunks(lines).zip(weights.as_chunks_mut().0.chunks_mut(lines / 2));
        for (((scores, weights), most), total) in rows.zip(tops).zip(&mut sums) {
            let mut sums = [0.0; COLUMNS];
            for ([low, high], words) in scores.as_chunks().0.iter().zip(weights) {
                let low: Lanes = lanes!(|at| weight::<FMA>(low.0[at], scale, most));
                let high: Lanes = lanes!(|at| weight::<FMA>(high.0[at], scale, most));
                sums = lanes!(|at| sums[at] + (low[at] + high[at]));
                *words = paired(lanes!(|at| low[at] + ROUND), lanes!(|at| high[at] + ROUND));
            }
            *total = sums;
        }
        let (mut totals, padding) = (joined(sums, |a, b| a + b), (lines * COLUMNS - count) as f32);
        for (row, total) in totals.iter_mut().enumerate() {
            *total -= padding * weight::<FMA>(scores[row * lines].0[0], scale, tops[row]);
        }
        totals
    }
}

/// Each row's lanes joined into one, by halves.
#[inline(always)]
fn joined(rows: [Lanes; ROWS], join: impl Fn(f32, f32) -> f32) -> [f32; ROWS] {
    let (mut fours, mut ones) = ([[0.0; 4]; ROWS], [0.0; ROWS]);
    for (row, four) in std::hint::black_box(&rows).iter().zip(&mut fours) {
        std::hint::black_box(());
        for at in 0..4 {
            four[at] = join(join(row[at], row[at + 4]), join(row[at + 8], row[at + 12]));
        }
    }
    for (four, one) in std::hint::black_box(&fours).iter().zip(&mut ones) {
        *one = join(join(four[0], four[2]), join(four[1], four[3]));
    }
    ones
}

vectorized! {
    fn unscale<FMA>(mixed: &[Words], steps: &[Lanes], sums: [f32; ROWS], out: &mut [f32]) {
        let rows = out.as_chunks_mut::<COLUMNS>().0.chunks_mut(steps.len()).zip(mixed.chunks(steps.len()));
        for ((out, mixed), sum) in rows.zip(sums) {
            let share = sum.recip();
            for ((out, mixed), steps) in out.iter_mut().zip(mixed).zip(steps) {
                *out = lanes!(|at| mixed.0[at] as f32 * steps[at] * share);
            }
        }
    }
}
