use std::ops::Range;

use mrcsum_core::{Document, Length, Progress, Result, Selector, Summarizer, Summary};
use mrcsum_text::{SentenceVectors, Terms};
use ndarray::{Array1, Array2};

use crate::blocks;

/// The latent topics kept. With all of them, a sentence's score would be just its length.
const DIMENSIONS: usize = 2;
/// At 0, a few short sentences that repeat a word make a leading direction; at 0.5, the longest do.
const LENGTH_POWER: f32 = 0.15;
const MAX_ITERATIONS: usize = 60;
const TOLERANCE: f32 = 1e-5;

/// Latent semantic analysis (Steinberger and Ježek, 2004): a sentence scores the length of its
/// vector in the leading singular directions of the term-by-sentence matrix.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lsa;

impl Summarizer for Lsa {
    fn name(&self) -> &str {
        "lsa"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let vectors = SentenceVectors::new(&Terms::new(document));
        let scores = blocks::scores(document, progress, |block| {
            latent_lengths(gram(&vectors, block), DIMENSIONS)
        })?;
        Selector::new(document, &scores).select(self.name(), length)
    }
}

/// The products of the sentences' TF-IDF vectors, each as long as a power of its number of terms.
fn gram(vectors: &SentenceVectors, block: Range<usize>) -> Array2<f32> {
    let lengths: Array1<f32> =
        block.clone().map(|index| (vectors.row(index).len() as f32).powf(LENGTH_POWER)).collect();
    let mut gram = vectors.cosine_matrix(block);
    for (mut row, own) in gram.outer_iter_mut().zip(&lengths) {
        row.zip_mut_with(&lengths, |cell, other| *cell *= own * other);
    }
    gram
}

/// `sqrt(Σ σ² v²)`, where the `σ²` and `v` are the leading eigenpairs of the sentences' `gram` matrix.
///
/// A few pairs by power iteration cost less, to run and to compile, than a library's full SVD.
fn latent_lengths(mut gram: Array2<f32>, dimensions: usize) -> Array1<f32> {
    let size = gram.nrows();
    let mut squares = Array1::zeros(size);
    for _ in 0..dimensions.min(size) {
        // An uneven start, which no eigenvector of a symmetric document is orthogonal to.
        let mut vector: Array1<f32> =
            (1..=size).map(|place| (place as f32).sqrt().recip()).collect();
        let mut value = 0.0;
        for _ in 0..MAX_ITERATIONS {
            let mut next = blocks::times(&gram, &vector);
            value = next.iter().map(|entry| entry * entry).sum::<f32>().sqrt();
            next /= value.max(1e-12);
            let last = std::mem::replace(&mut vector, next);
            if last.iter().zip(&vector).all(|(was, is)| (was - is).abs() < TOLERANCE) {
                break;
            }
        }
        for ((mut row, square), entry) in gram.outer_iter_mut().zip(&mut squares).zip(&vector) {
            *square += value * entry * entry;
            row.scaled_add(-value * entry, &vector);
        }
    }
    squares.mapv(f32::sqrt)
}

#[cfg(test)]
mod tests {
    use super::latent_lengths;

    /// Two sentences at cosine 0.5 and a third apart: eigenvalues 1.5 on (1, 1, 0)/√2, then 1.
    #[test]
    fn lengths_are_as_worked_by_hand() {
        let gram = ndarray::array![[1.0, 0.5, 0.0], [0.5, 1.0, 0.0], [0.0, 0.0, 1.0]];
        for (dimensions, third) in [(1, 0.0), (2, 1.0)] {
            let expected = [0.75_f32.sqrt(), 0.75_f32.sqrt(), third];
            for (length, expected) in
                latent_lengths(gram.clone(), dimensions).into_iter().zip(expected)
            {
                assert!((length - expected).abs() < 1e-4, "{length} is not {expected}");
            }
        }
    }
}
