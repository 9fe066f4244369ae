use crate::Terms;

/// Each sentence's runs of three words, for BertSum's trigram blocking.
pub struct Trigrams(Vec<Vec<[usize; 3]>>);

mrcsum_core::opaque_debug!(Trigrams);

impl Trigrams {
    /// The trigrams of all sentences, by stem.
    pub fn new(terms: &Terms) -> Self {
        let sorted = |words: &[crate::Word]| {
            let mut trigrams: Vec<_> =
                words.array_windows().map(|words| words.map(crate::Word::term)).collect();
            trigrams.sort_unstable();
            trigrams
        };
        Self(terms.sentences().map(sorted).collect())
    }

    /// Whether two sentences have one in common.
    pub fn overlap(&self, a: usize, b: usize) -> bool {
        self.0[a].iter().any(|trigram| self.0[b].binary_search(trigram).is_ok())
    }
}
