use std::collections::HashSet;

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
        let length = match length {
            Length::Words(budget) => {
                opening_within(document, budget).map_or(length, Length::Sentences)
            }
            _ => length,
        };
        Selector::new(document, &scores).select(self.name(), length)
    }
}

/// How many distinct opening sentences fit in `budget` words, if any do.
fn opening_within(document: &Document, budget: usize) -> Option<usize> {
    let mut seen = HashSet::from([""]);
    let distinct = document.sentences().iter().filter(|sentence| seen.insert(sentence.text()));
    let fitting = distinct.scan(budget, |left, sentence| {
        *left = left.checked_sub(sentence.word_count())?;
        Some(())
    });
    Some(fitting.count()).filter(|&count| count > 0)
}
