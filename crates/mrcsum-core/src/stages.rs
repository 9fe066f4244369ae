use std::fmt::Debug;
use std::sync::Arc;

use crate::{Document, Keyword, Length, Progress, Query, Result, Silent, Summary};

/// Anything that picks a document's sentences: a trained model or a baseline.
pub trait Summarizer: Send + Sync {
    /// The name shown in output.
    fn name(&self) -> &str;

    /// Summarizes `document`, reporting long work to `progress`.
    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary>;

    /// Summarizes `document`.
    fn summarize(&self, document: &Document, length: Length) -> Result<Summary> {
        self.summarize_with_progress(document, length, &Silent)
    }

    /// Summarizes each top-level section by itself, each to that `length`. A section that has no
    /// sentence short enough is left out, with a warning.
    fn summarize_by_section(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        crate::parts::summarize(self, document, length, progress)
    }

    /// What it makes of a [question](Document::with_question).
    fn questions(&self) -> Questions {
        Questions::Never
    }
}

/// Whether a [`Summarizer`] answers questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Questions {
    /// It only summarizes.
    Never,
    /// It answers a document's question, and summarizes one that has none.
    Optional,
    /// It only answers.
    Required,
}

/// Counts tokens as the reader of a summary will, such as a language model.
pub trait TokenCounter: Debug + Send + Sync {
    /// The tokens of `text`, with no markers added.
    fn count(&self, text: &str) -> Result<usize>;
}

/// Makes the query that guides a document's summary.
pub trait QueryGenerator: Send + Sync {
    /// The query for `document`.
    fn query(&self, document: &Document) -> Result<Query>;
}

/// Finds the words that characterize a document.
pub trait KeywordExtractor: Send + Sync {
    /// Up to `count` keywords, best first.
    fn keywords(&self, document: &Document, count: usize) -> Result<Vec<Keyword>>;
}

/// Maps texts to vectors that point the same way where the texts mean the same.
pub trait Embedder: Send + Sync {
    /// One vector for each of `texts`, all of one size. Each depends on its own text alone.
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>>;
}

/// Turns a written summary into the sentences that a model should learn to pick.
pub trait Labeler: Send + Sync {
    /// The indices of the sentences that stand for `reference`, ascending. There may be none.
    fn label(&self, document: &Document, reference: &str) -> Vec<usize>;

    /// How much each sentence belongs in the summary, from 0 to 1, if the labeler knows more than
    /// yes and no. A head trains on these in place of the labels.
    fn targets(&self, _document: &Document, _reference: &str) -> Option<Vec<f32>> {
        None
    }

    /// [`Labeler::label`] and [`Labeler::targets`] at once, for a labeler whose one search gives both.
    fn label_with_targets(
        &self,
        document: &Document,
        reference: &str,
    ) -> (Vec<usize>, Option<Vec<f32>>) {
        (self.label(document, reference), self.targets(document, reference))
    }

    /// The names and values of whatever it takes to reproduce the labels.
    fn settings(&self) -> Vec<(&'static str, String)>;
}

macro_rules! forward {
    ($pointer:ident) => {
        impl<T: Summarizer + ?Sized> Summarizer for $pointer<T> {
            fn name(&self) -> &str {
                (**self).name()
            }

            fn summarize_with_progress(
                &self,
                document: &Document,
                length: Length,
                progress: &dyn Progress,
            ) -> Result<Summary> {
                (**self).summarize_with_progress(document, length, progress)
            }

            fn summarize_by_section(
                &self,
                document: &Document,
                length: Length,
                progress: &dyn Progress,
            ) -> Result<Summary> {
                (**self).summarize_by_section(document, length, progress)
            }

            fn questions(&self) -> Questions {
                (**self).questions()
            }
        }

        impl<T: QueryGenerator + ?Sized> QueryGenerator for $pointer<T> {
            fn query(&self, document: &Document) -> Result<Query> {
                (**self).query(document)
            }
        }
    };
}

forward!(Box);
forward!(Arc);
