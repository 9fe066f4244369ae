//! How much a sentence adds to what the chosen ones already say.
//!
//! The scores make a guess at the ideal summary: each word, and each pair of words, is expected in
//! it as often as the sentences that have it are likely. Its count there is taken to be Poisson.

use std::collections::HashMap;

/// Beyond this many sentences a summary has room for everything that is likely.
const MOST_SENTENCES: usize = 200;
/// The ideal summary's length, as a share of the one that is asked for.
const IDEAL: f64 = 0.7;
/// The words added to a sentence, and to the draft, so that a short one is not best for being short.
const PADDING: (f64, f64) = (30.0, 10.0);

pub(super) struct Coverage {
    /// Each sentence's words and pairs, as indices into `counts`, ascending.
    units: Vec<Vec<usize>>,
    counts: Vec<Count>,
    /// The matches that the draft expects for each of its words.
    usual: f64,
    /// The draft's best sentence. It stays, since it mostly names what the others speak of.
    best: usize,
}

/// How often the ideal summary has a unit, against how often the chosen sentences do.
#[derive(Clone, Copy)]
struct Count {
    expected: f64,
    chosen: f64,
    /// The chances that it has exactly as many, and that it has more.
    equal: f64,
    more: f64,
}

impl Count {
    fn new(expected: f64) -> Self {
        let equal = (-expected).exp();
        Self { expected, chosen: 0.0, equal, more: 1.0 - equal }
    }

    /// Chooses one more, and returns the chance that it is a match.
    fn add(&mut self) -> f64 {
        self.chosen += 1.0;
        self.equal *= self.expected / self.chosen;
        let rest = (self.more - self.equal).max(0.0);
        std::mem::replace(&mut self.more, rest)
    }
}

impl Coverage {
    /// For a summary as long as `draft`, which the `scores` alone chose.
    pub(super) fn new(words: &[Vec<usize>], scores: &[f32], draft: &[usize]) -> Option<Self> {
        let weighted =
            words.iter().zip(scores).map(|(own, &score)| own.len() as f64 * score as f64);
        let mass: f64 = weighted.sum();
        if words.len() != scores.len() || draft.len() > MOST_SENTENCES || mass <= 0.0 {
            return None;
        }
        let length = draft.iter().map(|&index| words[index].len()).sum::<usize>() as f64;
        let best = draft.iter().copied().rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]))?;
        let (mut ids, mut expected) = (HashMap::new(), Vec::new());
        let units = words.iter().zip(scores).map(|(own, &score)| {
            let pairs = own.array_windows().map(|&[first, second]| (first, Some(second)));
            let all = own.iter().map(|&word| (word, None)).chain(pairs).map(|unit| {
                let id = *ids.entry(unit).or_insert(expected.len());
                expected.resize(ids.len(), 0.0);
                expected[id] += IDEAL * length * f64::from(score) / mass;
                id
            });
            let mut all = Vec::from_iter(all);
            all.sort_unstable();
            all
        });
        let units: Vec<_> = units.collect();
        let counts = Vec::from_iter(expected.into_iter().map(Count::new));
        let mut drafted = counts.clone();
        let matches: f64 =
            draft.iter().flat_map(|&index| &units[index]).map(|&unit| drafted[unit].add()).sum();
        Some(Self { units, counts, usual: matches / (length + PADDING.1), best })
    }

    /// The matches that a sentence would add, by the word, weighted a little by its own `score`.
    /// It never grows as others are taken.
    pub(super) fn worth(&self, index: usize, score: f32) -> f32 {
        if index == self.best {
            return f32::INFINITY;
        }
        let added = |copies: &[usize]| {
            let mut count = self.counts[copies[0]];
            copies.iter().map(|_| count.add()).sum::<f64>()
        };
        let matches: f64 = self.units[index].chunk_by(|a, b| a == b).map(added).sum();
        let words = self.units[index].len().div_ceil(2) as f64;
        ((matches + self.usual * PADDING.0) / (words + PADDING.0)) as f32
            * score.max(0.0).powf(0.125)
    }

    pub(super) fn take(&mut self, index: usize) {
        self.units[index].iter().for_each(|&unit| _ = self.counts[unit].add());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_gives_the_tails_of_a_poisson() {
        let mut count = Count::new(2.0);
        // 1 − e⁻², less 2e⁻², less 2e⁻² again.
        for tail in [0.8647, 0.5940, 0.3233] {
            assert!((count.add() - tail).abs() < 1e-4);
        }
    }
}
