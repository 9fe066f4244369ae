use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use encoding_rs::Encoding;
use mrcsum_core::{Error, ErrorKind, KoreanAnalyzer, Remedy, Result};
use mrcsum_text::Splitter;

use crate::Field;

/// What a [`Reader`](crate::Reader) and its entries share.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    pub(crate) splitter: Splitter,
    pub(crate) korean: Option<Arc<dyn KoreanAnalyzer>>,
    pub(crate) max_bytes: usize,
    pub(crate) max_depth: usize,
    /// How many Word files the one being read is within.
    pub(crate) chunks: usize,
    pub(crate) encoding: Option<&'static Encoding>,
    /// What one corpus turned out to be in, if not UTF-8.
    pub(crate) guessed: Arc<OnceLock<&'static Encoding>>,
    pub(crate) fields: Vec<(Field, String)>,
}

/// What has a limit on its size. Each is a multiple of the limit on text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Size {
    Text,
    /// A record or a marked-up file holds more than its text.
    Markup,
    /// A PDF or a Word file holds pictures too. It also bounds what a PDF's streams inflate to.
    Binary,
}

impl Options {
    pub(crate) fn limit(&self, size: Size) -> usize {
        match size {
            Size::Text => self.max_bytes,
            Size::Markup => self.max_bytes.saturating_mul(4).max(1 << 20),
            Size::Binary => self.max_bytes.saturating_mul(16).max(1 << 20),
        }
    }

    pub(crate) fn check(&self, size: Size, bytes: usize) -> Result<()> {
        if bytes > self.limit(size) { Err(self.too_large(size)) } else { Ok(()) }
    }

    /// All of `stream`, of which no more is read than `size` allows.
    pub(crate) fn read(
        &self,
        stream: impl Read,
        size: Size,
        failed: impl FnOnce(io::Error) -> Error,
    ) -> Result<Vec<u8>> {
        let (mut bytes, limit) = (Vec::new(), self.limit(size) as u64);
        stream.take(limit.saturating_add(1)).read_to_end(&mut bytes).map_err(failed)?;
        self.check(size, bytes.len()).map(|()| bytes)
    }

    pub(crate) fn too_large(&self, size: Size) -> Error {
        let (limit, text) = (self.limit(size), self.max_bytes);
        let cause = match size {
            Size::Text => {
                format!("the document is over the limit of {text} bytes")
            }
            _ => format!("unpacked, it is over the {limit} bytes allowed for {text} bytes of text"),
        };
        Error::new(ErrorKind::TooLarge, cause).with_remedy(Remedy::MaxBytes)
    }

    /// Fails if `markup` has more tags than its tree may hold, at one for every `bytes` of text allowed.
    pub(crate) fn check_tags(&self, markup: &str, bytes: usize) -> Result<()> {
        let limit = (self.max_bytes / bytes).max(1 << 16);
        if memchr::memchr_iter(b'<', markup.as_bytes()).count() <= limit {
            return Ok(());
        }
        let cause =
            format!("it has over the {limit} tags allowed for {} bytes of text", self.max_bytes);
        Err(Error::new(ErrorKind::TooLarge, cause).with_remedy(Remedy::MaxBytes))
    }

    pub(crate) fn check_depth(&self, depth: usize) -> Result<()> {
        if depth <= self.max_depth {
            return Ok(());
        }
        let cause = format!("it is nested deeper than the limit of {}", self.max_depth);
        Err(Error::new(ErrorKind::TooLarge, cause).with_remedy(Remedy::MaxDepth))
    }
}
