use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::lcs::Pattern;
use crate::tokenizer::with_stem;
use crate::{AnyScript, Compatible, Score, Scores, Tokenizer, is_non_latin};

/// Scores a candidate summary against a reference. A line of either is a sentence.
#[derive(Clone)]
pub struct Rouge {
    tokenizer: Option<Arc<dyn Tokenizer>>,
    stems: bool,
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
    pub fn number_tokens<'a>(
        &self,
        tokenizer: &dyn Tokenizer,
        texts: impl IntoIterator<Item = &'a str>,
    ) -> Vec<Vec<u32>> {
        let mut ids: FxHashMap<String, u32> = FxHashMap::default();
        let number = |text| {
            let mut tokens = Vec::new();
            let mut push = |token: &str| {
                let (known, next) = (ids.get(token).copied(), ids.len() as u32);
                tokens.push(known.unwrap_or_else(|| *ids.entry(token.into()).or_insert(next)));
            };
            tokenizer.tokenize(text, &mut |token| {
                if self.stems { with_stem(token, &mut push) } else { push(token) }
            });
            tokens
        };
        texts.into_iter().map(number).collect()
    }

    /// ROUGE-1, -2, -L and -Lsum. An empty text scores 0.
    pub fn score(&self, reference: &str, candidate: &str) -> Scores {
        let (reference_lines, candidate_lines) = self.lines(reference, candidate);
        let (reference, candidate) = (reference_lines.concat(), candidate_lines.concat());
        let of_tokens = |matches| Score::from_counts(matches, reference.len(), candidate.len());
        Scores {
            rouge1: ngram_score(1, &reference, &candidate),
            rouge2: ngram_score(2, &reference, &candidate),
            rouge_l: of_tokens(Pattern::new(&reference).length(&candidate)),
            rouge_lsum: of_tokens(shared_ngrams(
                1,
                &union_lcs(&reference_lines, &candidate_lines),
                &candidate,
            )),
        }
    }

    /// ROUGE-`n` alone. It is 0 for `n = 0`.
    pub fn rouge_n(&self, n: usize, reference: &str, candidate: &str) -> Score {
        if n == 0 {
            return Score::default();
        }
        let (reference, candidate) = self.lines(reference, candidate);
        ngram_score(n, &reference.concat(), &candidate.concat())
    }

    fn lines(&self, reference: &str, candidate: &str) -> (Vec<Vec<u32>>, Vec<Vec<u32>>) {
        let lines = reference.split('\n').chain(candidate.split('\n'));
        let mut lines = self.number_tokens(self.tokenizer(reference, candidate), lines);
        let candidate = lines.split_off(reference.split('\n').count());
        (lines, candidate)
    }
}

fn ngram_score(n: usize, reference: &[u32], candidate: &[u32]) -> Score {
    Score::from_counts(
        shared_ngrams(n, reference, candidate),
        reference.windows(n).len(),
        candidate.windows(n).len(),
    )
}

/// An n-gram counts as often as the text with fewer of it has it.
fn shared_ngrams(n: usize, reference: &[u32], candidate: &[u32]) -> usize {
    let mut unmatched: FxHashMap<&[u32], usize> = FxHashMap::default();
    reference.windows(n).for_each(|ngram| *unmatched.entry(ngram).or_default() += 1);
    let take = |ngram: &&[u32]| {
        unmatched.get_mut(*ngram).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
    };
    candidate.windows(n).filter(take).count()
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
