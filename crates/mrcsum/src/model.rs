use std::fmt;
use std::sync::Arc;

use mrcsum_core::{Document, Length, Progress, Result, Summarizer, Summary};

use crate::Loader;

/// A loaded summarizer: a trained model or a baseline. Clones share it.
#[derive(Clone)]
pub struct Model(pub(crate) Arc<dyn Summarizer>);

impl Model {
    /// Loads a model by name, or a folder written by training. [`Loader`] has the options.
    ///
    /// | name | what it is |
    /// |---|---|
    /// | `auto` | `paper` for a long document with sections, and `news` for any other |
    /// | `news` | MRCSum for English articles; it downloads a 91 MB encoder once |
    /// | `paper` | TSTR for scientific papers, over the same encoder |
    /// | `lite` | MRCSum's head on surface features alone: no download, and far faster |
    /// | `lead`, `lexrank`, `lsa`, `textrank` | the classic baselines |
    ///
    /// A folder that has one of these names is given as `./news`.
    pub fn load(name: &str) -> Result<Self> {
        Loader::new().load(name)
    }

    /// Summarizes plain text. A heading on its first line is taken as its title.
    pub fn summarize_text(&self, text: &str, length: Length) -> Result<Summary> {
        self.summarize(&mrcsum_text::parse(text), length)
    }

    /// Summarizes a document.
    pub fn summarize(&self, document: &Document, length: Length) -> Result<Summary> {
        self.0.summarize(document, length)
    }
}

impl Summarizer for Model {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        self.0.summarize_with_progress(document, length, progress)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.name()).finish()
    }
}
