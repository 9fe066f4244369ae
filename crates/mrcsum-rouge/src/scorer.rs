use std::sync::Arc;

use crate::lcs::Pattern;
use crate::reference::Ngrams;
use crate::{AnyScript, Compatible, Reference, Score, Scores, Tokenizer, is_non_latin};

/// Scores a candidate summary against a reference. A line of either is a sentence.
#[derive(Clone)]
pub struct Rouge {
    tokenizer: Option<Arc<dyn Tokenizer>>,
    stems: bool,
}

impl std::fmt::Debug for Rouge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Rouge")
            .field("tokenizer", &self.tokenizer.as_ref().map(|one| one.name()))
            .field("stems", &self.stems)
            .finish()
    }
}

impl Default for Rouge {
    fn default() -> Self {
        Self::new()
    }
}

impl Rouge {
    /// A scorer that stems, and uses [`Compatible`] tokens unless a text [`is_non_latin`].
    pub fn new() -> Self {
        Self { tokenizer: None, stems: true }
    }

    /// Sets whether English words are stemmed.
    #[must_use]
    pub fn with_stemming(self, stems: bool) -> Self {
        Self { stems, ..self }
    }

    /// Uses `tokenizer` for every text.
    #[must_use]
    pub fn with_tokenizer(self, tokenizer: impl Tokenizer + 'static) -> Self {
        Self { tokenizer: Some(Arc::new(tokenizer)), ..self }
    }

    /// Whether English words are stemmed.
    pub fn stems(&self) -> bool {
        self.stems
    }

    /// The tokenizer that these texts are compared by.
    pub fn tokenizer(&self, reference: &str, candidate: &str) -> &dyn Tokenizer {
        match &self.tokenizer {
            Some(tokenizer) => &**tokenizer,
            None if is_non_latin(reference) || is_non_latin(candidate) => &AnyScript,
            None => &Compatible,
        }
    }

    /// The tokens of each of `texts` as numbers from 0, equal where the tokens are equal.
    #[doc(hidden)]
    pub fn number_tokens<'a>(
        &self,
        tokenizer: &dyn Tokenizer,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Vec<Vec<u32>> {
        crate::numbering::number(tokenizer, self.stems, texts)
    }

    /// ROUGE-1, -2, -L and -Lsum. An empty text scores 0.
    pub fn score(&self, reference: &str, candidate: &str) -> Scores {
        let (reference_lines, candidate_lines) = self.lines(reference, candidate);
        let (reference, candidate) = (reference_lines.concat(), candidate_lines.concat());
        let indexed = Reference::new(&reference);
        let union = shared_tokens(&candidate, &union_lcs(&reference_lines, &candidate_lines));
        Scores {
            rouge1: indexed.rouge_1(&candidate),
            rouge2: indexed.rouge_2(&candidate),
            rouge_l: indexed.rouge_l(&candidate),
            rouge_lsum: Score::from_counts(union, reference.len(), candidate.len()),
        }
    }

    /// ROUGE-`n` alone. It is 0 for `n = 0`.
    pub fn rouge_n(&self, n: usize, reference: &str, candidate: &str) -> Score {
        if n == 0 {
            return Score::default();
        }
        let (reference, candidate) = self.lines(reference, candidate);
        Ngrams::new(n, &reference.concat()).score(&candidate.concat())
    }

    fn lines(&self, reference: &str, candidate: &str) -> (Vec<Vec<u32>>, Vec<Vec<u32>>) {
        let lines = reference.split('\n').chain(candidate.split('\n'));
        let mut lines = self.number_tokens(self.tokenizer(reference, candidate), lines);
        let candidate = lines.split_off(reference.split('\n').count());
        (lines, candidate)
    }
}

/// How many of `tokens` are among the `available`, each of which serves once.
fn shared_tokens(available: &[u32], tokens: &[u32]) -> usize {
    let mut left = vec![0_i64; available.iter().chain(tokens).max().map_or(0, |&n| n as usize + 1)];
    available.iter().for_each(|&token| left[token as usize] += 1);
    let takes = |&&token: &&u32| {
        left[token as usize] -= 1;
        left[token as usize] >= 0
    };
    tokens.iter().filter(takes).count()
}

/// The reference's tokens that are in their line's subsequence with any line of the candidate.
fn union_lcs(reference: &[Vec<u32>], candidate: &[Vec<u32>]) -> Vec<u32> {
    let mut union = Vec::new();
    for line in reference {
        let (pattern, mut used) = (Pattern::new(line), vec![false; line.len()]);
        candidate.iter().for_each(|other| pattern.mark(other, &mut used));
        union.extend(line.iter().zip(used).filter(|(_, used)| *used).map(|(token, _)| token));
    }
    union
}
