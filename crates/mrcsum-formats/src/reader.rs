use std::fs::File;
use std::io::Read;
use std::iter::once;
use std::path::Path;
use std::sync::Arc;

use mrcsum_core::{Document, Error, ErrorKind, KoreanAnalyzer, Result};
use mrcsum_text::Splitter;

use crate::corpora::{self, Rows, korean};
use crate::entry::Source;
use crate::identify::{Content, identify};
use crate::options::{Options, Size};
use crate::{Entry, Field, Outputs, Stream, cut_off, encoding, invalid, walk};

/// The documents of an input, read as they are asked for. One that fails does not stop the rest.
pub type Entries<'a> = Box<dyn Iterator<Item = Result<Entry>> + Send + 'a>;

/// Opens files, folders and streams. `docs/formats.md` says how each format is read.
#[derive(Clone, Debug)]
pub struct Reader(pub(crate) Arc<Options>);

impl Default for Reader {
    fn default() -> Self {
        Self::new()
    }
}

impl Reader {
    /// The default limit on a document's text: 16 MiB.
    pub const MAX_BYTES: usize = 16 << 20;
    /// The default limit on the nesting of JSON, XML and HTML.
    pub const MAX_DEPTH: usize = 256;
    /// The most that the limit on nesting can be raised to, since a thread's stack is finite.
    pub const DEEPEST: usize = 1024;

    /// A reader of ordinary prose, within the default limits.
    pub fn new() -> Self {
        Self(Arc::new(Options {
            splitter: Splitter::new(),
            korean: None,
            max_bytes: Self::MAX_BYTES,
            max_depth: Self::MAX_DEPTH,
            chunks: 0,
            encoding: None,
            guessed: Arc::default(),
            fields: Vec::new(),
        }))
    }

    fn with(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(Arc::make_mut(&mut self.0));
        self
    }

    /// Sets how text is cut into sentences.
    #[must_use]
    pub fn with_splitter(self, splitter: Splitter) -> Self {
        self.with(|options| options.splitter = splitter)
    }

    /// How text is cut into sentences.
    pub fn splitter(&self) -> Splitter {
        self.0.splitter
    }

    /// Gives every document this analyzer of Korean words, as [`Document::with_korean`] does.
    #[must_use]
    pub fn with_korean(self, analyzer: Arc<dyn KoreanAnalyzer>) -> Self {
        self.with(|options| options.korean = Some(analyzer))
    }

    /// Sets the limit on a document's text. Those on files, after decompression, are multiples of it.
    #[must_use]
    pub fn with_max_bytes(self, max_bytes: usize) -> Self {
        self.with(|options| options.max_bytes = max_bytes)
    }

    /// Sets the limit on nesting, up to [`Reader::DEEPEST`].
    #[must_use]
    pub fn with_max_depth(self, max_depth: usize) -> Self {
        self.with(|options| options.max_depth = max_depth.min(Self::DEEPEST))
    }

    /// Reads text that has no byte order mark in the encoding of this `label`, such as `euc-kr`.
    pub fn with_encoding(self, label: &str) -> Result<Self> {
        let cause = format!(
            "`{label}` is not a known encoding, as utf-8, utf-16le, windows-1252 and euc-kr are"
        );
        let encoding =
            encoding::named(label).ok_or_else(|| Error::new(ErrorKind::Setting, cause))?;
        Ok(self.with(|options| options.encoding = Some(encoding)))
    }

    /// Takes a record's `field` from the key or column `name`, in any letter case.
    #[must_use]
    pub fn with_field(self, field: Field, name: &str) -> Self {
        self.with(|options| options.fields.insert(0, (field, name.into())))
    }

    /// The one document in the file at `path`.
    pub fn document(&self, path: impl AsRef<Path>) -> Result<Document> {
        let mut entries = self.open(&path);
        match (entries.next().transpose()?, entries.next()) {
            (Some(entry), None) => Ok(entry.parse()?.into_document()),
            _ => Err(invalid("it holds several documents").at(path.as_ref().display())),
        }
    }

