use std::{fmt, io, path::Path};

/// The result of any fallible mrcsum call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names its place and its cause.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What went wrong, for callers that treat failures differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read or written.
    Io,
    /// A document or a corpus record is malformed, or of a format that is not read.
    Input,
    /// The document has no sentences.
    EmptyDocument,
    /// Every sentence is longer than the word budget.
    NothingFits,
    /// The input is over a size limit.
    TooLarge,
    /// An argument or a recipe setting is out of range.
    Setting,
    /// A model, an encoder or a checkpoint is missing, damaged or unsupported.
    Model,
    /// An encoder is not in the cache and could not be downloaded.
    Download,
    /// A tensor operation failed, or gave a number that is not finite.
    Compute,
    /// The progress callback asked to stop.
    Cancelled,
}

impl Error {
    /// An error with the given message.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string() }
    }

    /// A failure to read or write `path`.
    pub fn io(path: &Path, cause: io::Error) -> Self {
        Self::new(ErrorKind::Io, cause).at(path.display())
    }

    /// Puts a place, such as a file or a document's id, before the message.
    #[must_use]
    pub fn at(self, place: impl fmt::Display) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
