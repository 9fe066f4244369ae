//! Telling what a stream of bytes holds: by its content, and where that is silent, by its name.

use std::io::{self, Cursor, Read};
use std::path::Path;

use encoding_rs::UTF_8;
use flate2::read::MultiGzDecoder;
use mrcsum_core::Result;

use crate::corpora::{korean, table};
use crate::documents::{Format, subtitles};
use crate::options::Options;
use crate::{Stream, cut_off, encoding, invalid};

/// How much of a stream is looked at to tell its format.
const HEAD: u64 = 4096;

pub(crate) enum Content {
    Document(Format),
    /// A JSON object a line.
    Lines,
    /// JSON objects in an array, or each over several lines.
    Values,
    /// The same, in an array within one object.
    Wrapped,
    Mailbox,
    Table,
    Parquet,
}

/// The first `count` bytes of `stream`, and all of it again.
pub(crate) fn peek(mut stream: Stream<'_>, count: u64) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let mut head = Vec::new();
    stream.by_ref().take(count).read_to_end(&mut head)?;
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// [`peek`] at the head, but no further than a first line of JSON: a pipe may send no more until that
/// record is answered.
fn peek_head(mut stream: Stream<'_>) -> io::Result<(Vec<u8>, Stream<'_>)> {
    let (mut head, mut filled) = (vec![0; HEAD as usize], 0);
    while filled < head.len() && !opens_with_record(&head[..filled]) {
        match stream.read(&mut head[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    head.truncate(filled);
    Ok((head.clone(), Box::new(Cursor::new(head).chain(stream))))
}

/// Whether either of the first two lines is a whole record. The first may be a bad one.
fn opens_with_record(head: &[u8]) -> bool {
    let head = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head);
    let lines = head.split_inclusive(|&byte| byte == b'\n').filter(|line| line.ends_with(b"\n"));
    lines.map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).take(2).any(|line| {
        let inside = line.strip_prefix(b"{").and_then(|line| line.strip_suffix(b"}"));
        inside.is_some_and(|inside| inside.trim_ascii_start().starts_with(b"\""))
    })
}

/// Whether all lines after the first open as records do.
fn goes_on_with_records(head: &str) -> bool {
    let mut rest = head.lines().skip(1).filter(|line| !line.trim().is_empty()).peekable();
    rest.peek().is_some_and(|line| line.starts_with("{\""))
        && rest.all(|line| line.starts_with('{'))
}

/// What `stream` holds, and its bytes after any gzip. JSON and tables come in UTF-8.
pub(crate) fn identify<'a>(
    name: &str,
    stream: Stream<'a>,
    options: &Options,
) -> Result<(Content, Stream<'a>)> {
    let (mut head, mut stream) = peek_head(stream).map_err(cut_off)?;
    if head.starts_with(&[0x1f, 0x8b]) {
        (head, stream) = peek(Box::new(MultiGzDecoder::new(stream)), HEAD).map_err(cut_off)?;
    }
    let (given, name) = (name, name.to_lowercase());
    let extension = Path::new(name.trim_end_matches(".gz")).extension().and_then(|e| e.to_str());
    if let Some(content) = binary(&head, extension.unwrap_or("")) {
        return Ok((content?, stream));
    }
    let known = encoding::certain(&head, options);
    let likely = known.or_else(|| encoding::guess(&head)).unwrap_or(UTF_8);
    let content = textual(extension.unwrap_or(""), likely.decode(&head).0.trim_start(), options)?;
    if matches!(content, Content::Lines | Content::Values | Content::Wrapped | Content::Table) {
        // Whoever writes to a pipe may be waiting for the answer to this record.
        let may_wait = matches!(content, Content::Lines) && !Path::new(given).is_file();
        stream = encoding::in_utf8(stream, known, may_wait, options);
    }
    Ok((content, stream))
}

fn refused(what: &str) -> Result<Content> {
    Err(invalid(format!("this is {what}")))
}

fn binary(head: &[u8], extension: &str) -> Option<Result<Content>> {
    let opens = |marks: &[&[u8]]| marks.iter().any(|mark| head.starts_with(mark));
    let unpadded = head.strip_prefix(b"\xef\xbb\xbf").unwrap_or(head).trim_ascii_start();
    let has = |mark: &[u8]| memchr::memmem::find(&head[..head.len().min(1100)], mark).is_some();
    // Viewers let a few bytes stand before a PDF's header. A text may only speak of one.
    let is_late_pdf =
        has(b"%PDF-") && (extension == "pdf" || extension.is_empty() && has(b" 0 obj"));
    Some(match () {
        () if unpadded.starts_with(b"%PDF-") || is_late_pdf => Ok(Content::Document(Format::Pdf)),
        () if opens(&[b"PK\x03\x04"]) && (extension == "epub" || has(b"application/epub+zip")) => {
            Ok(Content::Document(Format::Epub))
        }
        () if opens(&[b"PK\x03\x04"]) => Ok(Content::Document(Format::Docx)),
        () if opens(&[b"PAR1\x15"]) => Ok(Content::Parquet),
        () if opens(&[b"\xd0\xcf\x11\xe0"]) => refused(
            "an old or encrypted Office or Hangul file: save it as DOCX, PDF or CSV, without a password",
        ),
        () if opens(&[b"{\\rtf"]) => refused("RTF, which is not read: save it as DOCX"),
        () if opens(&[b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"II*\0"]) => {
            refused("a picture: run OCR on it first")
        }
        () if opens(&[
            b"BZh91AY",
            b"\xfd7zXZ",
            b"\x28\xb5\x2f\xfd",
            b"7z\xbc\xaf",
            b"Rar!\x1a",
        ]) || head.get(257..262) == Some(b"ustar") =>
        {
            refused("an archive: unpack it first")
        }
        () if opens(&[b"\xff\xfe\0\0", b"\0\0\xfe\xff"]) => {
            refused("UTF-32, which is not read: save it as UTF-8")
        }
        () => return None,
    })
}

fn textual(extension: &str, head: &str, options: &Options) -> Result<Content> {
    let after = |mark: char| head.strip_prefix(mark).map(str::trim_start);
    let is_json = matches!(extension, "json" | "jsonl" | "ndjson");
    if after('[').is_some_and(|rest| is_json || rest.starts_with('{')) {
        return Ok(Content::Values);
    }
    if after('{').is_some_and(|rest| is_json || rest.starts_with('"')) {
        if korean::is_wrapped(head) {
            return Ok(Content::Wrapped);
        }
        let mut lines = head.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        let is_open = lines.next().is_some_and(|first| !first.trim_end().ends_with('}'));
        let goes_on = lines.next().is_some_and(|second| !second.starts_with('{'));
        return Ok(if is_open && goes_on { Content::Values } else { Content::Lines });
    }
    if let Some(format) = markup(head, extension) {
        return Ok(Content::Document(format));
    }
    Ok(match extension {
        _ if is_json => Content::Lines,
        "" if goes_on_with_records(head) => Content::Lines,
        "csv" | "tsv" | "tab" => Content::Table,
        "vtt" | "srt" => Content::Document(Format::Subtitles),
        "mbox" | "mbx" => Content::Mailbox,
        "eml" => Content::Document(Format::Mail),
        "html" | "htm" | "xhtml" => Content::Document(Format::Html),
        "xml" | "nxml" | "tei" => Content::Document(Format::Xml),
        "md" | "markdown" | "mdown" | "mdx" | "mkd" | "rmd" | "qmd" => {
            Content::Document(Format::Markdown)
        }
        "pdf" | "docx" | "epub" | "parquet" if !head.is_empty() => {
            return Err(invalid(format!(
                "it is named .{extension}, but does not begin as such a file does"
            )));
        }
        _ if head.starts_with("WEBVTT")
            || head.split(['\n', '\r']).take(3).any(|line| subtitles::start(line).is_some()) =>
        {
            Content::Document(Format::Subtitles)
        }
        "mht" | "mhtml" if options.chunks == 0 => {
            return refused("a web archive: save the page as HTML");
        }
        _ if head.starts_with("From ")
            && head.split_once('\n').is_some_and(|(_, rest)| is_mail(rest)) =>
        {
            Content::Mailbox
        }
        _ if extension != "txt" && is_mail(head) => Content::Document(Format::Mail),
        _ if table::has_header(head, options) => Content::Table,
        "txt" => Content::Document(Format::Text),
        _ => Content::Document(Format::Unnamed),
    })
}

/// Whether `head` opens with a block of headers, two of which only a mail has.
fn is_mail(head: &str) -> bool {
    const NAMES: [&str; 7] = [
        "from",
        "subject",
        "received",
        "return-path",
        "message-id",
        "mime-version",
        "content-type",
    ];
    let headers = head
        .lines()
        .take_while(|line| !line.is_empty())
        .filter(|line| !line.starts_with([' ', '\t']));
    let names =
        headers.map_while(|line| Some(line.split_once(':')?.0).filter(|name| !name.contains(' ')));
    names.filter(|name| NAMES.iter().any(|known| known.eq_ignore_ascii_case(name))).count() > 1
}

/// HTML or XML, by its first element.
fn markup(head: &str, extension: &str) -> Option<Format> {
    let head = head.starts_with('<').then(|| head.to_lowercase())?;
    let mut rest = head.as_str();
    while let Some(end) =
        [("<!--", "-->"), ("<?", "?>")].iter().find(|(open, _)| rest.starts_with(open))
    {
        rest = rest.split_once(end.1).map_or("", |(_, after)| after.trim_start());
    }
    let name = rest.trim_start_matches("<!doctype").trim_start_matches(['<', ' ', '\n', '\r']);
    let name = name.split(|c: char| c.is_whitespace() || matches!(c, '>' | '/')).next()?;
    let is_jats = name == "article"
        && ["<front", "jats", "//nlm", "article-type"].iter().any(|mark| head.contains(mark));
    match name {
        _ if !rest.starts_with('<') => head.starts_with("<?xml").then_some(Format::Xml),
        "html" | "head" | "body" | "meta" | "title" => Some(Format::Html),
        "tei" | "pmc-articleset" => Some(Format::Xml),
        _ if is_jats || head.starts_with("<?xml") => Some(Format::Xml),
        // Markdown may open with such a tag.
        "article" | "main" | "section" | "div" | "p" | "h1" | "h2"
            if matches!(extension, "" | "txt") =>
        {
            Some(Format::Html)
        }
        _ => None,
    }
}
