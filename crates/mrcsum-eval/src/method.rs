use std::fmt;

use mrcsum_rouge::{PERMUTATIONS, RESAMPLES};

/// How a comparison was scored. It displays as a sentence to print under a table.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Method {
    /// The names of the tokenizers that ROUGE used on any document.
    pub tokenizers: Vec<&'static str>,
    /// Whether English words were stemmed.
    pub stemmed: bool,
    /// The seed of the intervals and the tests.
    pub seed: u64,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "mean F1; tokenizer: {}; {}; stop words kept; rougeLsum takes a line for a sentence; \
             95% intervals from {RESAMPLES} bootstrap samples; two-sided p from {PERMUTATIONS} paired \
             permutations; seed {}",
            self.tokenizers.join(" and "),
            if self.stemmed { "stemmed" } else { "not stemmed" },
            self.seed
        )
    }
}
