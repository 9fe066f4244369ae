use std::collections::HashMap;
use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};

use crate::corpora::{self, Rows};
use crate::documents::Format;
use crate::entry::Source;
use crate::identify::{Content, identify};
use crate::options::{Options, Size};
use crate::record::Fields;
use crate::record::names::{find, plain};
use crate::{Field, cut_off, encoding, invalid};

/// Where a row may have its summary. The first that it has counts.
const KEYS: [&str; 12] = [
    "candidate",
    "prediction",
    "pred",
    "predicted",
    "predictedsummary",
    "generated",
    "generatedsummary",
    "generatedtext",
    "output",
    "summarytext",
    "hypothesis",
    "summary",
];

/// The summaries that another system wrote for a corpus. See [`Reader::outputs`](crate::Reader::outputs).
#[derive(Clone, Debug)]
pub struct Outputs {
    name: String,
    summaries: Vec<String>,
    /// Empty where they are in the corpus's order.
    by_id: HashMap<String, usize>,
    /// Where the summaries are under the corpus's own name for a reference, the row's other texts.
    other_keys: Vec<String>,
}

impl Outputs {
    pub(crate) fn read(path: &Path, options: &Options) -> Result<Self> {
        let name = path.display().to_string();
        let file = std::fs::File::open(path).map_err(|error| Error::io(path, error))?;
        let mut outputs = Self {
            name: name.clone(),
            summaries: Vec::new(),
            by_id: HashMap::new(),
            other_keys: Vec::new(),
        };
        let (content, stream) =
            identify(&name, Box::new(file), options).map_err(|error| error.at(&name))?;
        match content {
            Content::Lines => {
                outputs.add(corpora::lines(stream, options.clone().into()), options)?
            }
            Content::Values => {
                outputs.add(corpora::values(stream, false, options.clone().into()), options)?
            }
            Content::Document(Format::Text | Format::Unnamed) => {
                let text = (options.read(stream, Size::Binary, cut_off))
                    .and_then(|bytes| encoding::decode(bytes, None, options))
                    .map_err(|error| error.at(&name))?;
                let text = text.0.trim_start_matches('\u{feff}').replace("\r\n", "\n");
                outputs.summaries = text.split_terminator(['\n', '\r']).map(by_sentence).collect();
            }
            _ => return Err(invalid("expected JSON, or text with a summary a line").at(name)),
        }
        match outputs.summaries.is_empty() {
            true => Err(Error::new(ErrorKind::EmptyDocument, "it has no summaries").at(name)),
            false => Ok(outputs),
        }
    }

    fn add(&mut self, rows: Rows<'_>, options: &Options) -> Result<()> {
        for (suffix, source) in rows {
            let added = source.and_then(|source| match source {
                Source::Json(bytes) => match serde_json::from_slice::<String>(&bytes) {
                    Ok(summary) => self.push(None, &summary),
                    Err(_) => self.add_row(&Fields::parse(bytes, options)?, options),
                },
                _ => Err(invalid("expected a JSON object")),
            });
            added.map_err(|error| error.at(format_args!("{}{suffix}", self.name)))?;
        }
        Ok(())
    }

    fn add_row(&mut self, fields: &Fields, options: &Options) -> Result<()> {
        let key = |wanted: &str| fields.map.keys().find(|key| plain(key) == wanted);
        let summary = KEYS.into_iter().find_map(key);
        let summary = summary.ok_or_else(|| invalid("the row has no `summary` or `candidate`"))?;
        // mrcsum's own output has `id`, whatever the corpus called it.
        let id = find(fields, Field::Id, options).ok().flatten().or_else(|| key("id").cloned());
        if plain(summary) == "summary" && key("model").is_none() && self.summaries.is_empty() {
            let is_other = |name: &&String| {
                *name != summary && Some(*name) != id.as_ref() && fields.lines(name).is_ok()
            };
            self.other_keys = fields.map.keys().filter(is_other).take(20).cloned().collect();
        }
        let id = id.filter(|key| fields.get(key).is_some()).map(|key| {
            let mut fields = fields.clone();
            fields.rename(&key, "id");
            fields.id("")
        });
        self.push(id, &fields.lines(summary)?.unwrap_or_default())
    }

    fn push(&mut self, id: Option<String>, summary: &str) -> Result<()> {
        let index = self.summaries.len();
        if self.by_id.len() != if id.is_some() { index } else { 0 } {
            return Err(invalid("some rows have an `id` and some have none"));
        }
        if id.is_some_and(|id| self.by_id.insert(id, index).is_some()) {
            return Err(invalid("an earlier row has the same `id`"));
        }
        self.summaries.push(by_sentence(summary));
        Ok(())
    }

    /// The summary, a sentence a line, of the document that has this `id` and is at `index` in the
    /// corpus.
    pub fn summary(&self, id: &str, index: usize) -> Result<&str> {
        let index = if self.by_id.is_empty() { Some(&index) } else { self.by_id.get(id) };
        let summary = index.and_then(|&index| self.summaries.get(index));
        summary.map(String::as_str).ok_or_else(|| {
            invalid(format_args!("it has no summary of the document {id}")).at(&self.name)
        })
    }

    /// Whether the summaries go by their documents' ids, which must then differ.
    pub fn is_by_id(&self) -> bool {
        !self.by_id.is_empty()
    }

    /// For when every summary equals its reference. Fails if the file looks like the corpus itself,
    /// with the summaries under a key that is not read.
    pub fn check_not_references(&self) -> Result<()> {
        if self.other_keys.is_empty() {
            return Ok(());
        }
        let others = self.other_keys.join(", ");
        let cause = format!(
            "its `summary` is the reference: name the key of the system's own `prediction`; it also has: {others}"
        );
        Err(invalid(cause).at(&self.name))
    }

    /// Fails if the summaries go by their order and there are not as many as `documents`, since
    /// they may then belong to other documents.
    pub fn check_count(&self, documents: usize) -> Result<()> {
        let count = self.summaries.len();
        // An editor may have added blank lines at the end.
        let fits =
            self.summaries.get(documents..).is_some_and(|rest| rest.iter().all(String::is_empty));
        if self.by_id.is_empty() && !fits {
            let cause = format!("it has {count} summaries without ids, for {documents} documents");
            return Err(invalid(cause).at(&self.name));
        }
        Ok(())
    }
}

/// `summary` with a sentence a line, as ROUGE-Lsum needs. BertSum writes `<q>` between sentences, and
/// PEGASUS `<n>`.
fn by_sentence(summary: &str) -> String {
    let mut lines = summary.trim().replace("<q>", "\n").replace("<n>", "\n");
    if !lines.contains('\n') {
        let document = mrcsum_text::parse(&lines);
        for sentence in document.sentences().iter().skip(1).rev() {
            lines.insert(sentence.range().start(), '\n');
        }
    }
    lines
}
