//! Telling what a stream of bytes holds.

use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

/// How much of a stream is looked at to tell its format.
const HEAD: u64 = 4096;

/// What an input holds.
pub(crate) enum Content<'a> {
    /// Undecoded plain text.
    Text(Stream<'a>),
    /// JSON Lines in UTF-8.
    Corpus(Stream<'a>),
    /// A format, named here, that would be misread as plain text.
    Unsupported(&'static str),
}

pub(crate) fn identify<'a>(name: &str, stream: Stream<'a>) -> io::Result<Content<'a>> {
    let (mut head, mut stream) = peek(stream)?;
    if head.starts_with(&[0x1f, 0x8b]) {
        (head, stream) = peek(Box::new(MultiGzDecoder::new(stream)))?;
    }
    let name = name.to_lowercase();
    let extension =
        Path::new(name.trim_end_matches(".gz")).extension().and_then(|e| e.to_str()).unwrap_or("");
    let start = encoding_rs::UTF_8.decode(&head).0.trim_start().to_lowercase();
    if let Some(format) = unsupported(extension, &start) {
        return Ok(Content::Unsupported(format));
    }
    let opens_object =
        start.strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'));
    if !(opens_object || matches!(extension, "jsonl" | "ndjson" | "json")) {
        return Ok(Content::Text(stream));
    }
    if Encoding::for_bom(&head).is_some() {
        stream = Box::new(
            DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream),
        );
    }
    Ok(Content::Corpus(stream))
}

fn peek(mut stream: Stream<'_>) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(HEAD).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

fn unsupported(extension: &str, start: &str) -> Option<&'static str> {
    let opens = |marks: &[&str]| marks.iter().any(|mark| start.starts_with(mark));
    let opens_array =
        start.strip_prefix('[').map(str::trim_start).is_some_and(|rest| rest.starts_with('{'));
    Some(match extension {
        _ if opens(&["%pdf-"]) => "PDF",
        _ if opens(&["pk\u{3}\u{4}"]) => "a zip archive or an Office document",
        _ if opens(&["{\\rtf"]) => "RTF",
        _ if opens(&["<!doctype html", "<html"]) => "HTML",
        _ if opens(&["<?xml"]) => "XML",
        _ if opens_array => "a JSON array",
        "html" | "htm" | "xhtml" => "HTML",
        "xml" | "nxml" => "XML",
        "csv" | "tsv" => "a table",
        "vtt" | "srt" => "a subtitle file",
        _ => return None,
    })
}
