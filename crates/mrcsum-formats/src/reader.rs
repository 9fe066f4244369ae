use std::fs::File;
use std::io::Read;
use std::iter::once;
use std::path::Path;

use mrcsum_core::{Document, Error, ErrorKind, Result};
use mrcsum_text::Splitter;

use crate::lines::Lines;
use crate::stream::{self, Content};
use crate::{Entry, invalid, too_large, walk};

/// The documents of an input, read as they are asked for. One that fails does not stop the rest.
pub type Entries<'a> = Box<dyn Iterator<Item = Result<Entry>> + Send + 'a>;

/// Opens files, folders and streams.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    pub(crate) splitter: Splitter,
    pub(crate) max_bytes: usize,
}

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Reader {
    /// The default limit on a document's text: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;

    /// A reader of ordinary prose, up to [`Reader::MAX_BYTES`] a document.
    pub fn new() -> Self {
        Self { splitter: Splitter::new(), max_bytes: Self::MAX_BYTES }
    }

    /// Sets how text is cut into sentences.
    #[must_use]
    pub fn with_splitter(self, splitter: Splitter) -> Self {
        Self { splitter, ..self }
    }

    /// Sets the limit on a document's text, after decompression.
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        Self { max_bytes, ..self }
    }

    /// The one document in the file at `path`.
    pub fn document(&self, path: impl AsRef<Path>) -> Result<Document> {
        let mut entries = self.open(&path);
        match (entries.next().transpose()?, entries.next()) {
            (Some(entry), None) => Ok(entry.parse()?.into_document()),
            _ => Err(invalid("it holds several documents").at(path.as_ref().display())),
        }
    }

    /// The documents of a file, or of every file under a folder in order of their paths.
    pub fn open(&self, path: impl AsRef<Path>) -> Entries<'static> {
        let (reader, files) = (*self, walk::files(path.as_ref()));
        if files.is_empty() {
            return failure(invalid("the folder has no files").at(path.as_ref().display()));
        }
        Box::new(files.into_iter().flat_map(move |path| {
            let opened = path.and_then(|path| {
                Ok((File::open(&path).map_err(|error| Error::io(&path, error))?, path))
            });
            opened.map_or_else(failure, |(file, path)| reader.read(&path.to_string_lossy(), file))
        }))
    }

    /// The documents of a stream. Its `name` is a plain text's id, and is used in errors.
    ///
    /// It is a corpus if its name ends in `.jsonl`, `.ndjson` or `.json`, or it opens with `{"`.
    pub fn read<'a>(&self, name: &str, stream: impl Read + Send + 'a) -> Entries<'a> {
        self.try_read(name, Box::new(stream)).unwrap_or_else(|error| failure(error.at(name)))
    }

    fn try_read<'a>(&self, name: &str, stream: stream::Stream<'a>) -> Result<Entries<'a>> {
        let (reader, name) = (*self, name.to_owned());
        let failed = |cause| Error::new(ErrorKind::Io, cause);
        match stream::identify(&name, stream).map_err(failed)? {
            Content::Unsupported(format) => Err(invalid(format!(
                "this is {format}, which is not read: give plain text, or JSON Lines with a record a line"
            ))),
            Content::Text(stream) => {
                let mut bytes = Vec::new();
                stream
                    .take((self.max_bytes as u64).saturating_add(1))
                    .read_to_end(&mut bytes)
                    .map_err(failed)?;
                if bytes.len() > self.max_bytes {
                    return Err(too_large("document", self.max_bytes));
                }
                Ok(Box::new(once(Ok(Entry::text(reader, name, bytes)))))
            }
            Content::Corpus(stream) => {
                let mut lines = Lines::new(stream, self.max_bytes).peekable();
                match lines.peek() {
                    None => {
                        return Err(Error::new(
                            ErrorKind::EmptyDocument,
                            "the corpus has no records",
                        ));
                    }
                    Some((_, Ok(line))) if line.trim_ascii() == b"{" => {
                        return Err(invalid(
                            "this is indented JSON: give JSON Lines with a record a line, as `jq -c` writes",
                        ));
                    }
                    Some(_) => {}
                }
                Ok(Box::new(lines.map(move |(number, line)| {
                    let place = format!("{name}:{number}");
                    Ok(Entry::line(reader, place.clone(), line.map_err(|error| error.at(place))?))
                })))
            }
        }
    }
}

fn failure<'a>(error: Error) -> Entries<'a> {
    Box::new(once(Err(error)))
}
