mod candidate;
mod coverage;
mod greedy;

use std::collections::HashSet;
use std::ops::Range;

use crate::{Document, Error, ErrorKind, FreeLength, Length, Result, Summary};
use candidate::{Candidate, Tier};
use coverage::Coverage;
use greedy::Greedy;

type Similarity<'a> = &'a dyn Fn(usize, usize) -> f32;

/// Turns sentence scores into a [`Summary`] of a given [`Length`].
///
/// It takes the best remaining sentence until the length is reached. Ties go to the earlier
/// sentence, and the same text is never taken twice.
pub struct Selector<'a> {
    document: &'a Document,
    scores: &'a [f32],
    free: FreeLength,
    redundancy: Option<(f32, Similarity<'a>)>,
    words: &'a [Vec<usize>],
    last_resort: &'a [bool],
    antecedents: &'a [Range<usize>],
    answered: Option<f32>,
    skips: bool,
}

crate::opaque_debug!(Selector<'_>);

impl<'a> Selector<'a> {
    /// Selects by `scores`, one for each sentence. The free length is three sentences.
    pub fn new(document: &'a Document, scores: &'a [f32]) -> Self {
        let free = FreeLength::new(3, 3, 0.0);
        Self {
            document,
            scores,
            free,
            redundancy: None,
            words: &[],
            last_resort: &[],
            antecedents: &[],
            answered: None,
            skips: true,
        }
    }

    /// Sets what [`Length::Auto`] means.
    #[must_use]
    pub fn with_free_length(self, free: FreeLength) -> Self {
        Self { free, ..self }
    }

    /// Multiplies each score by `1 - weight * s`, where `s` is the sentence's largest `similarity`
    /// to a chosen one in its block, or in a [joined](Document::join) document to any chosen one.
    /// Scores must not be negative; the rest lie from 0 to 1.
    #[must_use]
    pub fn with_redundancy(self, weight: f32, similarity: &'a dyn Fn(usize, usize) -> f32) -> Self {
        Self { redundancy: Some((weight, similarity)), ..self }
    }

    /// Prefers the sentences that add most of what the well-scored ones have in common. `words` has
    /// those of each sentence, as any numbers that are equal where the words are.
    #[must_use]
    pub fn with_coverage(self, words: &'a [Vec<usize>]) -> Self {
        Self { words, ..self }
    }

    /// Flags sentences, such as captions, to take only when the length cannot be met without them.
    #[must_use]
    pub fn with_last_resort(self, flags: &'a [bool]) -> Self {
        Self { last_resort: flags, ..self }
    }

    /// Gives for each sentence the earlier ones of which it needs one to be understood, or an empty
    /// range. If none is chosen, it brings the last, at their mean score, or gives way where both do
    /// not fit. Only the last of a fixed number may stand alone, if it is far better than any other.
    #[must_use]
    pub fn with_antecedents(self, antecedents: &'a [Range<usize>]) -> Self {
        Self { antecedents, ..self }
    }

    /// Sets the `probability` that the document answers its question. Below one half, the free length
    /// is no sentence.
    #[must_use]
    pub fn with_answered(self, probability: f32) -> Self {
        Self { answered: Some(probability), ..self }
    }

    /// Sets whether a sentence that is over the budget is passed over for a shorter one, as by
    /// default, or ends the summary. A best sentence that is over it is always passed over.
    #[must_use]
    pub fn with_skipping(self, skips: bool) -> Self {
        Self { skips, ..self }
    }

    /// Makes the summary, under the summarizer's name `model`.
    pub fn select(&self, model: &str, length: Length) -> Result<Summary> {
        self.check()?;
        let chosen = match length.validate()? {
            Length::Auto if self.answered.is_some_and(|answered| answered < 0.5) => Vec::new(),
            Length::Threshold(least) => self.reaching(least),
            length => self.best(length)?,
        };
        Ok(Summary::new(model, self.document, self.scores, &chosen, self.answered))
    }

    fn best(&self, length: Length) -> Result<Vec<usize>> {
        let draft = Greedy::new(self, length, None)?.run()?;
        match Coverage::new(self.words, self.scores, &draft) {
            None => Ok(draft),
            coverage => Greedy::new(self, length, coverage)?.run(),
        }
    }

    /// The sentences whose own score is at least `least`. Of those with one text, the best.
    fn reaching(&self, least: f32) -> Vec<usize> {
        let mut order = Vec::from_iter(self.candidates());
        order.retain(|candidate| candidate.score >= least);
        order.sort_by(|a, b| b.cmp(a));
        let mut seen = HashSet::new();
        let is_new = |index: &usize| seen.insert(self.document.sentences()[*index].text());
        order.into_iter().map(|candidate| candidate.index).filter(is_new).collect()
    }

    fn check(&self) -> Result<()> {
        self.document.require_sentences()?;
        let (scores, sentences) = (self.scores.len(), self.document.sentences().len());
        let problem = if scores != sentences {
            format!("{scores} scores for {sentences} sentences")
        } else if let Some(index) = self.scores.iter().position(|score| !score.is_finite()) {
            format!("the score of sentence {index} is {}", self.scores[index])
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Compute, problem).at(self.document.id()))
    }

    fn candidates(&self) -> impl Iterator<Item = Candidate> {
        let has_text = |&index: &usize| !self.document.sentences()[index].text().is_empty();
        (0..self.scores.len()).filter(has_text).map(|index| self.candidate(index))
    }

    fn candidate(&self, index: usize) -> Candidate {
        let is_flagged = self.last_resort.get(index) == Some(&true);
        let tier = if is_flagged { Tier::LastResort } else { Tier::Sound };
        let score = self.scores[index];
        Candidate { tier, worth: score, score, index, compared: 0, is_grouped: false }
    }
}
