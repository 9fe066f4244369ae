//! The E-step: one document's topics, given the topics' words.

use mrcsum_text::Terms;
use ndarray::{Array1, Array2, ArrayView1, Axis};

use crate::Vocabulary;

const MAX_ITERATIONS: usize = 40;
/// Inference stops when a topic's share of the words moves less than this on average.
const TOLERANCE: f32 = 5e-3;
/// A topic that has no words, and a `gamma` below this, is weighted too little ever to get one.
const DEAD: f32 = 0.1;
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
    pub(super) weights: Array2<f32>,
}

/// What inference found in one document.
pub(super) struct Posterior {
    /// The Dirichlet parameters of its topic shares.
    pub(super) gamma: Vec<f32>,
    /// `exp(E[log share])`, padded like a row of the table.
    pub(super) theta: Array1<f32>,
}

impl Table {
    pub(super) fn zeros(words: usize, topics: usize) -> Self {
        Self { topics, weights: Array2::zeros((words, topics.next_multiple_of(LANES))) }
    }

    pub(super) fn words(&self) -> usize {
        self.weights.nrows()
    }

    /// The symmetric prior on both a document's topics and a topic's words.
    pub(super) fn prior(&self) -> f32 {
        1.0 / self.topics as f32
    }

    pub(super) fn infer(&self, bag: &[(usize, f32)]) -> Posterior {
        let length: f32 = bag.iter().map(|(_, count)| count).sum();
        let mut gamma = vec![self.prior() + length / self.topics as f32; self.topics];
        let padded = |theta: &dyn Fn(usize) -> f32| {
            Array1::from_shape_fn(self.weights.ncols(), |topic| {
                if topic < self.topics { theta(topic) } else { 0.0 }
            })
        };
        let mut live = Live {
            topics: (0..self.topics).collect(),
            rows: self.weights.select(Axis(0), &Vec::from_iter(bag.iter().map(|&(word, _)| word))),
            // A factor common to all of `theta` cancels, so its normalizer is left out.
            theta: padded(&|_| 1.0),
        };
        let mut scales = Vec::new();
        for _ in 0..MAX_ITERATIONS {
            // In two passes, so that no word waits for the division of the one before.
            let rows = live.rows.outer_iter().zip(bag);
            scales.clear();
            scales.extend(rows.map(|(row, (_, count))| count / likelihood(row, live.theta.view())));
            let mut pull = Array1::zeros(live.theta.len());
            live.rows
                .outer_iter()
                .zip(&scales)
                .for_each(|(row, &scale)| pull.scaled_add(scale, &row));
            let mut change = 0.0;
            for ((&topic, theta), pull) in live.topics.iter().zip(&mut live.theta).zip(&pull) {
                let next = self.prior() + *theta * pull;
                change += (next - gamma[topic]).abs();
                (gamma[topic], *theta) = (next, exp_digamma(next));
            }
            if change < TOLERANCE * self.topics as f32 {
                break;
            }
            live.retain(|topic| gamma[topic] > self.prior() + 1e-4 || gamma[topic] > DEAD);
        }
        Posterior { theta: padded(&|topic| exp_digamma(gamma[topic])), gamma }
    }
}

/// The part of the table that one document still needs. Most topics drop out in a few iterations.
struct Live {
    topics: Vec<usize>,
    /// The rows of the document's words, each as wide as `theta`.
    rows: Array2<f32>,
    theta: Array1<f32>,
}

impl Live {
    /// Drops the other topics, once that saves enough to pay for the copy.
    fn retain(&mut self, is_live: impl Fn(usize) -> bool) {
        let kept: Vec<usize> =
            (0..self.topics.len()).filter(|&at| is_live(self.topics[at])).collect();
        let (old, new) = (self.theta.len(), kept.len().next_multiple_of(LANES));
        if new == 0 || 3 * new > 2 * old {
            return;
        }
        let mut rows = Array2::zeros((self.rows.nrows(), new));
        let mut theta = Array1::zeros(new);
        for (to, &from) in kept.iter().enumerate() {
            rows.column_mut(to).assign(&self.rows.column(from));
            theta[to] = self.theta[from];
        }
        *self = Self { topics: kept.iter().map(|&at| self.topics[at]).collect(), rows, theta };
    }
}

/// The product of a word's row and a document's `theta`. It is never 0.
///
/// `dot` sums in another order, and a resumed run must fit the very topics that it began with.
#[inline]
pub(super) fn likelihood(row: ArrayView1<'_, f32>, theta: ArrayView1<'_, f32>) -> f32 {
    let [row, theta] =
        [row.to_slice(), theta.to_slice()].map(|all| all.expect("rows are contiguous"));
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
