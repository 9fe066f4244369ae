use std::io::{self, BufRead, BufReader, Read};

use mrcsum_core::{Error, ErrorKind, Result};

use crate::stream::Stream;
use crate::too_large;

/// A record holds more than its text, and JSON may spend six bytes on a two-byte letter.
const LINE_BYTES_PER_TEXT_BYTE: usize = 4;

/// The non-blank lines of a corpus with their numbers, holding one in memory at a time.
pub(crate) struct Lines<'a> {
    /// `None` once the stream has ended or failed.
    stream: Option<BufReader<Stream<'a>>>,
    number: usize,
    max_bytes: usize,
}

impl<'a> Lines<'a> {
    pub(crate) fn new(stream: Stream<'a>, max_bytes: usize) -> Self {
        Self { stream: Some(BufReader::with_capacity(1 << 16, stream)), number: 0, max_bytes }
    }

    fn read(&mut self) -> io::Result<Option<Result<Vec<u8>>>> {
        let Some(stream) = &mut self.stream else { return Ok(None) };
        let limit = self.max_bytes.saturating_mul(LINE_BYTES_PER_TEXT_BYTE).max(1 << 20);
        let mut line = Vec::new();
        while line.trim_ascii().is_empty() {
            line.clear();
            self.number += 1;
            if stream.by_ref().take(limit as u64).read_until(b'\n', &mut line)? == 0 {
                return Ok(None);
            }
        }
        if line.len() == limit && line.last() != Some(&b'\n') {
            stream.skip_until(b'\n')?;
            return Ok(Some(Err(too_large("record", self.max_bytes))));
        }
        Ok(Some(Ok(line)))
    }
}

impl Iterator for Lines<'_> {
    type Item = (usize, Result<Vec<u8>>);

    fn next(&mut self) -> Option<Self::Item> {
        let line = self.read().unwrap_or_else(|cause| {
            self.stream = None;
            Some(Err(Error::new(
                ErrorKind::Io,
                format!("the file is cut off or damaged here ({cause})"),
            )))
        });
        if line.is_none() {
            self.stream = None;
        }
        Some((self.number, line?))
    }
}
