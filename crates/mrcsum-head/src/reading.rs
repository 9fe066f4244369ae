use mrcsum_core::{Document, Query};
use ndarray::Array2;

/// A document, as a [`Driver`](crate::Driver) is given it.
#[derive(Clone, Debug)]
pub struct Reading<'a> {
    pub(crate) document: &'a Document,
    pub(crate) query: &'a Query,
    pub(crate) features: Option<Array2<f32>>,
    pub(crate) reference: Option<&'a str>,
    pub(crate) extract: &'a [usize],
    pub(crate) kept_windows: Option<usize>,
    /// The length of the summary, if the document may be skimmed.
    pub(crate) wanted: Option<usize>,
}

impl<'a> Reading<'a> {
    /// A `document` and the `query` that guides its summary.
    pub fn new(document: &'a Document, query: &'a Query) -> Self {
        Self {
            document,
            query,
            features: None,
            reference: None,
            extract: &[],
            kept_windows: None,
            wanted: None,
        }
    }

    /// Sets the standardized surface features, a row for each sentence.
    #[must_use]
    pub fn with_features(self, features: Array2<f32>) -> Self {
        Self { features: Some(features), ..self }
    }

    /// Lets [`Driver::score`](crate::Driver::score) encode only the windows of a very long document
    /// that its surface features find promising, enough for a summary of about this many `sentences`.
    #[must_use]
    pub fn with_skimming(self, sentences: usize) -> Self {
        Self { wanted: Some(sentences), ..self }
    }

    /// Makes it an example to train on, with this `reference` summary. Of the windows that use would
    /// read, only the first `max_windows` are encoded.
    #[must_use]
    pub fn with_reference(self, reference: &'a str, max_windows: Option<usize>) -> Self {
        Self { reference: Some(reference), kept_windows: max_windows, ..self }
    }

    /// Says which sentences of an example answer its question, so that their windows are among those
    /// encoded.
    #[must_use]
    pub fn with_extract(self, extract: &'a [usize]) -> Self {
        Self { extract, ..self }
    }
}
