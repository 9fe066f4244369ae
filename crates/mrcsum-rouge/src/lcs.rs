//! Longest common subsequences, 64 cells of the table at a time (Hyyrö, 2004).
//!
//! A column of the usual table is a bit vector over the reference: a bit is 0 where the length
//! grows by one from the row above.

use rustc_hash::{FxBuildHasher, FxHashMap};

/// A reference, indexed for comparing with many candidates.
pub(crate) struct Pattern<'a> {
    tokens: &'a [u32],
    /// For each token, the first of its `matches`.
    first: FxHashMap<u32, usize>,
    matches: Vec<Match>,
}

/// A token's bits in one 64-bit word of the reference, and its match in a later word.
struct Match {
    word: usize,
    bits: u64,
    next: Option<usize>,
}

impl<'a> Pattern<'a> {
    pub(crate) fn new(tokens: &'a [u32]) -> Self {
        // Most look-ups miss, which is quicker in a sparse table.
        let mut first = FxHashMap::with_capacity_and_hasher(2 * tokens.len(), FxBuildHasher);
        let mut matches: Vec<Match> = Vec::with_capacity(tokens.len());
        for (position, &token) in tokens.iter().enumerate().rev() {
            let (word, bits) = (position / 64, 1 << (position % 64));
            let next: Option<usize> = first.get(&token).copied();
            match next.filter(|&next| matches[next].word == word) {
                Some(same) => matches[same].bits |= bits,
                None => {
                    first.insert(token, matches.len());
                    matches.push(Match { word, bits, next });
                }
            }
        }
        Self { tokens, first, matches }
    }

    fn first_column(&self) -> Vec<u64> {
        vec![u64::MAX; self.tokens.len().div_ceil(64)]
    }

    fn advance(&self, column: &mut [u64], token: u32) {
        let Some(&first) = self.first.get(&token) else { return };
        let (mut next, mut carry) = (Some(first), false);
        for (index, word) in column.iter_mut().enumerate() {
            let mut bits = 0;
            if let Some(found) = next.map(|at| &self.matches[at]).filter(|one| one.word == index) {
                (bits, next) = (found.bits, found.next);
            }
            let sum;
            (sum, carry) = word.carrying_add(*word & bits, carry);
            *word = sum | (*word & !bits);
        }
    }

    /// The length of the longest common subsequence.
    pub(crate) fn length(&self, candidate: &[u32]) -> usize {
        let mut column = self.first_column();
        candidate.iter().for_each(|&token| self.advance(&mut column, token));
        column.iter().map(|word| word.count_zeros() as usize).sum()
    }

    /// Sets `used` at the reference's positions in the subsequence that `rouge-score` would trace.
    ///
    /// Only one column in each stretch is kept, and the rest are computed again on the way back,
    /// so two long texts do not need the whole table.
    pub(crate) fn mark(&self, candidate: &[u32], used: &mut [bool]) {
        const STRETCH: usize = 512;
        let mut saved = vec![self.first_column()];
        for stretch in candidate[..candidate.len().saturating_sub(1)].chunks_exact(STRETCH) {
            let mut column = saved[saved.len() - 1].clone();
            stretch.iter().for_each(|&token| self.advance(&mut column, token));
            saved.push(column);
        }
        let mut row = self.tokens.len();
        for (stretch, mut column) in candidate.chunks(STRETCH).zip(saved).rev() {
            let mut columns = Vec::with_capacity(stretch.len() * column.len());
            for &token in stretch {
                self.advance(&mut column, token);
                column.iter().for_each(|&word| columns.push(word));
            }
            for (index, &token) in stretch.iter().enumerate().rev() {
                let grows =
                    |at: usize| columns[index * column.len() + at / 64] >> (at % 64) & 1 == 0;
                while row > 0 && self.tokens[row - 1] != token && !grows(row - 1) {
                    row -= 1;
                }
                if row > 0 && self.tokens[row - 1] == token {
                    row -= 1;
                    used[row] = true;
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The textbook table, traced back with ties going up.
    fn by_table(a: &[u32], b: &[u32]) -> Vec<bool> {
        let mut table = vec![vec![0; b.len() + 1]; a.len() + 1];
        for (i, j) in (0..a.len()).flat_map(|i| (0..b.len()).map(move |j| (i, j))) {
            table[i + 1][j + 1] =
                if a[i] == b[j] { table[i][j] + 1 } else { table[i][j + 1].max(table[i + 1][j]) };
        }
        let (mut i, mut j, mut used) = (a.len(), b.len(), vec![false; a.len()]);
        while i > 0 && j > 0 {
            used[i - 1] = a[i - 1] == b[j - 1];
            let left = table[i][j - 1] > table[i - 1][j];
            (i, j) = if used[i - 1] {
                (i - 1, j - 1)
            } else if left {
                (i, j - 1)
            } else {
                (i - 1, j)
            };
        }
        used
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn agrees_with_the_table(a in prop::collection::vec(0..9u32, 0..700), b in prop::collection::vec(0..9u32, 0..1200)) {
            let (pattern, mut used) = (Pattern::new(&a), vec![false; a.len()]);
            pattern.mark(&b, &mut used);
            prop_assert_eq!(pattern.length(&b), used.iter().filter(|&&used| used).count());
            prop_assert_eq!(used, by_table(&a, &b));
        }
    }
}
