//! The names that corpora give a record's fields.

use mrcsum_core::{Error, Remedy, Result};

use super::Fields;
use crate::invalid;
use crate::options::Options;

/// A field of a record, whose name [`Reader::with_field`](crate::Reader::with_field) can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// The name in output.
    Id,
    /// The title.
    Title,
    /// The document.
    Text,
    /// The reference summary.
    Summary,
    /// What is asked of the document. Once it is named, every record must have it, and documents
    /// carry it. Otherwise only [`Record::asked`](crate::Record::asked) reads it.
    Question,
}

/// Those that are given their own names. A question keeps the one that its corpus gave it.
const ALL: [Field; 4] = [Field::Text, Field::Summary, Field::Title, Field::Id];
/// Fields that go by one name, and whose values are lists.
const LISTS: [&str; 4] = ["sentences", "sections", "extract", "targets"];

impl Field {
    fn name(self) -> &'static str {
        self.tiers()[0][0]
    }

    /// Its names, as [`plain`] writes them. One of an earlier tier wins over one of a later, and two
    /// of one tier are ambiguous.
    #[rustfmt::skip]
    fn tiers(self) -> &'static [&'static [&'static str]] {
        match self {
            Self::Id => &[&["id"], &["articleid"], &["docid"], &["documentid"], &["paperid"], &["guid"], &["uid"]],
            Self::Question => &[&["question"]],
            Self::Title => &[&["title"], &["headline"], &["제목"]],
            Self::Text => &[
                &["text"],
                &["selftextwithouttldr"],
                &["article", "document", "documents", "src", "body", "content", "articletext", "fulltext",
                  "sourcetext", "selftext", "story", "dialogue", "본문", "내용"],
                &["source", "input"],
            ],
            Self::Summary => &[
                &["summary"],
                &["highlights", "tgt", "tldr", "gold", "reference", "요약"],
                &["abstract", "abstracttext"],
                &["target"],
            ],
        }
    }

    pub(super) fn given(self, options: &Options) -> Option<&str> {
        options.fields.iter().find(|(field, _)| *field == self).map(|(_, name)| name.as_str())
    }

    fn has_name(self, name: &str, options: &Options) -> bool {
        let name = plain(name);
        match self.given(options) {
            Some(given) => plain(given) == name,
            None => self.tiers().iter().any(|tier| tier.contains(&name.as_str())),
        }
    }
}

/// `Article_Text` and `article text` are one name.
pub(crate) fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(crate) fn is_list(name: &str) -> bool {
    LISTS.contains(&plain(name).as_str())
}

/// Whether a table with this column has something to summarize or to score.
pub(crate) fn is_text(name: &str, options: &Options) -> bool {
    name.len() < 200
        && (Field::Text.has_name(name, options)
            || ["sentences", "sections", "candidate"].contains(&plain(name).as_str()))
}

pub(crate) fn is_known(name: &str, options: &Options) -> bool {
    is_text(name, options)
        || name.len() < 200 && ALL.iter().any(|field| field.has_name(name, options))
}

/// Gives the fields their own names. Returns what is wrong with the summary's, which is an error
/// only for those who need it.
pub(super) fn standardize(fields: &mut Fields, options: &Options) -> Result<Option<Error>> {
    for name in LISTS {
        if let [key] = &keys(fields, &[name])[..] {
            fields.rename(key, name);
        }
    }
    let mut moves = Vec::new();
    let mut problem = None;
    for field in ALL {
        match find(fields, field, options) {
            Ok(key) => moves.extend(
                key.and_then(|key| fields.map.remove(&key))
                    .map(|value| (field.name().into(), value)),
            ),
            Err(cause) if field == Field::Summary => problem = Some(cause),
            Err(cause) => return Err(cause),
        }
    }
    if Field::Text.given(options).is_some() && fields.get("labeler").is_none() {
        fields.map.retain(|name, _| !["sentences", "sections"].contains(&name.as_str()));
    }
    fields.map.extend(moves);
    Ok(problem)
}

fn keys(fields: &Fields, names: &[&str]) -> Vec<String> {
    fields.map.keys().filter(|key| names.contains(&plain(key).as_str())).cloned().collect()
}

pub(crate) fn find(fields: &Fields, field: Field, options: &Options) -> Result<Option<String>> {
    let (own, given) = (field.name(), field.given(options));
    if let Some(exact) = Some(given.unwrap_or(own)).filter(|name| fields.map.contains_key(*name)) {
        return Ok(Some(exact.into()));
    }
    let has_body = field == Field::Text
        && ["sentences", "sections"].iter().any(|name| fields.get(name).is_some());
    let is_taken = |key: &String| {
        options.fields.iter().any(|(other, name)| *other != field && plain(name) == plain(key))
    };
    let tier = |names: &&[&str]| {
        let mut found = keys(fields, names);
        found.retain(|key| !is_taken(key) && (!has_body || plain(key) == own));
        Some(found).filter(|found| !found.is_empty())
    };
    let found = match given {
        Some(given) => keys(fields, &[&plain(given)]),
        None => field.tiers().iter().find_map(tier).unwrap_or_default(),
    };
    match (&found[..], given) {
        ([], Some(given)) if field != Field::Title => {
            Err(invalid(format!("the record has no `{given}`; it has: {}", fields.names())))
        }
        ([], _) => Ok(None),
        ([key], _) => Ok(Some(key.clone())),
        ([a, b, ..], _) => Err(invalid(format!("both `{a}` and `{b}` could be the {own}"))
            .with_remedy(Remedy::Field(own))),
    }
}
