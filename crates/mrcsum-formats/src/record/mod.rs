//! Records: their fields' names, their shapes, and their labels.

mod benchmarks;
mod body;
mod fields;
mod length;
pub(crate) mod names;

use std::sync::Arc;

use mrcsum_core::{Document, Error, ErrorKind, KoreanAnalyzer, Length, Remedy, Result};
use serde_json::{Map, Value, json};

pub use fields::Pair;
pub(crate) use fields::{Fields, strings};
pub use names::Field;

use crate::corpora::korean;
use crate::invalid;
use crate::options::Options;

/// The newest version of labels. It adds `labeler.fields`, and a record without that is written as 1.
const LABELS_VERSION: u64 = 2;

/// A document, and what its corpus says about it.
#[derive(Clone, Debug)]
pub struct Record {
    document: Document,
    place: String,
    /// Or why it cannot be read, which only those who need it are told.
    summary: Result<Option<String>>,
    question: Result<Option<String>>,
    fields: Fields,
}

impl Record {
    pub(crate) fn with_korean(self, analyzer: Arc<dyn KoreanAnalyzer>) -> Self {
        Self { document: self.document.with_korean(analyzer), ..self }
    }

    pub(crate) fn from_document(
        document: Document,
        summary: Option<String>,
        place: &str,
    ) -> Result<Self> {
        if document.require_sentences().is_err() {
            let has_heading = document.sections().iter().any(|section| section.heading().is_some());
            let cause = if has_heading {
                "the document is empty but for its headings"
            } else {
                "the document is empty"
            };
            return Err(Error::new(ErrorKind::EmptyDocument, cause));
        }
        Ok(Self {
            document: document.with_id(place),
            place: place.into(),
            summary: Ok(summary),
            question: Ok(None),
            fields: Fields::default(),
        })
    }

    pub(crate) fn from_fields(mut fields: Fields, place: &str, options: &Options) -> Result<Self> {
        benchmarks::unwrap(&mut fields, options.splitter.keeps_all_sections());
        korean::unwrap(&mut fields)?;
        let question = question(&fields, options);
        let problem = names::standardize(&mut fields, options)?;
        benchmarks::flatten(&mut fields);
        // A record says what its title is, so a first heading is not taken for one.
        let title = fields.title();
        let document = body::body(&fields, options)?.with_title(&title);
        let document =
            std::mem::take(&mut fields.warnings).into_iter().fold(document, Document::with_warning);
        let record = Self::from_document(document, None, place)?;
        let mut document = record.document.with_id(fields.id(place));
        if let Some(extract) =
            korean::extract(&fields, &document).filter(|_| fields.get("extract").is_none())
        {
            fields.map.insert("extract".into(), extract.into());
        }
        if Field::Question.given(options).is_some() {
            document = document.with_question(&question.clone()?.unwrap_or_default());
        }
        Ok(Self {
            document,
            question,
            summary: problem.map_or_else(|| fields.lines("summary"), Err),
            fields,
            ..record
        })
    }

    /// The record with its `question`, if it has one, asked of its document.
    pub fn asked(self) -> Result<Self> {
        Ok(match self.question.clone().map_err(|error| error.at(&self.place))? {
            Some(question) => Self { document: self.document.with_question(&question), ..self },
            None => self,
        })
    }

    /// The length in its field `name`, if it has that: an object with one of `sentences`, `words`,
    /// `tokens`, `ratio` and `threshold`.
    pub fn length(&self, name: &str) -> Result<Option<Length>> {
        let Some(value) = self.fields.get(name) else { return Ok(None) };
        length::read(value).map_err(|error| error.at(format_args!("{}: `{name}`", self.place)))
    }

    /// The document.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The document, without the rest.
    pub fn into_document(self) -> Document {
        self.document
    }

