//! From scores to a summary.

use std::ops::Range;

use mrcsum_core::{Document, Length, Result, Selector, Summary};
use mrcsum_text::{SentenceVectors, Standing, Terms, Trigrams, fragments};

use super::consensus;
use crate::folder::{Calibration, Design};

/// What selecting needs to know of a document, beside its scores.
pub(crate) struct Choice {
    pub(crate) vectors: SentenceVectors,
    /// How far the rest of the text bears each sentence out, and the share of a score that this is.
    support: (Vec<f32>, f32),
    /// Only under trigram blocking.
    trigrams: Option<Trigrams>,
    /// The terms of each sentence, under coverage.
    words: Vec<Vec<usize>>,
    last_resort: Vec<bool>,
    antecedents: Vec<Range<usize>>,
}

impl Choice {
    pub(crate) fn new(design: &Design, document: &Document, terms: &Terms) -> Self {
        let (selection, vectors) = (&design.config.selection, SentenceVectors::new(terms));
        let support = if design.merges(document) {
            (consensus::of(document, terms), consensus::SHARE)
        } else {
            let blocks = document.blocks().filter(|_| selection.centrality > 0.0);
            (blocks.flat_map(|block| vectors.centrality(block)).collect(), selection.centrality)
        };
        let (last_resort, antecedents) = if design.needs.question {
            // A fragment, such as an item of a list, may well be an answer.
            Default::default()
        } else if selection.stand_alone && design.needs.reranks.is_none() {
            let standing = Standing::of(document, terms);
            (standing.last_resort().into(), standing.antecedents().into())
        } else {
            (fragments(document), Vec::new())
        };
        let trigrams = selection.trigram_blocking.then(|| Trigrams::new(terms));
        let sentences = terms.sentences().filter(|_| selection.coverage);
        let words = sentences.map(|own| own.iter().map(|word| word.term()).collect()).collect();
        Self { vectors, support, trigrams, words, last_resort, antecedents }
    }

    pub(crate) fn select(
        &self,
        design: &Design,
        document: &Document,
        scores: &[f32],
        length: Length,
        calibration: Calibration,
    ) -> Result<Summary> {
        let selection = &design.config.selection;
        let echo = if design.merges(document) { consensus::ECHO } else { 1.0 };
        let similarity = |a, b| match &self.trigrams {
            // A sentence that is wholly similar is taken only as a last resort.
            Some(trigrams) if trigrams.overlap(a, b) => 1.0,
            _ if selection.redundancy == 0.0 => 0.0,
            _ => (echo * self.vectors.cosine(a, b)).min(1.0),
        };
        let (mut scores, (support, share)) = (scores.to_vec(), &self.support);
        for (score, support) in scores.iter_mut().zip(support) {
            *score += share * (support - *score);
        }
        let mut selector = Selector::new(document, &scores)
            .with_free_length(selection.free_length(document, calibration.threshold))
            .with_redundancy(selection.redundancy, &similarity)
            .with_coverage(&self.words)
            .with_last_resort(&self.last_resort)
            .with_antecedents(&self.antecedents);
        if design.needs.question {
            selector = selector.with_answered(calibration.answered(&scores));
        }
        selector.select(&design.config.name, length)
    }
}
