//! The shapes that published data sets and parsers give a record, turned into mrcsum's own.

use serde_json::{Value, json};

use super::Fields;
use super::fields::strings;

/// Before the names are standardized: records whose keys say what they are.
pub(super) fn unwrap(fields: &mut Fields, keeps_all: bool) {
    // science-parse's command line, and PeerRead.
    if fields.get("metadata").is_some_and(|inner| inner.get("sections").is_some())
        && fields.get("text").is_none()
        && let Some(Value::Object(inner)) = fields.take("metadata")
    {
        fields.map.extend(inner);
    }
    science_parse(fields, keeps_all);
    cohan(fields);
    long_papers(fields);
}

/// After that: texts that are lists of sentences, or of sentences' tokens.
pub(super) fn flatten(fields: &mut Fields) {
    for name in ["sections", "text"] {
        if let Some(rows) = fields.get(name).and_then(transposed) {
            fields.map.insert(name.into(), rows);
        }
    }
    if let Some(sentences) =
        fields.get("text").and_then(lines).filter(|_| fields.content("sentences").is_none())
    {
        fields.map.remove("text");
        fields.map.insert("sentences".into(), sentences.into());
        // MatchSum's input has its oracle's sentences under this name.
        if fields.get("extract").is_none() && fields.get("label").is_some_and(Value::is_array) {
            fields.rename("label", "extract");
        }
    }
    if let Some(lines) = fields.get("summary").and_then(lines) {
        let bare = |line: &String| {
            line.trim().trim_start_matches("<S>").trim_end_matches("</S>").trim().to_owned()
        };
        fields.map.insert("summary".into(), lines.iter().map(bare).collect());
    }
}

/// Hugging Face's data sets store a list of objects as an object of lists.
fn transposed(value: &Value) -> Option<Value> {
    let (columns, count) = (value.as_object()?, value["text"].as_array()?.len());
    let cell = |(name, column): (&String, &Value), row: usize| {
        Some((name.clone(), column.as_array().filter(|column| column.len() == count)?[row].clone()))
    };
    (0..count)
        .map(|row| columns.iter().map(|column| cell(column, row)).collect::<Option<Value>>())
        .collect()
}

fn line(value: &Value) -> Option<String> {
    value.as_str().map(String::from).or_else(|| Some(strings(value)?.join(" ")))
}

fn lines(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(line).collect()
}

/// What stands before the first heading is the page's head and the authors, unless it is long.
fn science_parse(fields: &mut Fields, keeps_all: bool) {
    let Some(summary) = fields.map.get("abstractText").cloned() else { return };
    let Some(Value::Array(sections)) = fields.map.get_mut("sections") else { return };
    let is_front = |section: &Value| {
        section["heading"].is_null()
            && section["text"].as_str().is_some_and(|text| text.split_whitespace().count() < 100)
    };
    if sections.len() > 1 && is_front(&sections[0]) {
        sections.remove(0);
    }
    if summary.is_string() && (keeps_all || sections.is_empty()) {
        sections.insert(0, json!({"heading": "Abstract", "text": summary}));
    }
}

/// Cohan et al.'s arXiv and PubMed.
fn cohan(fields: &mut Fields) {
    let sections = || {
        let bodies =
            fields.get("sections")?.as_array()?.iter().map(lines).collect::<Option<Vec<_>>>()?;
        let headings = lines(fields.get("section_names")?)
            .filter(|headings| headings.len() == bodies.len())?;
        Some(headings.into_iter().zip(bodies).collect())
    };
    if let Some(sections) = sections() {
        fields.map.retain(|name, _| !["article_text", "section_names"].contains(&name.as_str()));
        set_sections(fields, sections);
    }
}

/// arXiv-Long and PubMed-Long, whose sentences are `[number?, tokens, heading, score, text, label, class]`.
fn long_papers(fields: &mut Fields) {
    let row = |value: &Value| {
        let row = value.as_array()?;
        let [tokens, heading, .., label, _] = &row[usize::from(row.first()?.is_number())..] else {
            return None;
        };
        let text = row
            .iter()
            .rev()
            .nth(2)
            .and_then(Value::as_str)
            .filter(|_| row.len() > 5)
            .map(String::from);
        Some((
            heading.as_str()?.to_owned(),
            text.or(line(tokens)).filter(|_| tokens.is_array())?,
            label.as_f64()? > 0.5,
        ))
    };
    let found = ["sentences", "src"].into_iter().find_map(|name| {
        let rows: Vec<_> = fields.get(name)?.as_array()?.iter().map(row).collect::<Option<_>>()?;
        Some((name, rows)).filter(|(_, rows)| !rows.is_empty())
    });
    let Some((name, mut rows)) = found else { return };
    rows.retain(|(_, text, _)| !text.trim().is_empty());
    fields.map.remove(name);
    fields.map.insert("extract".into(), (0..rows.len()).filter(|&index| rows[index].2).collect());
    let section = |run: &[(String, String, bool)]| {
        (run[0].0.clone(), run.iter().map(|row| row.1.clone()).collect())
    };
    set_sections(fields, rows.chunk_by(|a, b| a.0 == b.0).map(section).collect());
}

fn set_sections(fields: &mut Fields, sections: Vec<(String, Vec<String>)>) {
    let sentences =
        sections.iter().flat_map(|(_, body)| body).filter(|text| !text.trim().is_empty());
    fields.map.insert("sentences".into(), sentences.cloned().collect());
    let section = |(heading, body): &(String, Vec<String>)| json!({"heading": heading, "text": body.join(" ")});
    fields.map.insert("sections".into(), sections.iter().map(section).collect());
}
