use std::sync::Arc;

use mrcsum_core::Result;

use crate::documents::{self, Format};
use crate::options::Options;
use crate::record::{Fields, names};
use crate::{Field, Pair, Record, invalid};

/// A file or a record of a corpus, read but not yet parsed.
#[derive(Clone, Debug)]
pub struct Entry {
    options: Arc<Options>,
    place: String,
    source: Source,
    /// JSON whose `summary` is this document's.
    reference: Option<Vec<u8>>,
    /// About its whole corpus.
    warning: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum Source {
    File(Format, Vec<u8>),
    Json(Vec<u8>),
    Row(Fields),
}

impl Entry {
    pub(crate) fn new(
        options: Arc<Options>,
        place: String,
        source: Source,
        warning: Option<String>,
    ) -> Self {
        Self { options, place, source, reference: None, warning }
    }

    pub(crate) fn with_reference(self, reference: Option<Vec<u8>>) -> Self {
        Self { reference, ..self }
    }

    /// Its file, and its line or its number in a corpus: `news.jsonl:12`, `news.parquet#12`.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// The id that its document would have, even if the rest of it cannot be parsed.
    pub fn id(&self) -> String {
        let fields = match &self.source {
            Source::File(..) => None,
            Source::Json(bytes) => Fields::parse(bytes.clone(), &self.options).ok(),
            Source::Row(fields) => Some(fields.clone()),
        };
        let id = |mut fields: Fields| {
            fields.rename(&names::find(&fields, Field::Id, &self.options).ok()??, "id");
            Some(fields.id(&self.place))
        };
        fields.and_then(id).unwrap_or_else(|| self.place.clone())
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        match &self.source {
            Source::File(_, bytes) | Source::Json(bytes) => bytes.len(),
            Source::Row(fields) => fields.size(),
        }
    }

    /// Feeds `take` its place and contents, for a checksum that tells whether an input has changed.
    pub fn contents(&self, mut take: impl FnMut(&[u8])) {
        take(self.place.as_bytes());
        match &self.source {
            Source::File(_, bytes) | Source::Json(bytes) => take(bytes),
            Source::Row(fields) => take(&serde_json::to_vec(&fields.map).unwrap_or_default()),
        }
        self.reference.iter().for_each(|reference| take(reference));
    }

    /// Parses it, and finds its sentences. A document without any is an error.
    pub fn parse(self) -> Result<Record> {
        let Self { options, place, source, reference, warning } = self;
        let from_fields = |mut fields: Fields| {
            if let Some(reference) = reference {
                let mut about = Fields::parse(reference, &options)
                    .map_err(|error| error.at("its summary file"))?;
                about.map.retain(|name, _| name == "summary" || name == "topic_sentences");
                fields.map.extend(about.map);
            }
            fields.warnings.extend(warning);
            Record::from_fields(fields, &place, &options)
        };
        match source {
            Source::File(format, bytes) => documents::read(format, bytes, &options)
                .and_then(|(document, summary)| Record::from_document(document, summary, &place)),
            Source::Json(bytes) => Fields::parse(bytes, &options).and_then(from_fields),
            Source::Row(fields) => from_fields(fields),
        }
        .map(|record| options.korean.iter().cloned().fold(record, Record::with_korean))
        .map_err(|error| error.at(&place))
    }

    /// Parses it as a row of `{id, reference, candidate}`.
    pub fn parse_pair(self) -> Result<Pair> {
        match self.source {
            Source::File(..) => {
                Err(invalid("expected JSON Lines or a table of {id, reference, candidate}"))
            }
            Source::Json(bytes) => Fields::parse(bytes, &self.options),
            Source::Row(fields) => Ok(fields),
        }
        .and_then(|fields| fields.pair(&self.place))
        .map_err(|error| error.at(&self.place))
    }
}
