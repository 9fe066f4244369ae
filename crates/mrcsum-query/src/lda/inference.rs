//! The E-step: one document's topics, given the topics' words.

use mrcsum_text::Terms;

use crate::Vocabulary;

const MAX_ITERATIONS: usize = 40;
/// Inference stops when a topic's share of the words moves less than this on average.
const TOLERANCE: f32 = 5e-3;
/// Rows are padded to a multiple of this, so that their sums vectorize.
const LANES: usize = 8;

/// A document's words as rows of the topic table, with their counts.
pub(super) type Bag = Vec<(usize, f32)>;

pub(super) fn bag(vocabulary: &Vocabulary, terms: &Terms, words: usize) -> Bag {
    let known = vocabulary.ids(terms).zip(terms.terms());
    known
        .filter_map(|(id, term)| Some((id.filter(|&id| id < words)?, term.count() as f32)))
        .collect()
}

/// `exp(E[log p(word | topic)])`, a row for each word.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Table {
    pub(super) topics: usize,
    pub(super) weights: Vec<f32>,
}

/// What inference found in one document.
pub(super) struct Posterior {
    /// The Dirichlet parameters of its topic shares.
    pub(super) gamma: Vec<f32>,
    /// `exp(E[log share])`, padded like a row of the table.
    pub(super) theta: Vec<f32>,
}

impl Table {
    pub(super) fn zeros(words: usize, topics: usize) -> Self {
        Self { topics, weights: vec![0.0; words * topics.next_multiple_of(LANES)] }
    }

    pub(super) fn stride(&self) -> usize {
        self.topics.next_multiple_of(LANES)
    }

    pub(super) fn words(&self) -> usize {
        self.weights.len() / self.stride()
    }

    pub(super) fn row(&self, word: usize) -> &[f32] {
        &self.weights[word * self.stride()..][..self.stride()]
    }

    /// The symmetric prior on both a document's topics and a topic's words.
    pub(super) fn prior(&self) -> f32 {
        1.0 / self.topics as f32
    }

    pub(super) fn infer(&self, bag: &[(usize, f32)]) -> Posterior {
        let length: f32 = bag.iter().map(|(_, count)| count).sum();
        let mut gamma = vec![self.prior() + length / self.topics as f32; self.topics];
        let (mut theta, mut pull) = (vec![0.0; self.stride()], vec![0.0; self.stride()]);
        // A factor common to all of `theta` cancels, so its normalizer is left out.
        theta[..self.topics].fill(1.0);
        for _ in 0..MAX_ITERATIONS {
            pull.fill(0.0);
            for &(word, count) in bag {
                let row = self.row(word);
                let scale = count / likelihood(row, &theta);
                pull.iter_mut().zip(row).for_each(|(pull, weight)| *pull += scale * weight);
            }
            let mut change = 0.0;
            for ((gamma, theta), pull) in gamma.iter_mut().zip(&mut theta).zip(&pull) {
                let next = self.prior() + *theta * pull;
                change += (next - *gamma).abs();
                (*gamma, *theta) = (next, exp_digamma(next));
            }
            if change < TOLERANCE * self.topics as f32 {
                break;
            }
        }
        Posterior { gamma, theta }
    }
}

/// The product of a word's row and a document's `theta`. It is never 0.
pub(super) fn likelihood(row: &[f32], theta: &[f32]) -> f32 {
    let mut lanes = [0.0; LANES];
    for (row, theta) in row.as_chunks::<LANES>().0.iter().zip(theta.as_chunks::<LANES>().0) {
        (0..LANES).for_each(|lane| lanes[lane] += row[lane] * theta[lane]);
    }
    lanes.iter().sum::<f32>() + 1e-30
}

/// `exp(ψ(x))`, with a floor that keeps slow subnormal numbers out of products.
pub(super) fn exp_digamma(x: f32) -> f32 {
    // ψ(x) = ψ(x + 4) - Σ 1/(x + i), and for y = z - 1/2, exp ψ(z) = y + 1/(24 y) + O(1/y³).
    let steps = 1.0 / x + 1.0 / (x + 1.0) + 1.0 / (x + 2.0) + 1.0 / (x + 3.0);
    let y = x + 3.5;
    (y + 1.0 / (24.0 * y)) * (-steps.min(20.0)).exp()
}

#[cfg(test)]
mod tests {
    use super::exp_digamma;

    #[test]
    fn digamma_has_its_known_values() {
        const EULER: f32 = 0.577_215_7;
        let known = [(1.0, -EULER), (0.5, -EULER - 4f32.ln()), (3.0, 1.5 - EULER)];
        for (x, digamma) in known {
            assert!((exp_digamma(x).ln() - digamma).abs() < 1e-4, "at {x}");
        }
    }
}
