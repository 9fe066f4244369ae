use std::ops::Range;

use mrcsum_core::{Document, Event, Progress, Result};
use ndarray::{Array1, Array2};

/// The scores that `score` gives a block at a time. They must be comparable across blocks.
pub(crate) fn scores(
    document: &Document,
    progress: &dyn Progress,
    score: impl Fn(Range<usize>) -> Array1<f32>,
) -> Result<Vec<f32>> {
    let total = document.sentences().len();
    let mut scores = Vec::with_capacity(total);
    for block in document.blocks() {
        scores.extend(score(block));
        progress.report(Event::Work { stage: "scoring", done: scores.len(), total })?;
    }
    Ok(scores)
}

/// `matrix * vector`, for a symmetric matrix. Unlike `dot`, it sums in the order of the sentences.
pub(crate) fn times(matrix: &Array2<f32>, vector: &Array1<f32>) -> Array1<f32> {
    let mut product = Array1::zeros(vector.len());
    matrix.outer_iter().zip(vector).for_each(|(row, &scale)| product.scaled_add(scale, &row));
    product
}
