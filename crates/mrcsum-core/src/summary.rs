use std::fmt;

use crate::{Document, Sentence, TextRange};

/// Every sentence of a document with its score, and which ones were selected.
///
/// It displays as the selected sentences, one a line, in document order.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    model: String,
    query: Option<String>,
    sentences: Vec<ScoredSentence>,
    warnings: Vec<String>,
}

/// One sentence of a [`Summary`].
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredSentence {
    sentence: Sentence,
    score: f32,
    rank: usize,
    selected: bool,
    supports: Option<usize>,
}

impl Summary {
    /// `scores` has one entry for each sentence, and `selected` holds indices into it.
    pub(crate) fn new(
        model: &str,
        document: &Document,
        scores: &[f32],
        selected: &[usize],
    ) -> Self {
        let mut sentences: Vec<_> = (document.sentences().iter().cloned().zip(scores))
            .map(|(sentence, &score)| ScoredSentence {
                sentence,
                score,
                rank: 0,
                selected: false,
                supports: None,
            })
            .collect();
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        for (place, index) in order.into_iter().enumerate() {
            sentences[index].rank = place + 1;
        }
        for &index in selected {
            sentences[index].selected = true;
        }
        Self { model: model.into(), query: None, sentences, warnings: document.warnings().to_vec() }
    }

    /// Records the query that guided the summary.
    #[must_use]
    pub fn with_query(self, query: impl Into<String>) -> Self {
        Self { query: Some(query.into()), ..self }
    }

    /// Records, for the index of each selected sentence, that of the sentence that it supports.
    #[must_use]
    pub fn with_supports(mut self, supports: impl Fn(usize) -> Option<usize>) -> Self {
        for (index, sentence) in
            self.sentences.iter_mut().enumerate().filter(|(_, sentence)| sentence.selected)
        {
            sentence.supports = supports(index);
        }
        self
    }

    /// Adds warnings.
    #[must_use]
    pub fn with_warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// The name of the summarizer that made it.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The query that guided it. Baselines and TSTR have none.
    pub fn query(&self) -> Option<&str> {
        self.query.as_deref()
    }

    /// Every sentence of the document, in order.
    pub fn sentences(&self) -> &[ScoredSentence] {
        &self.sentences
    }

    /// The sentences of the summary, in document order.
    pub fn selected(&self) -> impl Iterator<Item = &ScoredSentence> {
        self.sentences.iter().filter(|sentence| sentence.selected)
    }

    /// Where each sentence of the summary is in [`Summary::sentences`], ascending.
    pub fn indices(&self) -> Vec<usize> {
        (0..self.sentences.len()).filter(|&index| self.sentences[index].selected).collect()
    }

    /// What was doubtful about the document or its summary.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, sentence) in self.selected().enumerate() {
            if index > 0 {
                f.write_str("\n")?;
            }
            f.write_str(sentence.text())?;
        }
        Ok(())
    }
}

impl ScoredSentence {
    /// The sentence, with each run of white space made one space.
    pub fn text(&self) -> &str {
        self.sentence.text()
    }

    /// Where the sentence is in [`Document::text`].
    pub fn range(&self) -> TextRange {
        self.sentence.range()
    }

    /// The summarizer's score, before any redundancy penalty.
    pub fn score(&self) -> f32 {
        self.score
    }

    /// The place by score, from 1. Ties go to the earlier sentence.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// For a selected detail of a paper, the index of the introductory sentence that it supports.
    pub fn supports(&self) -> Option<usize> {
        self.supports
    }

    /// Whether the sentence is in the summary.
    pub fn is_selected(&self) -> bool {
        self.selected
    }
}
