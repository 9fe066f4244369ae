use mrcsum_core::{Document, Error, ErrorKind, Result, TextRange};
use serde_json::{Map, Value};

use crate::fields::{Fields, strings};
use crate::{Reader, invalid, too_large};

/// The version of the labels that [`Record::to_labelled_json`] writes.
const LABELS_VERSION: u64 = 1;

/// A document, and what its corpus says about it.
#[derive(Clone, Debug)]
pub struct Record {
    document: Document,
    place: String,
    summary: Option<String>,
    fields: Fields,
}

impl Record {
    pub(crate) fn from_document(document: Document, place: &str) -> Result<Self> {
        if document.require_sentences().is_err() {
            let has_heading = document.sections().iter().any(|section| section.heading().is_some());
            let cause = if has_heading {
                "the document is empty but for its headings"
            } else {
                "the document is empty"
            };
            return Err(Error::new(ErrorKind::EmptyDocument, cause));
        }
        Ok(Self { document, place: place.into(), summary: None, fields: Fields::default() })
    }

    pub(crate) fn from_fields(fields: Fields, place: &str, reader: Reader) -> Result<Self> {
        // A record says what its title is, so a first heading is not taken for one.
        let title = fields.read("title", "a string", Value::as_str)?.unwrap_or("");
        let document = body(&fields, reader)?.with_id(fields.id(place)?).with_title(title);
        Ok(Self {
            summary: fields.lines("summary")?,
            fields,
            ..Self::from_document(document, place)?
        })
    }

    /// The document.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The document, without the rest.
    pub fn into_document(self) -> Document {
        self.document
    }

    /// Its file, and for a corpus its line: `news.jsonl:12`.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The reference summary.
    pub fn summary(&self) -> Option<&str> {
        self.summary.as_deref()
    }

    /// The reference summary, or an error that names the record if it has none or a blank one.
    pub fn require_summary(&self) -> Result<&str> {
        self.summary()
            .filter(|summary| !summary.trim().is_empty())
            .ok_or_else(|| invalid("the record has no `summary`").at(&self.place))
    }

    /// The indices of the sentences that were labelled as its summary.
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
        labeler.insert("format_version".into(), LABELS_VERSION.into());
        let mut fields = self.fields.0.clone();
        fields.entry("id").or_insert_with(|| self.document.id().into());
        if self.fields.get("sentences").is_none() {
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
        fields.insert("labeler".into(), labeler.into());
        Value::Object(fields).to_string()
    }
}

fn body(fields: &Fields, reader: Reader) -> Result<Document> {
    let within_limit = |bytes: usize| match bytes > reader.max_bytes {
        true => Err(too_large("document", reader.max_bytes)),
        false => Ok(()),
    };
    let text = fields.read("text", "a string", Value::as_str)?;
    within_limit(text.map_or(0, str::len))?;
    let sections = fields
        .read("sections", "a list of {heading, text}", sections)?
        .filter(|sections| !sections.is_empty());
    within_limit(
        sections.iter().flatten().map(|(heading, text)| heading.len() + text.len()).sum(),
    )?;
    let split = match (text, sections) {
        (Some(text), Some(_)) => Some(
            reader
                .splitter
                .parse(text)
                .with_warning("`sections` was not read, since the record has `text`"),
        ),
        (Some(text), None) => Some(reader.splitter.parse(text)),
        (None, sections) => sections.map(|sections| reader.splitter.parse_sections(sections)),
    };
    let Some(sentences) = fields.read("sentences", "a list of strings", strings)? else {
        let names = || {
            fields
                .0
                .keys()
                .filter(|name| fields.get(name).is_some())
                .map(String::as_str)
                .collect::<Vec<_>>()
                .join(", ")
        };
        return split.ok_or_else(|| {
            invalid(format!(
                "the record needs `text`, `sentences` or `sections`; it has: {}",
                names()
            ))
        });
    };
    within_limit(sentences.iter().map(|sentence| sentence.len()).sum())?;
    Ok(match split {
        // A labelled paper keeps its sections.
        Some(split)
            if split
                .sentences()
                .iter()
                .map(|sentence| sentence.text())
                .eq(sentences.iter().copied()) =>
        {
            split
        }
        split => split
            .and_then(|split| locate(&split, &sentences))
            .unwrap_or_else(|| Document::from_sentences(&sentences)),
    })
}

fn sections(value: &Value) -> Option<Vec<(&str, &str)>> {
    fn section(value: &Value) -> Option<(&str, &str)> {
        let heading = value.get("heading").filter(|heading| !heading.is_null());
        Some((heading.map_or(Some(""), Value::as_str)?, value.get("text")?.as_str()?))
    }
    value.as_array()?.iter().map(section).collect()
}

/// Given `sentences` as ranges of the text of `split`, and under its headings, if they all stand in
/// it in order.
fn locate(split: &Document, sentences: &[&str]) -> Option<Document> {
    let text = split.text();
    // The text with each run of white space made one space, and where each of its words came from.
    let (mut collapsed, mut origins) = (String::new(), Vec::new());
    for word in text.split_whitespace() {
        origins.push((collapsed.len(), word.as_ptr().addr() - text.as_ptr().addr()));
        collapsed.extend([word, " "]);
    }
    let origin = |at: usize| {
        let (here, there) = origins[origins.partition_point(|&(start, _)| start <= at) - 1];
        there + at - here
    };
    let (mut builder, mut at) = (Document::builder(text), 0);
    let mut headings = split
        .sections()
        .iter()
        .filter_map(|section| Some((section.heading_range()?, section.kind())))
        .peekable();
    for sentence in sentences {
        let sentence = sentence.split_whitespace().collect::<Vec<_>>().join(" ");
        let start = at + collapsed[at..].find(&sentence).filter(|_| !sentence.is_empty())?;
        at = start + sentence.len();
        while let Some((heading, kind)) =
            headings.next_if(|(heading, _)| heading.end() <= origin(start))
        {
            // It fails only where a given sentence took the heading in, which is the giver's choice.
            let _ = builder.heading(heading, kind);
        }
        builder.sentence(TextRange::new(origin(start), origin(at))).ok()?;
    }
    Some(builder.build())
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
