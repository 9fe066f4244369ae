//! The E-step: one document's topics, given the topics' words.

use mrcsum_text::Terms;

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
        let mut live = Live {
            topics: (0..self.topics).collect(),
            rows: bag.iter().map(|&(word, _)| self.row(word)).collect::<Vec<_>>().concat(),
            theta: vec![0.0; self.stride()],
        };
        // A factor common to all of `theta` cancels, so its normalizer is left out.
        live.theta[..self.topics].fill(1.0);
        let (mut pull, mut scales) = (Vec::new(), Vec::new());
        for _ in 0..MAX_ITERATIONS {
            let rows = || live.rows.chunks_exact(live.theta.len());
            // In two passes, so that no word waits for the division of the one before.
            scales.clear();
            scales.extend(
                rows().zip(bag).map(|(row, (_, count))| count / likelihood(row, &live.theta)),
            );
            pull.clear();
            pull.resize(live.theta.len(), 0.0);
            for (row, scale) in rows().zip(&scales) {
                pull.iter_mut().zip(row).for_each(|(pull, weight)| *pull += scale * weight);
            }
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
        let mut theta: Vec<f32> = gamma.iter().map(|&gamma| exp_digamma(gamma)).collect();
        theta.resize(self.stride(), 0.0);
        Posterior { gamma, theta }
    }
}

/// The part of the table that one document still needs. Most topics drop out in a few iterations.
struct Live {
    topics: Vec<usize>,
    /// The rows of the document's words, each as wide as `theta`.
    rows: Vec<f32>,
    theta: Vec<f32>,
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
        let narrow = |rows: &[f32]| {
            let mut narrow = vec![0.0; rows.len() / old * new];
            for (to, from) in narrow.chunks_exact_mut(new).zip(rows.chunks_exact(old)) {
                to.iter_mut().zip(&kept).for_each(|(to, &at)| *to = from[at]);
            }
            narrow
        };
        let topics = kept.iter().map(|&at| self.topics[at]).collect();
        *self = Self { topics, rows: narrow(&self.rows), theta: narrow(&self.theta) };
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
