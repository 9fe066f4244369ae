use mrcsum_core::Result;

use crate::fields::Fields;
use crate::{Pair, Reader, Record, invalid, plain};

/// A text file or a line of a corpus, read but not yet parsed.
#[derive(Clone, Debug)]
pub struct Entry {
    reader: Reader,
    place: String,
    bytes: Vec<u8>,
    is_line: bool,
}

impl Entry {
    pub(crate) fn text(reader: Reader, place: String, bytes: Vec<u8>) -> Self {
        Self { reader, place, bytes, is_line: false }
    }

    pub(crate) fn line(reader: Reader, place: String, bytes: Vec<u8>) -> Self {
        Self { reader, place, bytes, is_line: true }
    }

    /// Its file, and for a corpus its line: `news.jsonl:12`.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    /// Parses it, and finds its sentences. A document without any is an error.
    pub fn parse(self) -> Result<Record> {
        let record = if self.is_line {
            Fields::parse(&self.bytes)
                .and_then(|fields| Record::from_fields(fields, &self.place, self.reader))
        } else {
            plain::decode(self.bytes).and_then(|(text, warning)| {
                let document = self.reader.splitter.parse(&text).with_id(&self.place);
                Record::from_document(
                    warning
                        .into_iter()
                        .fold(document, |document, text| document.with_warning(text)),
                    &self.place,
                )
            })
        };
        record.map_err(|error| error.at(&self.place))
    }

    /// Parses it as a row of `{id, reference, candidate}`.
    pub fn parse_pair(self) -> Result<Pair> {
        if !self.is_line {
            return Err(
                invalid("expected JSON Lines of {id, reference, candidate}").at(&self.place)
            );
        }
        Fields::parse(&self.bytes)
            .and_then(|fields| fields.pair(&self.place))
            .map_err(|error| error.at(&self.place))
    }
}
