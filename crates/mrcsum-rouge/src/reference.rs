use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Score;
use crate::lcs::Pattern;

/// A reference's [numbered tokens](crate::Rouge::number_tokens), indexed to score many candidates.
pub struct Reference<'a> {
    length: usize,
    pattern: Pattern<'a>,
    words: Ngrams<'a>,
    pairs: Ngrams<'a>,
}

impl std::fmt::Debug for Reference<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Reference").finish_non_exhaustive()
    }
}

impl<'a> Reference<'a> {
    /// Indexes `tokens`.
    pub fn new(tokens: &'a [u32]) -> Self {
        Self {
            length: tokens.len(),
            pattern: Pattern::new(tokens),
            words: Ngrams::new(1, tokens),
            pairs: Ngrams::new(2, tokens),
        }
    }

    /// ROUGE-1 of `candidate`.
    pub fn rouge_1(&self, candidate: &[u32]) -> Score {
        self.words.score(candidate)
    }

    /// ROUGE-2 of `candidate`.
    pub fn rouge_2(&self, candidate: &[u32]) -> Score {
        self.pairs.score(candidate)
    }

    /// ROUGE-L of `candidate`.
    pub fn rouge_l(&self, candidate: &[u32]) -> Score {
        Score::from_counts(self.pattern.length(candidate), self.length, candidate.len())
    }
}

/// The n-grams of one text.
pub(crate) struct Ngrams<'a> {
    n: usize,
    slots: FxHashMap<&'a [u32], usize>,
    counts: Vec<usize>,
}

impl<'a> Ngrams<'a> {
    pub(crate) fn new(n: usize, tokens: &'a [u32]) -> Self {
        let mut slots = FxHashMap::with_capacity_and_hasher(tokens.len(), FxBuildHasher);
        let mut counts = Vec::with_capacity(tokens.len());
        for ngram in tokens.windows(n) {
            let slot = *slots.entry(ngram).or_insert(counts.len());
            counts.resize(slots.len(), 0);
            counts[slot] += 1;
        }
        Self { n, slots, counts }
    }

    /// An n-gram counts as often as the text with fewer of it has it.
    fn shared(&self, other: &[u32]) -> usize {
        let mut unmatched = self.counts.clone();
        let slots = other.windows(self.n).filter_map(|ngram| self.slots.get(ngram));
        slots
            .filter(|&&slot| {
                unmatched[slot].checked_sub(1).map(|left| unmatched[slot] = left).is_some()
            })
            .count()
    }

    pub(crate) fn score(&self, candidate: &[u32]) -> Score {
        Score::from_counts(
            self.shared(candidate),
            self.counts.iter().sum(),
            candidate.windows(self.n).len(),
        )
    }
}
