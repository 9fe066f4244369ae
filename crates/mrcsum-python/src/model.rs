//! A model, and the requests that it takes.

use std::path::PathBuf;
use std::sync::Arc;

use mrcsum::encoder::BudgetTokenizer;
use mrcsum::formats::Reader;
use mrcsum::{Document, Event, Length, Loader, Progress, Result, Summarizer, TokenCounter, text};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::errors::{exception, setting};
use crate::outcome::Outcome;
use crate::workers;

#[pyclass(frozen)]
pub(crate) struct Model {
    model: mrcsum::Model,
    counter: Option<Arc<dyn TokenCounter>>,
}

#[derive(FromPyObject)]
enum Source {
    Text(String),
    /// Each one's id, title and text.
    Passages(Vec<(String, String, String)>),
    /// A path, and its encoding.
    File(PathBuf, Option<String>),
}

/// An id, what to read, a question and a title.
#[derive(FromPyObject)]
struct Request(String, Source, Option<String>, Option<String>);

/// Sentences, words, tokens, a ratio and a threshold.
#[derive(FromPyObject)]
struct Lengths(Option<isize>, Option<isize>, Option<isize>, Option<f64>, Option<f32>);

#[pymethods]
impl Model {
    #[new]
    fn load(
        py: Python<'_>,
        name: PathBuf,
        encoder: Option<PathBuf>,
        read_all: bool,
        budget_tokenizer: Option<PathBuf>,
    ) -> PyResult<Self> {
        workers::run(py, move |progress| {
            let mut loader = Loader::new().with_progress(progress).with_skimming(!read_all);
            if let Some(folder) = encoder {
                loader = loader.with_encoder_folder(folder);
            }
            let counter = budget_tokenizer.map(|name| BudgetTokenizer::load(name, progress));
            let counter = counter.transpose()?.map(|counter| Arc::new(counter) as _);
            Ok(Self { model: loader.load(name)?, counter })
        })
    }

    #[staticmethod]
    fn checksum(name: PathBuf) -> PyResult<String> {
        Loader::new().checksum(name).map_err(exception)
    }

    fn name(&self) -> &str {
        self.model.name()
    }

    /// An [`Outcome`] or an exception for each request. Unless it `goes_on`, the first is raised.
    fn summarize(
        &self,
        py: Python<'_>,
        requests: Vec<Request>,
        lengths: Lengths,
        by_section: bool,
        goes_on: bool,
    ) -> PyResult<Vec<Py<PyAny>>> {
        let (model, counter) = (self.model.clone(), self.counter.clone());
        let light = match &requests[..] {
            [Request(_, Source::Text(text), ..)] if !model.uses().encoder => Some(text.len()),
            _ => None,
        };
        let work = move |progress: &dyn Progress| -> Result<Vec<Result<Outcome>>> {
            let (length, total) = (lengths.length()?, requests.len());
            let summarize = |request: Request| {
                let mut document = request.document()?;
                if let Some(counter) = &counter {
                    document = document.with_token_counter(counter.clone());
                }
                let summary = match by_section {
                    true => model.summarize_by_section(&document, length, progress)?,
                    false => model.summarize_with_progress(&document, length, progress)?,
                };
                Ok(Outcome { document, summary })
            };
            let one = |(done, request)| {
                // A model without an encoder reports nothing, and so would never be cancelled.
                progress.report(Event::Work { stage: "summarizing", done, total })?;
                match summarize(request) {
                    Err(error) if !goes_on => Err(error),
                    result => Ok(result),
                }
            };
            requests.into_par_iter().enumerate().with_max_len(1).map(one).collect()
        };
        let results = match light {
            Some(bytes) => workers::run_light(py, bytes, work)?,
            None => workers::run(py, work)?,
        };
        let object = |result| match result {
            Ok(outcome) => Ok(Py::new(py, outcome)?.into_any()),
            Err(error) => Ok(exception(error).into_value(py).into_any()),
        };
        results.into_iter().map(object).collect()
    }
}

impl Model {
    pub(crate) fn inner(&self) -> mrcsum::Model {
        self.model.clone()
    }
}

impl Request {
    fn document(self) -> Result<Document> {
        let Self(id, source, question, title) = self;
        let mut document = match source {
            Source::Text(text) => text::parse(&text).with_id(id),
            Source::Passages(all) => {
                let part = |(id, title, text): (String, String, String)| {
                    text::parse(&text).with_title(&title).with_id(id)
                };
                Document::join(all.into_iter().map(part)).with_id(id)
            }
            Source::File(path, None) => Reader::new().document(path)?,
            Source::File(path, Some(label)) => {
                Reader::new().with_encoding(&label)?.document(path)?
            }
        };
        if let Some(question) = question {
            if question.trim().is_empty() {
                return Err(setting("the question is empty").at(document.id()));
            }
            document = document.with_question(&question);
        }
        Ok(match title {
            Some(title) => document.with_title(&title),
            None => document,
        })
    }
}

impl Lengths {
    fn length(self) -> Result<Length> {
        // A negative count is refused as 0 is.
        let count = |count: Option<isize>| count.map(|count| count.max(0).unsigned_abs());
        let given = [
            count(self.0).map(Length::Sentences),
            count(self.1).map(Length::Words),
            count(self.2).map(Length::Tokens),
            self.3.map(Length::Ratio),
            self.4.map(Length::Threshold),
        ];
        match Vec::from_iter(given.into_iter().flatten())[..] {
            [] => Ok(Length::Auto),
            [length] => length.validate(),
            _ => Err(setting("give only one of sentences, words, tokens, ratio and threshold")),
        }
    }
}
