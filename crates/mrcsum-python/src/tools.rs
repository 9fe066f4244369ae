//! Keywords, ROUGE, labels and the command.

use std::ffi::OsString;
use std::sync::{Arc, LazyLock};

use mrcsum::query::{KeyBert, TextRank, Vocabulary};
use mrcsum::rouge::{Rouge, Scores};
use mrcsum::{KeywordExtractor, Loader, text};
use pyo3::prelude::*;

use crate::errors::setting;
use crate::model::Model;
use crate::outcome::spans;
use crate::workers;

/// By KeyBERT over the encoder of `model`, or without one by TextRank.
#[pyfunction]
pub(crate) fn keywords(
    py: Python<'_>,
    text: String,
    count: isize,
    model: Option<PyRef<'_, Model>>,
) -> PyResult<Vec<(String, f32)>> {
    static VOCABULARY: LazyLock<mrcsum::Result<Arc<Vocabulary>>> =
        LazyLock::new(|| Loader::new().vocabulary("lite"));
    let model = model.map(|model| model.inner());
    workers::run(py, move |progress| {
        let (document, count) = (text::parse(&text), at_least_one("count", count)?);
        document.require_sentences()?;
        let found = match model {
            Some(model) => {
                KeyBert::new(model.embedder(&document, progress)?).keywords(&document, count)
            }
            None => TextRank::new().with_vocabulary(VOCABULARY.clone()?).keywords(&document, count),
        };
        Ok(found?.iter().map(|keyword| (keyword.text().into(), keyword.score())).collect())
    })
}

/// Each measure's name, and its precision, recall and F1.
#[pyfunction]
pub(crate) fn rouge(
    py: Python<'_>,
    reference: String,
    candidate: String,
    stem: bool,
) -> PyResult<Vec<(&'static str, [f64; 3])>> {
    workers::run_light(py, reference.len() + candidate.len(), move |_| {
        let scores = Rouge::new().with_stemming(stem).score(&reference, &candidate).all();
        let parts = scores.map(|score| [score.precision, score.recall, score.f1]);
        Ok(Scores::NAMES.into_iter().zip(parts).collect())
    })
}

/// The sentences, their spans, the extract and any targets.
type Labels = (Vec<String>, Vec<(usize, usize)>, Vec<usize>, Option<Vec<f32>>);

#[pyfunction]
pub(crate) fn oracle(
    py: Python<'_>,
    text: String,
    summary: String,
    method: String,
    max_sentences: Option<isize>,
) -> PyResult<Labels> {
    workers::run(py, move |_| {
        let most = max_sentences.map(|most| at_least_one("max_sentences", most)).transpose()?;
        let unknown =
            || setting(format!("`{method}` is not a method of labelling, as `greedy` is"));
        let (labeler, document) =
            (mrcsum::oracle::named(&method, most).ok_or_else(unknown)?, text::parse(&text));
        document.require_sentences()?;
        let (extract, targets) = labeler.label_with_targets(&document, &summary);
        let sentences = document.sentences().iter().map(|one| one.text().into()).collect();
        Ok((sentences, spans(&document), extract, targets))
    })
}

/// Runs the command line, and returns its exit status.
#[pyfunction]
pub(crate) fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| mrcsum_cli::main(arguments))
}

fn at_least_one(name: &str, count: isize) -> mrcsum::Result<usize> {
    (count > 0)
        .then(|| count.unsigned_abs())
        .ok_or_else(|| setting(format!("{name} must be at least 1")))
}
