use std::cmp::Ordering;
use std::collections::{BinaryHeap, HashSet};

use crate::budget::Budget;
use crate::{Document, Error, ErrorKind, Length, Result, Summary};

/// A sentence this similar to a chosen one says the same thing, and is taken only as a last resort.
const NEAR_REPEAT: f32 = 0.85;

type Similarity<'a> = &'a dyn Fn(usize, usize) -> f32;

/// What [`Length::Auto`] means: the best sentence, then others while they score high enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeLength {
    min: usize,
    max: usize,
    threshold: f32,
    min_words: usize,
    max_words: usize,
}

impl FreeLength {
    /// `min` sentences, and up to `max` while their penalized score reaches `threshold`.
    pub fn new(min: usize, max: usize, threshold: f32) -> Self {
        Self {
            min: min.max(1),
            max: max.max(min).max(1),
            threshold,
            min_words: 0,
            max_words: usize::MAX,
        }
    }

    /// Goes on below the threshold until there are `min` words, or half of the document's, and
    /// passes over sentences that would make more than `max`.
    #[must_use]
    pub fn with_words(self, min: usize, max: usize) -> Self {
        Self { min_words: min, max_words: max, ..self }
    }
}

/// Turns sentence scores into a [`Summary`] of a given [`Length`].
///
/// It takes the best remaining sentence until the length is reached. Ties go to the earlier
/// sentence, and the same text is never taken twice.
pub struct Selector<'a> {
    document: &'a Document,
    scores: &'a [f32],
    free: FreeLength,
    redundancy: Option<(f32, Similarity<'a>)>,
    last_resort: &'a [bool],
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
            last_resort: &[],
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
    /// to a chosen one in its block. Scores must not be negative; the rest lie from 0 to 1.
    #[must_use]
    pub fn with_redundancy(self, weight: f32, similarity: &'a dyn Fn(usize, usize) -> f32) -> Self {
        Self { redundancy: Some((weight, similarity)), ..self }
    }

    /// Flags sentences, such as captions, to take only when the length cannot be met without them.
    #[must_use]
    pub fn with_last_resort(self, flags: &'a [bool]) -> Self {
        Self { last_resort: flags, ..self }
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

    /// The sentences whose own score is at least `least`. Of those with one text, the best.
    fn reaching(&self, least: f32) -> Vec<usize> {
        let mut order = self.queue().into_vec();
        order.retain(|candidate| candidate.score >= least);
        order.sort_by(|a, b| b.cmp(a));
        let mut seen = HashSet::new();
        let is_new = |index: &usize| seen.insert(self.document.sentences()[*index].text());
        order.into_iter().map(|candidate| candidate.index).filter(is_new).collect()
    }

    fn best(&self, length: Length) -> Result<Vec<usize>> {
        let sentences = self.document.sentences();
        let (mut required, mut allowed) = (1, usize::MAX);
        let (mut threshold, mut lacking_words) = (f32::NEG_INFINITY, 0);
        let mut budget = match length {
            Length::Auto => {
                FreeLength { min: required, max: allowed, threshold, .. } = self.free;
                let words = || sentences.iter().map(|sentence| sentence.word_count());
                lacking_words = self.free.min_words.min(words().sum::<usize>() / 2);
                // A free length never comes out empty for want of room.
                let shortest = words().filter(|&words| words > 0).min().unwrap_or(0);
                Budget::words(self.document, self.free.max_words.max(shortest))
            }
            Length::Words(words) => Budget::words(self.document, words),
            Length::Tokens(tokens) => Budget::tokens(self.document, tokens)?,
            fixed => {
                required = fixed.sentences_of(sentences.len()).unwrap_or(required);
                allowed = required;
                Budget::words(self.document, usize::MAX)
            }
        };

        let mut queue = self.queue();
        let mut chosen = Vec::new();
        let mut chosen_in_block = vec![Vec::new(); self.document.blocks().count()];
        let (mut seen, mut skips) = (HashSet::new(), self.skips);
        while chosen.len() < allowed {
            let Some(mut best) = queue.pop() else { break };
            let sentence = &sentences[best.index];
            if seen.contains(sentence.text()) {
                continue;
            }
            let Some(cost) = budget.cost(sentence)? else {
                skips |= chosen.is_empty();
                if skips {
                    continue;
                }
                break;
            };
            // Penalties only grow, so a candidate needs updating only when it comes out on top.
            let neighbours = &chosen_in_block[best.block];
            if self.penalize(&mut best, neighbours) {
                queue.push(best);
                continue;
            }
            let is_wanted = best.preferred && (best.score >= threshold || lacking_words > 0);
            if chosen.len() >= required && !is_wanted {
                break;
            }
            budget.spend(cost);
            lacking_words = lacking_words.saturating_sub(cost);
            seen.insert(sentence.text());
            chosen.push(best.index);
            chosen_in_block[best.block].push(best.index);
        }
        if chosen.is_empty() { Err(budget.too_small()) } else { Ok(chosen) }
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

    fn queue(&self) -> BinaryHeap<Candidate> {
        (self.document.blocks().enumerate())
            .flat_map(|(block, indices)| indices.map(move |index| (block, index)))
            .filter(|&(_, index)| !self.document.sentences()[index].text().is_empty())
            .map(|(block, index)| Candidate {
                preferred: self.last_resort.get(index) != Some(&true),
                score: self.scores[index],
                index,
                block,
                compared: 0,
            })
            .collect()
    }

    /// Compares `candidate` with the chosen sentences that are new to it, if there are any.
    fn penalize(&self, candidate: &mut Candidate, chosen: &[usize]) -> bool {
        let Some((weight, similarity)) = self.redundancy else { return false };
        let new = &chosen[candidate.compared..];
        for &other in new {
            let similarity = similarity(candidate.index, other);
            let penalized = self.scores[candidate.index] * (1.0 - weight * similarity);
            candidate.score = candidate.score.min(penalized);
            candidate.preferred &= similarity < NEAR_REPEAT;
        }
        candidate.compared = chosen.len();
        !new.is_empty()
    }
}

struct Candidate {
    preferred: bool,
    score: f32,
    index: usize,
    block: usize,
    /// How many of its block's chosen sentences the score accounts for.
    compared: usize,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.preferred.cmp(&other.preferred))
            .then(self.score.total_cmp(&other.score))
            .then(other.index.cmp(&self.index))
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}
