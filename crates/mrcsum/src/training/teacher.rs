//! Distilling: another model's scores as labels.

use std::path::Path;

use mrcsum_core::{
    Document, Error, ErrorKind, Length, Questions, Result, ScoredSentence, Summarizer,
};

use super::options::Training;
use crate::{Loader, Model};

/// The model of a recipe's `data.teacher`.
pub(super) struct Teacher {
    model: Model,
    length: Length,
}

impl Teacher {
    /// Its states go to `cache`, so that a resumed run does not encode them again.
    pub(super) fn of(training: &Training<'_>, cache: &Path) -> Result<Option<Self>> {
        let data = &training.recipe.0.data;
        let Some(name) = &data.teacher else { return Ok(None) };
        let loader = Loader::new()
            .with_backend(training.backend.clone())
            .with_cache(cache)
            .with_skimming(false)
            .with_progress(training.progress);
        let model = loader.load(name).map_err(|error| error.at("data.teacher"))?;
        if model.questions() == Questions::Required {
            let cause = format!("`{name}` answers questions, and labels no summaries");
            return Err(Error::new(ErrorKind::Setting, cause).at("data.teacher"));
        }
        Ok(Some(Self { model, length: Length::Sentences(data.oracle_sentences) }))
    }

    /// The sentences that it picks, and its score for each of the document's.
    pub(super) fn label(&self, document: &Document) -> Result<(Vec<usize>, Option<Vec<f32>>)> {
        let summary = self.model.summarize(document, self.length)?;
        let scores = summary.sentences().iter().map(ScoredSentence::score);
        Ok((summary.indices(), Some(scores.collect())))
    }
}
