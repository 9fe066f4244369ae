use std::ops::Range;

use mrcsum_core::{Document, Event, Progress, Result};

/// The scores that `score` gives a block at a time. They must be comparable across blocks.
pub(crate) fn scores(
    document: &Document,
    progress: &dyn Progress,
    score: impl Fn(Range<usize>) -> Vec<f32>,
) -> Result<Vec<f32>> {
    let total = document.sentences().len();
    let mut scores = Vec::with_capacity(total);
    for block in document.blocks() {
        scores.extend(score(block));
        progress.report(Event::Work { stage: "scoring", done: scores.len(), total })?;
    }
    Ok(scores)
}

/// `matrix * vector`, for a symmetric matrix given row by row.
pub(crate) fn times(matrix: &[f32], vector: &[f32]) -> Vec<f32> {
    let mut product = vec![0.0; vector.len()];
    for (row, scale) in matrix.chunks(vector.len()).zip(vector) {
        product.iter_mut().zip(row).for_each(|(sum, value)| *sum += scale * value);
    }
    product
}
