use std::collections::HashSet;
use std::sync::Arc;

use mrcsum_baselines::Bm25;
use mrcsum_core::{
    Document, Error, ErrorKind, Length, Progress, Questions, Result, SectionKind, Summarizer,
    Summary,
};
use mrcsum_encoder::Lazy;
use mrcsum_text::{is_asked_in_english, is_english};

use super::{Assembly, Trained};
use crate::folder::Folder;

/// The models for articles, papers and other languages. A build that lacks the first of a list
/// uses the next.
const CHOICES: [&[&str]; 3] = [
    &["news", "lite", "multilingual", "paper"],
    &["paper", "news", "lite", "multilingual"],
    &["multilingual", "lite", "news", "paper"],
];

/// The models for questions in English, and in any language. Without one, BM25 answers.
const ANSWERING: [&[&str]; 2] = [&["focus", "focus-multilingual"], &["focus-multilingual"]];

const ARTICLE: usize = 0;
const PAPER: usize = 1;
const OTHER_LANGUAGE: usize = 2;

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
            assembly,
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
        self.load(
            &self.models[if is_english(document) { ARTICLE } else { OTHER_LANGUAGE }],
            progress,
        )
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
        length.validate()?;
        document.require_sentences()?;
        let model = if document.question().is_some() {
            document.require_question()?;
            match &self.answering[usize::from(!is_asked_in_english(document))] {
                Some(model) => model,
                None => return Bm25.summarize_with_progress(document, length, progress),
            }
        } else {
            &self.models[match is_english(document) {
                false => OTHER_LANGUAGE,
                true if is_paper(document) => PAPER,
                true => ARTICLE,
            }]
        };
        self.load(model, progress)
            .map_err(|error| error.at(document.id()))?
            .summarize_with_progress(document, length, progress)
    }

    fn questions(&self) -> Questions {
        Questions::Optional
    }
}

fn first_shipped(names: &[&'static str]) -> Option<&'static str> {
    names.iter().copied().find(|name| Folder::is_shipped(name))
}

/// News features have subheadings too, so headings that a paper would not use need a longer text.
fn is_paper(document: &Document) -> bool {
    let words: usize = document.sentences().iter().map(|sentence| sentence.word_count()).sum();
    let headed = || document.sections().iter().filter(|section| section.heading().is_some());
    let kinds: HashSet<_> =
        headed().map(|section| section.kind()).filter(|&kind| kind != SectionKind::Other).collect();
    words >= 1000 && kinds.len() >= 2 || words >= 2500 && headed().count() >= 3
}
