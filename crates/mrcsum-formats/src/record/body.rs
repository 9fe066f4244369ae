//! A record's `text`, `sentences`, `sections` or `documents` as a document.

use mrcsum_core::{Document, Error, ErrorKind, Remedy, Result, TextRange, collapse};
use serde_json::Value;

use super::fields::{Fields, strings};
use crate::invalid;
use crate::options::{Options, Size};

pub(super) fn body(fields: &Fields, options: &Options) -> Result<Document> {
    let within_limit = |bytes: usize| options.check(Size::Text, bytes);
    let split = match fields.get("text").and_then(Value::as_array) {
        Some(passages) if passages.iter().any(|passage| passage.get("text").is_some()) => {
            Some(joined(passages, options)?)
        }
        _ => single(fields, options)?,
    };
    let Some(sentences) = list(fields, "sentences", "a list of strings", strings)? else {
        return split.ok_or_else(|| match fields.map.contains_key("text") {
            true => Error::new(ErrorKind::EmptyDocument, "the document is empty"),
            false => invalid(format!(
                "the record has no text under a usual name; it has: {}",
                fields.names()
            ))
            .with_remedy(Remedy::Field("text")),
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

/// [`Fields::read`], for a name that a count may have too.
fn list<'a, T>(
    fields: &'a Fields,
    name: &str,
    expected: &str,
    read: fn(&'a Value) -> Option<T>,
) -> Result<Option<T>> {
    fields.content(name).map_or(Ok(None), |_| fields.read(name, expected, read))
}

/// The record's `text` or its `sections`, split.
fn single(fields: &Fields, options: &Options) -> Result<Option<Document>> {
    let is_nested = |value: &Value| value.is_object() || value.get(0).is_some_and(Value::is_object);
    let lacks_text =
        ["text", "sentences", "sections"].iter().all(|name| fields.get(name).is_none());
    if fields.get("text").is_some_and(is_nested)
        || lacks_text && fields.map.len() <= 3 && fields.map.values().any(is_nested)
    {
        return Err(invalid(format!(
            "the records seem to be within a field ({}): give them as an array, or one a line",
            fields.names()
        )));
    }
    let text = fields.read("text", "a string", Value::as_str)?;
    options.check(Size::Text, text.map_or(0, str::len))?;
    let sections = list(fields, "sections", "a list of {heading, text}", sections)?
        .filter(|sections| !sections.is_empty());
    let bytes = sections.iter().flatten().map(|(heading, text)| heading.len() + text.len());
    options.check(Size::Text, bytes.sum())?;
    Ok(match (text, sections) {
        (Some(text), Some(_)) => Some(
            options
                .splitter
                .parse(text)
                .with_warning("`sections` was not read, since the record has `text`"),
        ),
        (Some(text), None) => Some(options.splitter.parse(text)),
        (None, sections) => sections.map(|sections| options.splitter.parse_sections(sections)),
    })
}

/// A list of `{id?, title?, text}` as one document.
fn joined(passages: &[Value], options: &Options) -> Result<Document> {
    let bytes = passages.iter().filter_map(|passage| passage["text"].as_str()).map(str::len);
    options.check(Size::Text, bytes.sum())?;
    let read = |place: usize, passage: &Value| {
        let map = passage.as_object().cloned().unwrap_or_default();
        let fields = Fields { map, ..Fields::default() };
        let text = fields.read("text", "a string", Value::as_str)?;
        let document = options.splitter.parse(text.ok_or_else(|| invalid("it has no `text`"))?);
        Ok(document.with_title(&fields.title()).with_id(fields.id(&place.to_string())))
    };
    let read = |(place, passage)| {
        read(place, passage).map_err(|error: Error| error.at(format_args!("its document {place}")))
    };
    passages.iter().enumerate().map(read).collect::<Result<Vec<_>>>().map(Document::join)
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
        .filter_map(|section| Some((section.heading_range()?, section)))
        .peekable();
    for sentence in sentences {
        let sentence = collapse(sentence);
        let start = at + collapsed[at..].find(&sentence).filter(|_| !sentence.is_empty())?;
        at = start + sentence.len();
        while let Some((heading, section)) =
            headings.next_if(|(heading, _)| heading.end() <= origin(start))
        {
            // It fails only where a given sentence took the heading in, which is the giver's choice.
            let _ = builder.heading_at(heading, section.kind(), section.level());
        }
        builder.sentence(TextRange::new(origin(start), origin(at))).ok()?;
    }
    Some(builder.build())
}
