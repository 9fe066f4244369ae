use mrcsum_core::{Document, Length, Progress, Result, Selector, Summarizer, Summary};

/// The first sentences, which in news are hard to beat.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lead;

impl Summarizer for Lead {
    fn name(&self) -> &str {
        "lead"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        _: &dyn Progress,
    ) -> Result<Summary> {
        let scores: Vec<f32> =
            (1..=document.sentences().len()).map(|place| 1.0 / place as f32).collect();
        // A lead stops at the budget, where other summarizers look on for a sentence that fits.
        Selector::new(document, &scores).with_skipping(false).select(self.name(), length)
    }
}
