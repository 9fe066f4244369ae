//! How much a sentence resembles the others.

use std::ops::Range;

use super::{relative_to_best, share};
use crate::SentenceVectors;

pub(super) const COUNT: usize = 12;

pub(super) fn of_block(vectors: &SentenceVectors, block: Range<usize>) -> Vec<[f32; COUNT]> {
    let size = block.len();
    let sum = |values: &[f32]| values.iter().sum::<f32>();
    let mean = |values: &[f32]| share(sum(values), values.len() as f32);
    let max = |values: &[f32]| values.iter().copied().fold(0.0, f32::max);
    let mut rows: Vec<_> = (vectors.cosine_matrix(block).outer_iter().enumerate())
        .map(|(index, row)| {
            let row = row.to_slice().expect("a row is contiguous");
            let (earlier, later) = (&row[..index], &row[index + 1..]);
            [
                share(sum(earlier) + sum(later), (size - 1) as f32),
                mean(later),
                mean(earlier),
                max(earlier),
                max(later),
                earlier.first().copied().unwrap_or(0.0),
                mean(&earlier[..index.min(3)]),
                earlier.last().copied().unwrap_or(0.0),
                later.first().copied().unwrap_or(0.0),
                mean(&later[..later.len().min(5)]),
                0.0,
                0.0,
            ]
        })
        .collect();
    relative_to_best(&mut rows, 0, 10);
    relative_to_best(&mut rows, 1, 11);
    rows
}
