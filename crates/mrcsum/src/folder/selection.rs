//! The `[selection]` table of a recipe and of a model's config.

use mrcsum_core::{Document, FreeLength, Sentence};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SelectionConfig {
    pub(crate) redundancy: f32,
    /// The share of a score that is the sentence's centrality. A model that learned from abstracts
    /// has little to say about the thirtieth best sentence.
    pub(crate) centrality: f32,
    pub(crate) min_sentences: usize,
    pub(crate) max_sentences: usize,
    pub(crate) min_words: Option<usize>,
    pub(crate) max_words: Option<usize>,
    /// The free length has at least this many words for each in the root of the document's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) words_factor: Option<f32>,
    /// Whether the free length follows the document's alone, in place of the five settings above.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) proportional: bool,
    pub(crate) trigram_blocking: bool,
    /// See [`Selector::with_coverage`](mrcsum_core::Selector::with_coverage).
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) coverage: bool,
    /// Whether sentences that cannot stand alone give way. Without it, only fragments do.
    #[serde(skip_serializing_if = "Clone::clone")]
    pub(crate) stand_alone: bool,
}

impl Default for SelectionConfig {
    fn default() -> Self {
        Self {
            redundancy: 0.7,
            centrality: 0.0,
            min_sentences: 1,
            max_sentences: 4,
            min_words: None,
            max_words: None,
            words_factor: None,
            proportional: false,
            trigram_blocking: false,
            coverage: false,
            stand_alone: true,
        }
    }
}

impl SelectionConfig {
    /// The free length of `document`, beyond whose least a sentence must reach `threshold`.
    pub(crate) fn free_length(&self, document: &Document, threshold: f32) -> FreeLength {
        if self.proportional {
            let (least, most) = proportional_words(document);
            return FreeLength::new(2, usize::MAX, f32::INFINITY).with_words(least, most);
        }
        let grown = self.words_factor.map(|factor| (factor * words(document).sqrt()) as usize);
        FreeLength::new(self.min_sentences, self.max_sentences, threshold).with_words(
            self.min_words.max(grown).unwrap_or(0),
            self.max_words.unwrap_or(usize::MAX),
        )
    }
}

fn words(document: &Document) -> f32 {
    document.sentences().iter().map(Sentence::word_count).sum::<usize>() as f32
}

/// The least and the most words of a summary: a thirteenth of a short text, and ever less of a longer
/// one, up to 900. The most is under twice the least, so that no choice of sentences doubles it.
pub(crate) fn proportional_words(document: &Document) -> (usize, usize) {
    let words = words(document);
    let squares = document.sentences().iter().map(|one| (one.word_count() as f32).powi(2));
    // The length of the sentence that a word is in, on average, which stubs hardly lower.
    let sentence = (squares.sum::<f32>() / words.max(1.0)).min(60.0);
    let share = words / (13.0 + words / 900.0);
    (share.max(1.8 * sentence) as usize, (1.5 * share.max(2.0 * sentence)) as usize)
}
