use mrcsum_core::{
    Document, FreeLength, Length, Progress, Questions, Result, Selector, Summarizer, Summary,
};
use mrcsum_text::{Matches, Terms};

/// The log-odds of an answer are linear in [`Matches::coverage`]: its weight, and their value at 0.
/// `docs/questions.md` says how they were fitted.
const CALIBRATION: (f32, f32) = (5.8, -1.85);
/// A free length has the sentences that reach this share of the best score.
const NEAR_BEST: f32 = 0.6;
const MOST_SENTENCES: usize = 5;

/// Answers a question with the sentences that share its rarest words, by Okapi BM25.
///
/// A score is the share of the most that the question's words could give.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bm25;

impl Summarizer for Bm25 {
    fn name(&self) -> &str {
        "bm25"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        _: &dyn Progress,
    ) -> Result<Summary> {
        let question = document.require_question()?;
        let matches = Matches::new(&Terms::new(document), question);
        let scores = matches.bm25();
        let best = scores.iter().copied().fold(0.0, f32::max);
        let coverage = (0..scores.len()).map(|index| matches.coverage(index)).fold(0.0, f32::max);
        let summary = Selector::new(document, &scores)
            .with_free_length(FreeLength::new(1, MOST_SENTENCES, NEAR_BEST * best))
            .with_answered(1.0 / (1.0 + (-CALIBRATION.0 * coverage - CALIBRATION.1).exp()))
            .select(self.name(), length)?;
        Ok(summary.with_query(question))
    }

    fn questions(&self) -> Questions {
        Questions::Required
    }
}
