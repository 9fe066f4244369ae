use std::sync::Arc;

use mrcsum_baselines::Bm25;
use mrcsum_core::{
    Document, Error, ErrorKind, Length, Progress, Questions, Result, Summarizer, Summary,
};
use mrcsum_encoder::Lazy;
use mrcsum_text::{is_asked_in_english, is_english};

use super::kind::Kind;
use super::{Assembly, Trained};
use crate::folder::Folder;

/// The models for each [`Kind`]. A build that lacks the first of a list uses the next.
const CHOICES: [&[&str]; 4] = [
    &["news", "lite", "general", "multilingual", "paper"],
    &["paper", "general", "news", "lite", "multilingual"],
    &["multilingual", "general", "lite", "news", "paper"],
    &["general", "lite", "paper", "multilingual", "news"],
];

/// The models for questions in English, and in any language. Without one, BM25 answers.
const ANSWERING: [&[&str]; 2] = [&["focus", "focus-multilingual"], &["focus-multilingual"]];

/// Hands each document to the model for its kind, which is loaded when the first such one comes.
pub(crate) struct Auto {
    assembly: Assembly,
    models: Vec<(&'static str, Lazy<Trained>)>,
    answering: [Option<(&'static str, Lazy<Trained>)>; 2],
}

impl Auto {
    pub(crate) fn new(assembly: Assembly) -> Result<Self> {
        if assembly.encoder.is_some() {
            let cause = "`auto` uses several encoders, so it cannot take one of your own";
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        Ok(Self {
            assembly: Assembly { is_automatic: true, ..assembly },
            models: Self::names()?.into_iter().map(|name| (name, Lazy::default())).collect(),
            answering: ANSWERING.map(|names| Some((first_shipped(names)?, Lazy::default()))),
        })
    }

    /// The model for each kind of document.
    pub(crate) fn names() -> Result<Vec<&'static str>> {
        let none = || Error::new(ErrorKind::Setting, "`auto` needs one of the models' features");
        CHOICES.into_iter().map(|names| first_shipped(names).ok_or_else(none)).collect()
    }

    /// The model for articles in the language of `document`.
    pub(crate) fn for_language(
        &self,
        document: &Document,
        progress: &dyn Progress,
    ) -> Result<Arc<Trained>> {
        let kind = if is_english(document) { Kind::Article } else { Kind::OtherLanguage };
        self.load(&self.models[kind as usize], progress)
    }

    /// The model for the question of `document`, or without one for its `kind`. A request that is
    /// bound to fail costs no download.
    fn choose(
        &self,
        document: &Document,
        kind: fn(&Document) -> Kind,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Option<Arc<Trained>>> {
        length.validate()?;
        document.require_sentences()?;
        let model = if document.question().is_some() {
            document.require_question()?;
            self.answering[usize::from(!is_asked_in_english(document))].as_ref()
        } else {
            Some(&self.models[kind(document) as usize])
        };
        let load = |model| self.load(model, progress).map_err(|error| error.at(document.id()));
        model.map(load).transpose()
    }

    fn load(
        &self,
        (name, model): &(&str, Lazy<Trained>),
        progress: &dyn Progress,
    ) -> Result<Arc<Trained>> {
        model.get(|| self.assembly.trained(name, progress))
    }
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
        match self.choose(document, Kind::of, length, progress)? {
            Some(model) => model.summarize_with_progress(document, length, progress),
            None => Bm25.summarize_with_progress(document, length, progress),
        }
    }

    /// A section is neither an article nor a paper, whatever its document is.
    fn summarize_by_section(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        match self.choose(document, |_| Kind::General, length, progress)? {
            Some(model) => model.summarize_by_section(document, length, progress),
            None => Bm25.summarize_by_section(document, length, progress),
        }
    }

    fn questions(&self) -> Questions {
        Questions::Optional
    }
}

fn first_shipped(names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| Folder::is_shipped(name))
}
