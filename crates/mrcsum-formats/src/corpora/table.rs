//! CSV and TSV, as spreadsheets and scripts write them.

use std::io::{self, Read};
use std::sync::Arc;

use csv::ByteRecord;
use mrcsum_core::{Remedy, Result};
use serde_json::Value;

use super::Rows;
use crate::entry::Source;
use crate::identify::peek;
use crate::options::{Options, Size};
use crate::record::{Fields, names};
use crate::{Stream, cut_off, encoding, invalid};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for in this many bytes and rows.
const HEAD: (u64, usize) = (1 << 16, 30);

#[derive(Clone)]
struct Header {
    separator: u8,
    row: usize,
    names: Vec<String>,
    /// Whether a space follows each separator.
    is_spaced: bool,
}

impl Header {
    fn filled(&self) -> impl Iterator<Item = &String> {
        self.names.iter().filter(|name| !name.is_empty())
    }

    /// Whether its cells could all be names, as those of data or of a note seldom could.
    fn is_plausible(&self) -> bool {
        self.filled().all(|name| {
            !name.starts_with(char::is_numeric)
                && !name.ends_with(':')
                && name.split(' ').count() < 4
        })
    }
}

fn parser<R: Read>(stream: R, separator: u8, quoting: bool) -> csv::Reader<R> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .has_headers(false)
        .flexible(true)
        .delimiter(separator)
        .quoting(quoting)
        .from_reader(stream)
}

/// The row that names a text and most other fields. Titles and notes may stand above it.
fn header(head: &[u8], options: &Options) -> Option<Header> {
    let rows = SEPARATORS.into_iter().flat_map(|separator| {
        let rows =
            parser(head, separator, true).into_byte_records().map_while(Result::ok).take(HEAD.1);
        rows.enumerate().map(move |(row, cells)| {
            let name = |cell| String::from_utf8_lossy(cell).trim().trim_matches('"').to_owned();
            let is_spaced =
                cells.len() > 1 && cells.iter().skip(1).all(|cell| cell.starts_with(b" "));
            Header { separator, row, names: cells.iter().map(name).collect(), is_spaced }
        })
    });
    let rows: Vec<Header> = rows.collect();
    let known =
        |header: &Header| header.filled().filter(|name| names::is_known(name, options)).count();
    // Under a row of as many names, it is data that happens to say `article`.
    let is_data = |header: &Header| {
        let width = header.filled().count().max(2);
        let heads = |above: &Header| {
            above.separator == header.separator
                && above.row < header.row
                && above.filled().count() >= width
                && above.is_plausible()
        };
        (known(header) < 2 || !header.is_plausible()) && rows.iter().any(heads)
    };
    rows.iter()
        .filter(|header| {
            header.filled().any(|name| names::is_text(name, options)) && !is_data(header)
        })
        .min_by_key(|header| {
            (std::cmp::Reverse((known(header), header.filled().count().min(2))), header.row)
        })
        .cloned()
}

/// Whether a text that is not named as a table opens with a header that leaves no doubt.
pub(crate) fn has_header(head: &str, options: &Options) -> bool {
    let rest =
        head.strip_prefix("sep=").map_or(head, |rest| rest.get(1..).unwrap_or("").trim_start());
    let first = rest.split(['\n', '\r']).next().unwrap_or("");
    // Prose has a space after its commas, and Markdown's tables have bars.
    let is_terse = !first.contains(", ") && !first.contains("; ") && !first.contains("| ");
    header(first.as_bytes(), options).is_some_and(|header| is_terse && header.names.len() > 1)
}

pub(crate) fn rows(stream: Stream<'_>, options: Arc<Options>) -> Result<Rows<'_>> {
    let (head, stream) = peek(stream, HEAD.0).map_err(cut_off)?;
    if head.trim_ascii().is_empty() {
        return Ok(Box::new(std::iter::empty()));
    }
    let Some(header) = header(&head, &options) else {
        let first = String::from_utf8_lossy(head.trim_ascii_start());
        let first: String =
            first.chars().take_while(|c| !c.is_control() || *c == '\t').take(80).collect();
        return Err(invalid(format!(
            "no header names a column of text, such as `text` or `article`; the table starts: {first}"
        )).with_remedy(Remedy::Field("text")));
    };
    let stream = match header.is_spaced {
        true => Box::new(Unspaced {
            stream,
            separator: header.separator,
            last: b'\n',
            in_quotes: false,
        }),
        false => stream,
    };
    let tape = Tape { stream, bytes: Vec::new(), start: 0, options };
    let mut table = Table {
        parser: parser(tape, header.separator, true),
        header,
        line: 1,
        after_return: false,
        has_ended: false,
    };
    for _ in 0..=table.header.row {
        table.record().map_err(cut_off)?;
    }
    Ok(Box::new(table))
}

/// Drops the spaces after each separator, since the parser knows a quote only at a cell's very start.
struct Unspaced<'a> {
    stream: Stream<'a>,
    separator: u8,
    last: u8,
    in_quotes: bool,
}

impl Read for Unspaced<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (mut count, mut kept) = (1, 0);
        while count > 0 && kept == 0 {
            count = self.stream.read(buffer)?;
            for at in 0..count {
                let byte = buffer[at];
                if byte != b' ' || self.last != self.separator || self.in_quotes {
                    let may_open = [self.separator, b'\n', b'\r', b'"'].contains(&self.last);
                    self.in_quotes ^= byte == b'"' && (self.in_quotes || may_open);
                    (buffer[kept], self.last, kept) = (byte, byte, kept + 1);
                }
            }
        }
        Ok(kept)
    }
}