    /// See [`Entry::place`](crate::Entry::place).
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The reference summary.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_ref().ok()?.as_deref()
    }

    /// The reference summary, or an error that names the record if it has none or a blank one.
    pub fn require_summary(&self) -> Result<&str> {
        self.summary.as_ref().map_err(|error| error.clone().at(&self.place))?;
        self.summary().filter(|summary| !summary.trim().is_empty()).ok_or_else(|| {
            invalid("the record has no `summary`")
                .with_remedy(Remedy::Field("summary"))
                .at(&self.place)
        })
    }

    /// The reference summary, or without one the sentences of its `extract`, a line each.
    pub fn reference(&self) -> Result<String> {
        let sentence = |index: usize| self.document.sentences()[index].text();
        match (self.require_summary(), self.extract()?) {
            (Ok(summary), _) => Ok(summary.into()),
            (Err(_), Some(extract)) => {
                Ok(Vec::from_iter(extract.into_iter().map(sentence)).join("\n"))
            }
            (Err(error), None) => Err(error),
        }
    }

    /// The indices of the sentences that were labelled as its summary, or as its question's answer.
    pub fn extract(&self) -> Result<Option<Vec<usize>>> {
        extract(&self.fields, self.document.sentences().len())
            .map_err(|error| error.at(&self.place))
    }

    /// The soft target of each sentence.
    pub fn targets(&self) -> Result<Option<Vec<f32>>> {
        let target = |value: &Value| {
            value.as_f64().filter(|target| (0.0..=1.0).contains(target)).map(|target| target as f32)
        };
        let targets = |value: &Value| {
            value
                .as_array()
                .filter(|all| all.len() == self.document.sentences().len())?
                .iter()
                .map(target)
                .collect()
        };
        self.fields
            .read("targets", "a number from 0 to 1 for each sentence", targets)
            .map_err(|error| error.at(&self.place))
    }

    /// The record as a line of a corpus, with all its fields and with `sentences`, `extract`,
    /// any soft `targets` and the `labeler`'s settings.
    pub fn to_labelled_json(
        &self,
        extract: &[usize],
        targets: Option<&[f32]>,
        settings: &[(&str, String)],
    ) -> String {
        let mut labeler: Map<String, Value> =
            settings.iter().map(|(name, value)| ((*name).into(), value.as_str().into())).collect();
        let mut fields =
            if self.fields.map.is_empty() { self.as_fields() } else { self.fields.map.clone() };
        fields.entry("id").or_insert_with(|| self.document.id().into());
        if self.fields.content("sentences").is_none() {
            fields.insert(
                "sentences".into(),
                self.document.sentences().iter().map(|sentence| sentence.text()).collect(),
            );
        }
        fields.insert("extract".into(), extract.into());
        fields.remove("targets");
        let rounded = |target: &f32| (f64::from(*target) * 1e4).round() / 1e4;
        fields.extend(
            targets.map(|targets| ("targets".into(), targets.iter().map(rounded).collect())),
        );
        // The record keeps its own `text`, and the labels say which field was read in its place.
        for (name, given, own) in &self.fields.displaced {
            let read = fields.insert((*name).into(), own.clone());
            fields.extend(read.map(|read| (given.clone(), read)));
            labeler.entry("fields").or_insert_with(|| json!({}))[name] = given.as_str().into();
        }
        let version = if self.fields.displaced.is_empty() { 1 } else { LABELS_VERSION };
        labeler.insert("format_version".into(), version.into());
        fields.insert("labeler".into(), labeler.into());
        Fields { map: fields, exact: self.fields.exact.clone(), ..Fields::default() }.to_json()
    }

    /// The fields of a document that was a file of its own.
    fn as_fields(&self) -> Map<String, Value> {
        let sections = self.document.sections().iter().map(|section| {
            let sentences = &self.document.sentences()[section.sentences()];
            let text =
                sentences.iter().map(|sentence| sentence.text()).collect::<Vec<_>>().join(" ");
            json!({"heading": section.heading(), "text": text})
        });
        let fields = [
            ("title", json!(self.document.title())),
            ("summary", json!(self.summary())),
            ("sections", sections.collect()),
        ];
        fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
    }
}

fn question(fields: &Fields, options: &Options) -> Result<Option<String>> {
    let Some(key) = names::find(fields, Field::Question, options)? else { return Ok(None) };
    fields.read(&key, "a string", |value| value.as_str().map(String::from))
}

fn extract(fields: &Fields, sentences: usize) -> Result<Option<Vec<usize>>> {
    let version = fields.get("labeler").and_then(|labeler| labeler["format_version"].as_u64());
    if let Some(version) = version.filter(|&version| version > LABELS_VERSION) {
        return Err(invalid(format!(
            "labels of format version {version} are newer than this mrcsum reads: upgrade mrcsum"
        )));
    }
    let indices = |value: &Value| {
        value.as_array()?.iter().map(|index| index.as_u64()?.try_into().ok()).collect()
    };
    let extract: Option<Vec<usize>> =
        fields.read("extract", "a list of sentence indices from 0", indices)?;
    if let Some(index) = extract.iter().flatten().find(|&&index| index >= sentences) {
        return Err(invalid(format!(
            "`extract` has index {index}, but there are {sentences} sentences, counted from 0"
        )));
    }
    Ok(extract)
}
