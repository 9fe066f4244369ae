use std::cmp::Ordering;
use std::ops::Range;

use ndarray::{Array2, ArrayView1};
use rustc_hash::FxHashMap;

use crate::Terms;

/// Each sentence's content words as a sparse TF-IDF vector of length one.
///
/// A term's IDF is taken over the sentences of the same document, so no corpus is needed.
///
/// Its methods panic on the index of a sentence that the document lacks, as a slice does.
pub struct SentenceVectors {
    /// Terms and weights, ascending by term within each sentence.
    rows: Vec<Vec<(usize, f32)>>,
    sentence_counts: Vec<u32>,
}

mrcsum_core::opaque_debug!(SentenceVectors);

impl SentenceVectors {
    /// The vectors of all sentences.
    pub fn new(terms: &Terms) -> Self {
        let mut sentence_counts = vec![0; terms.terms().len()];
        let mut content = Vec::new();
        let mut rows: Vec<Vec<(usize, f32)>> = (terms.sentences())
            .map(|words| {
                content.clear();
                content.extend(words.iter().map(|word| word.term()));
                content.retain(|&term| !terms.terms()[term].is_stop());
                content.sort_unstable();
                (content.chunk_by(|a, b| a == b))
                    .inspect(|run| sentence_counts[run[0]] += 1)
                    .map(|run| (run[0], run.len() as f32))
                    .collect()
            })
            .collect();

        let total = rows.len() as f32;
        let idf = |count: &u32| ((1.0 + total) / (1.0 + *count as f32)).ln() + 1.0;
        let idf: Vec<f32> = sentence_counts.iter().map(idf).collect();
        for row in &mut rows {
            row.iter_mut().for_each(|(term, weight)| *weight *= idf[*term]);
            let norm = row.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            row.iter_mut().for_each(|(_, weight)| *weight /= norm);
        }
        Self { rows, sentence_counts }
    }

    /// The terms and weights of one sentence, ascending by term.
    pub fn row(&self, sentence: usize) -> &[(usize, f32)] {
        &self.rows[sentence]
    }

    /// The cosine between two sentences, from 0 to 1.
    pub fn cosine(&self, a: usize, b: usize) -> f32 {
        let (mut a, mut b) = (self.row(a), self.row(b));
        let mut sum = 0.0;
        while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
            match x.0.cmp(&y.0) {
                Ordering::Less => a = a_rest,
                Ordering::Greater => b = b_rest,
                Ordering::Equal => (sum, a, b) = (sum + x.1 * y.1, a_rest, b_rest),
            }
        }
        sum.min(1.0)
    }

    /// Each sentence's summed cosine to the others of `block`, as a share of the largest such sum.
    pub fn centrality(&self, block: Range<usize>) -> Vec<f32> {
        let others = |(own, row): (usize, ArrayView1<'_, f32>)| {
            (row.iter().sum::<f32>() - row[own]).max(0.0)
        };
        let sums: Vec<f32> =
            self.cosine_matrix(block).outer_iter().enumerate().map(others).collect();
        let largest = sums.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        sums.into_iter().map(|sum| sum / largest).collect()
    }

    /// [`SentenceVectors::cosine_matrix`], row by row.
    pub fn cosines(&self, block: Range<usize>) -> Vec<f32> {
        self.cosine_matrix(block).into_raw_vec_and_offset().0
    }

    /// The cosines between all sentences of `block`.
    pub fn cosine_matrix(&self, block: Range<usize>) -> Array2<f32> {
        let mut matrix = Array2::zeros((block.len(), block.len()));
        let mut earlier: FxHashMap<usize, Vec<(usize, f32)>> = FxHashMap::default();
        for (i, row) in self.rows[block].iter().enumerate() {
            for &(term, weight) in row.iter().filter(|(term, _)| self.sentence_counts[*term] > 1) {
                let postings = earlier.entry(term).or_default();
                for &(j, other) in postings.iter() {
                    matrix[[i, j]] += weight * other;
                }
                postings.push((i, weight));
            }
            for j in 0..i {
                matrix[[j, i]] = matrix[[i, j]];
            }
            matrix[[i, i]] = if row.is_empty() { 0.0 } else { 1.0 };
        }
        matrix
    }
}
