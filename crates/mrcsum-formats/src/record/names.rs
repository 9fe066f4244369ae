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
            Ok(Some(key)) => {
                if field == Field::Id {
                    let exact = fields.exact.remove(&key);
                    fields.exact.extend(exact.map(|exact| ("id".into(), exact)));
                }
                moves.extend(fields.map.remove(&key).map(|value| (field.name(), key, value)));
            }
            Ok(None) => {}
            Err(cause) if field == Field::Summary => problem = Some(cause),
            Err(cause) => return Err(cause),
        }
    }
    if Field::Text.given(options).is_some() && fields.get("labeler").is_none() {
        fields.map.retain(|name, _| !["sentences", "sections"].contains(&name.as_str()));
    }
    for (name, key, value) in moves {
        let own = fields.map.insert(name.into(), value).filter(|own| !own.is_null());
        fields.displaced.extend(own.map(|own| (name, key, own)));
    }
    Ok(problem)
}

fn keys(fields: &Fields, names: &[&str]) -> Vec<String> {
    fields.map.keys().filter(|key| names.contains(&plain(key).as_str())).cloned().collect()
}

pub(crate) fn find(fields: &Fields, field: Field, options: &Options) -> Result<Option<String>> {
    let own = field.name();
    let labelled = || fields.get("labeler")?["fields"][own].as_str();
    let given = field.given(options).or_else(labelled);
    if let Some(exact) = Some(given.unwrap_or(own)).filter(|name| fields.map.contains_key(*name)) {
        return Ok(Some(exact.into()));
    }
    let has_body = field == Field::Text
        && ["sentences", "sections"].iter().any(|name| fields.content(name).is_some());
    let is_taken = |key: &String| {
        options.fields.iter().any(|(other, name)| *other != field && plain(name) == plain(key))
    };
    let tier = |names: &&[&str]| {
        let mut found = keys(fields, names);
        found.retain(|key| !is_taken(key) && (!has_body || plain(key) == own));
        if found.iter().any(|key| fields.content(key).is_some()) {
            found.retain(|key| fields.get(key).is_none() || fields.content(key).is_some());
        }
        Some(found).filter(|found| !found.is_empty())
    };
    let found = match given {
        Some(given) => keys(fields, &[&plain(given)]),
        None => field.tiers().iter().find_map(tier).unwrap_or_default(),
    };
    let doubt = |a: &str, b: &str| {
        Err(invalid(format!("both `{a:.40}` and `{b:.40}` could be the {own}"))
            .with_remedy(Remedy::Field(own)))
    };
    match (&found[..], given) {
        ([], Some(given)) if field != Field::Title => {
            Err(invalid(format!("the record has no `{given}`; it has: {}", fields.names())))
        }
        ([], _) => Ok(None),
        ([key], None)
            if field == Field::Text
                && let Some(other) = rival(fields, key, options) =>
        {
            doubt(key, other)
        }
        ([key], _) => Ok(Some(key.clone())),
        ([a, b, ..], _) => doubt(a, b),
    }
}

/// A field of no known name that reads more like a text than `key` does, whose name may as well be
/// that of a publisher or a file.
fn rival<'a>(fields: &'a Fields, key: &str, options: &Options) -> Option<&'a String> {
    let words = |text: &str| {
        text.split_whitespace().count() + text.matches(mrcsum_core::is_unspaced).count() / 2
    };
    let own = fields
        .get(key)?
        .as_str()
        .filter(|own| words(own) < 8 && !mrcsum_text::is_terminated(own))?;
    let least = if matches!(&*plain(key), "source" | "input") { words(own) } else { 12 };
    let others =
        fields.map.iter().filter(|(name, _)| !is_known(name, options) && plain(name) != "question");
    let sizes = others.filter_map(|(name, value)| Some((words(value.as_str()?), name)));
    sizes.max().filter(|&(size, _)| size > least).map(|(_, name)| name)
}