/// Keeps the bytes of the row being read. The parser forgives a stray quote, and runs rows together.
struct Tape<'a> {
    stream: Stream<'a>,
    bytes: Vec<u8>,
    /// The offset of the first of them.
    start: u64,
    options: Arc<Options>,
}

impl Read for Tape<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.options.check(Size::Markup, self.bytes.len()).map_err(io::Error::other)?;
        let count = self.stream.read(buffer)?;
        self.bytes.extend(&buffer[..count]);
        Ok(count)
    }
}

struct Table<'a> {
    parser: csv::Reader<Tape<'a>>,
    header: Header,
    line: usize,
    /// Whether the last row ended in the first half of a CRLF.
    after_return: bool,
    has_ended: bool,
}

impl Table<'_> {
    /// The next row's first line, its cells and its bytes.
    fn record(&mut self) -> io::Result<Option<(usize, ByteRecord, Vec<u8>)>> {
        let mut cells = ByteRecord::new();
        let unwrapped = |error: csv::Error| match error.kind() {
            csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
            _ => io::Error::new(io::ErrorKind::InvalidData, error),
        };
        if !self.parser.read_byte_record(&mut cells).map_err(unwrapped)? {
            return Ok(None);
        }
        let end = self.parser.position().byte();
        let tape = self.parser.get_mut();
        let count = (end - std::mem::replace(&mut tape.start, end)) as usize;
        let (mut bytes, mut first) = (Vec::new(), None);
        for byte in tape.bytes.drain(..count.min(tape.bytes.len())) {
            let is_break = matches!(byte, b'\r' | b'\n');
            first = first.or((!is_break).then_some(self.line));
            self.line += usize::from(is_break && !(byte == b'\n' && self.after_return));
            self.after_return = byte == b'\r';
            bytes.extend(first.map(|_| byte));
        }
        Ok(Some((first.unwrap_or(self.line), cells, bytes)))
    }

    fn fields(&mut self, cells: &ByteRecord, bytes: &[u8]) -> Result<Fields> {
        let Header { separator, names, .. } = &self.header;
        let mut cells: Vec<&[u8]> = cells.iter().collect();
        if !is_well_quoted(bytes, *separator) {
            // A script that joins its cells with tabs leaves their quotes as they are.
            cells = bytes.trim_ascii_end().split(|byte| byte == separator).collect();
            if cells.len() > names.len()
                || *separator != b'\t'
                || bytes.trim_ascii_end().contains(&b'\n')
            {
                return Err(invalid(format!(
                    "a quoted cell is not closed properly, and the row runs on to line {}",
                    self.line - usize::from(bytes.ends_with(b"\n") || self.after_return)
                )));
            }
        }
        if cells.iter().skip(names.len()).any(|cell| !cell.trim_ascii().is_empty()) {
            return Err(invalid(format!(
                "the row has {} cells and the header {}: a text with a separator in it needs quotes",
                cells.len(),
                names.len()
            )));
        }
        let mut fields = Fields::default();
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let cell = cells.get(index).map_or(Vec::new(), |cell| cell.to_vec());
            let text = encoding::record(cell, &self.parser.get_ref().options)?;
            let list = names::is_list(name).then(|| serde_json::from_str(&text).ok()).flatten();
            let value = if text.trim().is_empty() {
                Value::Null
            } else {
                list.unwrap_or(Value::String(text))
            };
            if fields.map.insert(name.clone(), value).is_some()
                && names::is_known(name, &self.parser.get_ref().options)
            {
                return Err(invalid(format!("two columns are named `{name}`")));
            }
        }
        Ok(fields)
    }
}

impl Iterator for Table<'_> {
    type Item = (String, Result<Source>);

    fn next(&mut self) -> Option<Self::Item> {
        while !self.has_ended {
            let (line, cells, bytes) = match self.record() {
                Ok(record) => record?,
                Err(error) => {
                    self.has_ended = true;
                    let tape = self.parser.get_ref();
                    let error = tape
                        .options
                        .check(Size::Markup, tape.bytes.len())
                        .err()
                        .unwrap_or(cut_off(error));
                    return Some((format!(":{}", self.line), Err(error)));
                }
            };
            let trimmed = || {
                cells
                    .iter()
                    .map(|cell| cell.strip_prefix(b"\xef\xbb\xbf").unwrap_or(cell).trim_ascii())
            };
            // Files that were joined repeat their header.
            let is_header = trimmed().eq(self.header.names.iter().map(String::as_bytes));
            if !is_header && trimmed().any(|cell| !matches!(cell, b"" | b"\x1a")) {
                return Some((format!(":{line}"), self.fields(&cells, &bytes).map(Source::Row)));
            }
        }
        None
    }
}

/// Whether each cell that opens with a quote ends with its closing one.
fn is_well_quoted(mut row: &[u8], separator: u8) -> bool {
    loop {
        if let Some(mut inside) = row.strip_prefix(b"\"") {
            row = loop {
                let Some(quote) = memchr::memchr(b'"', inside) else { return false };
                match inside[quote + 1..].strip_prefix(b"\"") {
                    Some(rest) => inside = rest,
                    None => break &inside[quote + 1..],
                }
            };
            if !row
                .split(|&byte| byte == separator)
                .next()
                .is_none_or(|rest| rest.trim_ascii().is_empty())
            {
                return false;
            }
        }
        let Some(next) = memchr::memchr(separator, row) else { return true };
        row = &row[next + 1..];
    }
}
