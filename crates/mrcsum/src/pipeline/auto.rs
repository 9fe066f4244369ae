use std::collections::HashSet;

use mrcsum_core::{Document, Length, Progress, Result, SectionKind, Summarizer, Summary};

use super::Trained;

/// Hands long documents with sections to `paper`, and all others to the model for articles.
pub(crate) struct Auto {
    pub(crate) article: Trained,
    pub(crate) paper: Trained,
}

impl Summarizer for Auto {
    fn name(&self) -> &str {
        "auto"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        let model = if is_paper(document) { &self.paper } else { &self.article };
        model.summarize_with_progress(document, length, progress)
    }
}

/// News features have subheadings too, so headings that a paper would not use need a longer text.
fn is_paper(document: &Document) -> bool {
    let words: usize = document.sentences().iter().map(|sentence| sentence.word_count()).sum();
    let headed = || document.sections().iter().filter(|section| section.heading().is_some());
    let kinds: HashSet<_> =
        headed().map(|section| section.kind()).filter(|&kind| kind != SectionKind::Other).collect();
    words >= 1000 && kinds.len() >= 2 || words >= 2500 && headed().count() >= 3
}
