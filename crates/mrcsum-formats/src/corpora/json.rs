//! Cuts a stream of JSON into records without parsing them, so that one bad record costs only itself.

use std::io::{self, BufRead, BufReader};
use std::sync::Arc;

use mrcsum_core::Result;

use super::Rows;
use crate::entry::Source;
use crate::options::{Options, Size};
use crate::{Stream, cut_off};

struct Scanner<'a> {
    stream: BufReader<Stream<'a>>,
    options: Arc<Options>,
    has_ended: bool,
}

impl<'a> Scanner<'a> {
    fn new(stream: Stream<'a>, options: Arc<Options>) -> Self {
        Self { stream: BufReader::with_capacity(1 << 16, stream), options, has_ended: false }
    }

    fn peek(&mut self) -> io::Result<Option<u8>> {
        Ok(self.stream.fill_buf()?.first().copied())
    }

    /// Takes the bytes up to where `find_end` says, and whether it did before the stream ended. It
    /// keeps no more of them than a record may have.
    fn take(
        &mut self,
        mut find_end: impl FnMut(&[u8]) -> Option<usize>,
    ) -> io::Result<(Result<Vec<u8>>, bool)> {
        let (mut bytes, mut size) = (Vec::new(), 0);
        loop {
            let buffer = self.stream.fill_buf()?;
            let end = find_end(buffer);
            let count = end.unwrap_or(buffer.len());
            size += count;
            if size <= self.options.limit(Size::Markup) {
                bytes.extend(&buffer[..count]);
            }
            self.stream.consume(count);
            if end.is_some() || count == 0 {
                return Ok((self.options.check(Size::Markup, size).map(|()| bytes), end.is_some()));
            }
        }
    }

    /// Skips white space and `marks`, and returns the byte after them.
    fn skip(&mut self, marks: &[u8]) -> io::Result<Option<u8>> {
        while self.peek()?.is_some_and(|byte| byte.is_ascii_whitespace() || marks.contains(&byte)) {
            self.stream.consume(1);
        }
        self.peek()
    }

    /// Ends the rows with the first failure of the stream.
    fn row(
        &mut self,
        place: String,
        read: io::Result<Option<Result<Vec<u8>>>>,
    ) -> Option<(String, Result<Source>)> {
        self.has_ended = !matches!(read, Ok(Some(_)));
        Some((place, read.unwrap_or_else(|cause| Some(Err(cut_off(cause))))?.map(Source::Json)))
    }
}

/// The non-blank lines, however they end.
pub(crate) fn lines(stream: Stream<'_>, options: Arc<Options>) -> Rows<'_> {
    let (mut scanner, mut number) = (Scanner::new(stream, options), 0);
    Box::new(std::iter::from_fn(move || {
        let mut next = || loop {
            number += 1;
            if scanner.has_ended || scanner.peek()?.is_none() {
                return Ok(None);
            }
            let (line, _) = scanner.take(|bytes| memchr::memchr2(b'\n', b'\r', bytes))?;
            for end in [b'\r', b'\n'] {
                let is_there = scanner.peek()? == Some(end);
                scanner.stream.consume(usize::from(is_there));
            }
            if !line.as_ref().is_ok_and(|line| matches!(line.trim_ascii(), b"" | b"\x1a")) {
                return Ok(Some(line));
            }
        };
        let read = next();
        scanner.row(format!(":{number}"), read)
    }))
}

/// The elements of an array, or objects that follow each other in any layout. If it
/// `is_wrapped`, the elements of the first array of objects within it.
pub(crate) fn values(stream: Stream<'_>, is_wrapped: bool, options: Arc<Options>) -> Rows<'_> {
    let (mut scanner, mut number, mut in_array) = (Scanner::new(stream, options), 0, false);
    Box::new(std::iter::from_fn(move || {
        let mut next = || loop {
            while is_wrapped && number == 0 && !in_array && scanner.peek()?.is_some() {
                _ = scanner.take(|bytes| memchr::memchr(b'[', bytes).map(|at| at + 1))?;
                in_array = scanner.skip(b"")? == Some(b'{');
            }
            match if scanner.has_ended { return Ok(None) } else { scanner.skip(b",\x1a")? } {
                None if in_array => {
                    return Err(io::Error::new(
                        io::ErrorKind::InvalidData,
                        "the array is never closed",
                    ));
                }
                None => return Ok(None),
                Some(b'[') if !in_array => in_array = true,
                Some(b']') if is_wrapped => return Ok(None),
                Some(b']' | b'}') if in_array => in_array = false,
                Some(b']' | b'}') => {
                    return Err(io::Error::new(
                        io::ErrorKind::InvalidData,
                        "a bracket closes nothing",
                    ));
                }
                Some(_) => {
                    let mut nesting = Nesting::default();
                    let (value, has_end) = scanner.take(|bytes| nesting.end_of_value(bytes))?;
                    return if has_end {
                        Ok(Some(value))
                    } else {
                        Err(io::Error::new(
                            io::ErrorKind::InvalidData,
                            "the record is never closed",
                        ))
                    };
                }
            }
            scanner.stream.consume(1);
        };
        let read = next();
        number += 1;
        // A file of one object is a document, and is known by the file's name.
        scanner.row(if in_array || number > 1 { format!("#{number}") } else { String::new() }, read)
    }))
}

/// How deep `json` is nested.
pub(crate) fn nesting(json: &[u8]) -> usize {
    let mut nesting = Nesting::default();
    nesting.end_of_value(json);
    nesting.deepest
}

/// `json` with `null` for the `NaN` and `Infinity` that Python writes.
pub(crate) fn without_nan(json: &str) -> String {
    let (mut clean, mut nesting, mut rest) = (String::new(), Nesting::default(), json);
    while let Some(at) = rest.find(['N', 'I']) {
        let (before, after) = rest.split_at(at);
        nesting.end_of_value(before.as_bytes());
        clean += before;
        let name = ["NaN", "Infinity"]
            .into_iter()
            .find(|name| !nesting.in_string && after.starts_with(name));
        if name.is_some() && clean.ends_with('-') {
            clean.pop();
        }
        clean += name.map_or(&after[..1], |_| "null");
        rest = &after[name.map_or(1, str::len)..];
    }
    clean + rest
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    deepest: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Reads on through `bytes`, and says where in them the value ends.
    fn end_of_value(&mut self, bytes: &[u8]) -> Option<usize> {
        let mut at = 0;
        while at < bytes.len() {
            if self.in_string && !self.is_escaped {
                at += memchr::memchr2(b'"', b'\\', &bytes[at..])?;
            }
            match bytes[at] {
                _ if self.is_escaped => self.is_escaped = false,
                b'\\' if self.in_string => self.is_escaped = true,
                b'"' => self.in_string = !self.in_string,
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' | b',' if self.depth == 0 => return Some(at),
                b'}' | b']' if self.depth == 1 => return Some(at + 1),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
            self.deepest = self.deepest.max(self.depth);
            at += 1;
        }
        None
    }
}
