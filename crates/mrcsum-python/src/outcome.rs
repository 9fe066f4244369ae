//! A summary that stays in Rust until Python asks for a part of it.

use mrcsum::{Document, Summary};
use pyo3::prelude::*;

#[pyclass(frozen)]
pub(crate) struct Outcome {
    pub(crate) document: Document,
    pub(crate) summary: Summary,
}

#[pymethods]
impl Outcome {
    fn __str__(&self) -> String {
        self.summary.to_string()
    }

    /// As the command line prints it.
    fn json(&self) -> String {
        serde_json::to_string(&self.summary).expect("strings and numbers always serialize")
    }

    fn spans(&self) -> Vec<(usize, usize)> {
        spans(&self.document)
    }

    /// Each passage's id and text, or else the document's text under no id.
    fn texts(&self) -> Vec<(Option<&str>, &str)> {
        let text = self.document.text();
        match self.document.passages() {
            [] => vec![(None, text)],
            all => all.iter().map(|one| (Some(one.id()), &text[one.range()])).collect(),
        }
    }
}

/// Where each sentence is in its own text, in code points, as Python indexes strings.
pub(crate) fn spans(document: &Document) -> Vec<(usize, usize)> {
    let (text, mut byte, mut point) = (document.text(), 0, 0);
    let span = |(index, sentence): (usize, &mrcsum::Sentence)| {
        let passage = document.passage_of(index).filter(|one| one.sentences().start == index);
        if let Some(passage) = passage {
            (byte, point) = (passage.range().start(), 0);
        }
        let range = sentence.range();
        let start = point + text[byte..range.start()].chars().count();
        (byte, point) = (range.end(), start + text[range].chars().count());
        (start, point)
    };
    document.sentences().iter().enumerate().map(span).collect()
}
