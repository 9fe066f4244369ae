//! AI Hub's summaries of documents, and the Modu corpus of the National Institute of Korean Language.
//!
//! Modu's summaries hold no text. They name articles of its newspaper corpus, which is a separate download.

use std::collections::HashMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use mrcsum_core::{Document, Error, Result, collapse};
use serde_json::{Value, json};

use crate::record::{Fields, strings};
use crate::{Entries, Entry, invalid};

/// The newspaper corpus has a few hundred files, and a larger folder is not searched for summaries.
const MOST_FILES: usize = 4096;

/// Whether `head` opens a file of either, which has its records in an array under a header.
pub(crate) fn is_wrapped(head: &str) -> bool {
    let head: String = head.split_whitespace().collect();
    let Some((header, records)) = head.split_once(":[{") else { return false };
    let is = |key: &str, signs: &[&str]| {
        header.ends_with(key) && signs.iter().any(|sign| records.contains(sign))
    };
    is("\"documents\"", &["\"text\":[[{", "\"abstractive\""])
        || is("\"document\"", &["\"paragraph\":[{"])
        || is("\"data\"", &["\"topic_sentences\""])
}

/// Gives a record of either the usual fields.
pub(crate) fn unwrap(fields: &mut Fields) -> Result<()> {
    let texts = |items: &[Value], key: &str| -> Option<Vec<String>> {
        items
            .iter()
            .map(|item| Some(item[key].as_str()?.replace("<p>", "").replace("</p>", "")))
            .collect()
    };
    let list = |name: &str| fields.get(name).and_then(Value::as_array);
    let usual = if let Some(paragraphs) = list("paragraph").and_then(|all| texts(all, "form"))
        && let [title, body @ ..] = &paragraphs[..]
    {
        json!({"title": title, "text": body.join("\n\n")})
    } else if fields.get("abstractive").is_some() {
        let nested = list("text").map(|all| {
            all.iter().filter_map(Value::as_array).flatten().cloned().collect::<Vec<_>>()
        });
        let sentences = nested
            .and_then(|all| texts(&all, "sentence"))
            .map(Value::from)
            .or(fields.get("article_original").cloned());
        let Some(sentences) = sentences else { return Ok(()) };
        // A few records have `null` among their indices.
        let extract = list("extractive")
            .map(|all| Vec::from_iter(all.iter().filter(|index| !index.is_null())));
        json!({"text": null, "sentences": sentences, "summary": fields.get("abstractive"), "extract": extract})
    } else if let Some(refined) = fields.get("Meta(Refine)") {
        let title = fields.get("Meta(Acqusition)").map(|about| &about["doc_name"]);
        let summary = fields.get("Annotation").map(|all| &all["summary1"]);
        json!({"id": refined["passage_id"], "title": title, "text": refined["passage"], "summary": summary})
    } else if fields.get("topic_sentences").is_some()
        && fields.get("document_id").is_some()
        && fields.get("head").is_some()
    {
        return Err(invalid(
            "Modu's summaries hold no text: give a folder that has them and its newspaper corpus",
        ));
    } else {
        return Ok(());
    };
    fields.map.extend(usual.as_object().cloned().unwrap_or_default());
    Ok(())
}

/// The sentences of `document` that a Modu summary picked.
pub(crate) fn extract(fields: &Fields, document: &Document) -> Option<Vec<usize>> {
    let picked: Vec<String> =
        strings(fields.get("topic_sentences")?)?.into_iter().map(collapse).collect();
    let is_picked = |text: &str| {
        picked.iter().any(|one| !one.is_empty() && (text.contains(one) || one.contains(text)))
    };
    Some(
        (0..document.sentences().len())
            .filter(|&index| is_picked(document.sentences()[index].text()))
            .collect(),
    )
}

/// Takes Modu's file of summaries out of a folder's `files`, if it is there.
pub(crate) fn take_summaries(files: &mut Vec<Result<PathBuf>>) -> Option<PathBuf> {
    let is_summaries = |path: &Path| {
        let mut head = Vec::new();
        let is_read =
            File::open(path).and_then(|file| file.take(4096).read_to_end(&mut head)).is_ok();
        let head = String::from_utf8_lossy(&head);
        is_read && head.contains("\"topic_sentences\"") && is_wrapped(&head)
    };
    let is_json = |path: &Path| {
        path.is_file() && path.extension().is_some_and(|extension| extension == "json")
    };
    let files = Some(files).filter(|files| (2..MOST_FILES).contains(&files.len()))?;
    let place = files
        .iter()
        .position(|file| file.as_deref().is_ok_and(|path| is_json(path) && is_summaries(path)))?;
    files.remove(place).ok()
}

/// The `articles` that have a summary in the file at `path`, each with it.
pub(crate) fn join(articles: Entries<'static>, path: &Path) -> Result<Entries<'static>> {
    let (name, bytes) =
        (path.display().to_string(), std::fs::read(path).map_err(|error| Error::io(path, error))?);
    let file: Value = serde_json::from_slice(bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes))
        .map_err(|cause| invalid(format!("invalid JSON: {cause}")).at(&name))?;
    let reference = |row: &Value| {
        let fields =
            json!({"summary": row["summary_sentences"], "topic_sentences": row["topic_sentences"]});
        Some((row["document_id"].as_str()?.to_owned(), fields.to_string().into_bytes()))
    };
    let summaries: HashMap<_, _> =
        file["data"].as_array().into_iter().flatten().filter_map(reference).collect();
    let summaries = Arc::new(Mutex::new(summaries));
    let left = summaries.clone();
    let summarized = move |entry: Entry| {
        let reference =
            summaries.lock().unwrap_or_else(PoisonError::into_inner).remove(&entry.id())?;
        Some(entry.with_reference(Some(reference)))
    };
    let missing = std::iter::once_with(move || {
        match left.lock().unwrap_or_else(PoisonError::into_inner).len() {
            0 => None,
            count => Some(Err(invalid(format!(
                "the folder lacks the articles of {count} summaries"
            ))
            .at(name))),
        }
    });
    Ok(Box::new(
        articles
            .filter_map(move |entry| entry.map(&summarized).transpose())
            .chain(missing.flatten()),
    ))
}
