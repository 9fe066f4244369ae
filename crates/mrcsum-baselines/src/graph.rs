//! Summarizers that rank sentences by a random walk over their similarities.

use std::ops::Range;

use mrcsum_core::{Document, Length, Progress, Result, Selector, Summarizer, Summary};
use mrcsum_text::{SentenceVectors, Terms};
use ndarray::{Array1, Array2};

use crate::blocks;

const DAMPING: f32 = 0.85;
const REDUNDANCY: f32 = 0.7;
const MAX_ITERATIONS: usize = 100;
const TOLERANCE: f32 = 1e-5;

/// Continuous LexRank (Erkan and Radev, 2004): sentences are linked by their TF-IDF cosine.
///
/// Central sentences resemble each other, so one that repeats a chosen one is marked down.
#[derive(Clone, Copy, Debug, Default)]
pub struct LexRank;

impl Summarizer for LexRank {
    fn name(&self) -> &str {
        "lexrank"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let vectors = SentenceVectors::new(&Terms::new(document));
        let scores =
            blocks::scores(document, progress, |block| page_rank(vectors.cosine_matrix(block)))?;
        Selector::new(document, &scores)
            .with_redundancy(REDUNDANCY, &|a, b| vectors.cosine(a, b))
            .select(self.name(), length)
    }
}

/// TextRank (Mihalcea and Tarau, 2004): sentences are linked by the words that they share, over
/// the logarithms of their lengths.
#[derive(Clone, Copy, Debug, Default)]
pub struct TextRank;

impl Summarizer for TextRank {
    fn name(&self) -> &str {
        "textrank"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let terms = Terms::new(document);
        let scores =
            blocks::scores(document, progress, |block| page_rank(overlaps(&terms, block)))?;
        Selector::new(document, &scores).select(self.name(), length)
    }
}

fn overlaps(terms: &Terms, block: Range<usize>) -> Array2<f32> {
    let size = block.len();
    let mut matrix = Array2::zeros((size, size));
    // Each term's latest entry in `holders`: a sentence that has it, and the entry before that.
    let mut latest: Vec<Option<usize>> = vec![None; terms.terms().len()];
    let mut holders: Vec<(usize, Option<usize>)> = Vec::new();
    let mut logs = Vec::with_capacity(size);
    for (i, content) in block.map(|sentence| terms.content(sentence)).enumerate() {
        logs.push((content.len().max(2) as f32).ln());
        for term in content {
            let earlier = std::iter::successors(latest[term], |&entry| holders[entry].1);
            earlier.for_each(|entry| matrix[[i, holders[entry].0]] += 1.0);
            holders.push((i, latest[term].replace(holders.len())));
        }
        for j in 0..i {
            matrix[[i, j]] /= logs[i] + logs[j];
            matrix[[j, i]] = matrix[[i, j]];
        }
    }
    matrix
}

/// The walk's stationary weights on a symmetric matrix, scaled so that a typical sentence has 1.
fn page_rank(mut links: Array2<f32>) -> Array1<f32> {
    links.diag_mut().fill(0.0);
    let mut ranks = Array1::ones(links.nrows());
    let degrees = blocks::times(&links, &ranks).mapv(|degree| degree.max(1e-9));
    for _ in 0..MAX_ITERATIONS {
        let shares = &ranks / &degrees;
        let mut change = 0.0_f32;
        for (rank, received) in ranks.iter_mut().zip(blocks::times(&links, &shares)) {
            let next = 1.0 - DAMPING + DAMPING * received;
            change = change.max((next - *rank).abs());
            *rank = next;
        }
        if change < TOLERANCE {
            break;
        }
    }
    ranks
}

#[cfg(test)]
mod tests {
    use super::page_rank;

    /// In a star of two leaves, hub = 0.15 + 0.85 * 2 * leaf and leaf = 0.15 + 0.85 * hub / 2.
    #[test]
    fn ranks_a_star_as_worked_by_hand() {
        let ranks = page_rank(ndarray::array![[1.0, 1.0, 0.0], [1.0, 1.0, 1.0], [0.0, 1.0, 1.0]]);
        let hub = 0.405 / 0.2775;
        for (rank, expected) in ranks.into_iter().zip([(3.0 - hub) / 2.0, hub, (3.0 - hub) / 2.0]) {
            assert!((rank - expected).abs() < 1e-4, "{rank} is not {expected}");
        }
    }
}