    /// Another system's summaries: JSON rows of `{id, summary}`, or without ids, rows or lines of
    /// text in the order of the corpus.
    pub fn outputs(&self, path: impl AsRef<Path>) -> Result<Outputs> {
        Outputs::read(path.as_ref(), &self.for_one_file())
    }

    /// The documents of a file, or of every file under a folder in order of their paths.
    pub fn open(&self, path: impl AsRef<Path>) -> Entries<'static> {
        let (reader, mut files) = (self.clone(), walk::files(path.as_ref()));
        if files.is_empty() {
            return failure(invalid("the folder has no files").at(path.as_ref().display()));
        }
        let summaries = korean::take_summaries(&mut files);
        let entries = Box::new(files.into_iter().flat_map(move |path| {
            path.and_then(|path| reader.open_file(&path)).unwrap_or_else(failure)
        }));
        match summaries {
            Some(summaries) => korean::join(entries, &summaries).unwrap_or_else(failure),
            None => entries,
        }
    }

    fn open_file(&self, path: &Path) -> Result<Entries<'static>> {
        let open = |path: &Path| File::open(path).map_err(|error| Error::io(path, error));
        let reference = |path: &Path| {
            self.whole(Box::new(open(path)?), Size::Markup)
                .map_err(|error| error.at(path.display()))
        };
        let reference = walk::summary_of(path).as_deref().map(reference).transpose()?;
        let name = path.to_string_lossy();
        let entries = self
            .try_read(&name, Box::new(open(path)?), Some(path))
            .map_err(|error| error.at(&name))?;
        Ok(Box::new(entries.map(move |entry| Ok(entry?.with_reference(reference.clone())))))
    }

    /// The documents of a stream. Its `name` helps to tell its format, is a lone document's id, and
    /// is used in errors.
    pub fn read<'a>(&self, name: &str, stream: impl Read + Send + 'a) -> Entries<'a> {
        self.try_read(name, Box::new(stream), None).unwrap_or_else(|error| failure(error.at(name)))
    }

    fn try_read<'a>(
        &self,
        name: &str,
        stream: Stream<'a>,
        path: Option<&Path>,
    ) -> Result<Entries<'a>> {
        let (options, name) = (self.for_one_file(), name.to_owned());
        let (content, stream) = identify(&name, stream, &options)?;
        let rows: Rows<'a> = match content {
            Content::Document(format) => {
                let bytes = self.whole(stream, format.size())?;
                Box::new(once((String::new(), Ok(Source::File(format, bytes)))))
            }
            Content::Lines => corpora::lines(stream, options.clone()),
            Content::Values => corpora::values(stream, false, options.clone()),
            Content::Wrapped => corpora::values(stream, true, options.clone()),
            Content::Mailbox => corpora::mailbox(stream, options.clone())?,
            Content::Table => corpora::table::rows(stream, options.clone())?,
            Content::Parquet => {
                corpora::parquet(path, || self.whole(stream, Size::Binary), options.clone())?
            }
        };
        let mut rows = rows.peekable();
        if rows.peek().is_none() {
            return Err(Error::new(
                ErrorKind::EmptyDocument,
                "the corpus is empty: it has no records",
            ));
        }
        let mut has_warned = false;
        Ok(Box::new(rows.map(move |(suffix, source)| {
            let place = format!("{name}{suffix}");
            let source = source.map_err(|error| error.at(&place))?;
            let guess = options.guessed.get().filter(|_| !std::mem::replace(&mut has_warned, true));
            Ok(Entry::new(
                options.clone(),
                place,
                source,
                guess.copied().map(encoding::guess_warning),
            ))
        })))
    }

    fn for_one_file(&self) -> Arc<Options> {
        Arc::new(Options { guessed: Arc::default(), ..Options::clone(&self.0) })
    }

    fn whole(&self, stream: Stream<'_>, size: Size) -> Result<Vec<u8>> {
        self.0.read(stream, size, cut_off)
    }
}

fn failure<'a>(error: Error) -> Entries<'a> {
    Box::new(once(Err(error)))
}
