use std::error::Error as StdError;
use std::ops::Deref;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, io, path::Path};

/// The result of any fallible mrcsum call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure, with a message that names its place and its cause.
///
/// Where another library's error is that cause, it is the [`source`](StdError::source) too.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    remedy: Option<Remedy>,
    source: Option<Cause>,
}

/// Not an error itself, so that `source` gives what it holds, which callers can downcast.
#[derive(Clone, Debug)]
struct Cause(Arc<dyn StdError + Send + Sync>);

impl Deref for Cause {
    type Target = dyn StdError + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

// It is only ever read.
impl UnwindSafe for Cause {}
impl RefUnwindSafe for Cause {}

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

/// What the caller could choose differently. A program turns it into advice in its own terms, as
/// the command line does with its flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Remedy {
    /// Name the text's encoding.
    Encoding,
    /// Name the key or the column that holds this part of a record, such as `text` or `summary`.
    Field(&'static str),
    /// Raise the limit on a document's size.
    MaxBytes,
    /// Raise the limit on nesting.
    MaxDepth,
    /// Build with the Cargo feature of this GPU, or compute on the CPU.
    GpuFeature(&'static str),
    /// Compute on the CPU.
    Cpu,
    /// Compute on an NVIDIA GPU.
    Cuda,
    /// Compute in 8-bit integers.
    Int8,
    /// Compute in bf16.
    Bf16,
    /// Give the GPU fewer tokens at once.
    SmallerBatches,
    /// Resume the run.
    Resume,
    /// Read the encoder from a folder, or take a model that needs none.
    EncoderFolder,
    /// Ask a question, or take a model that needs none.
    Question,
}

impl Error {
    /// An error with the given message.
    pub fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), remedy: None, source: None }
    }

    /// An error with the message of `cause`, which is its source.
    pub fn caused_by(kind: ErrorKind, cause: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        let cause = cause.into();
        Self::new(kind, &cause).with_source(cause)
    }

    /// A failure to read or write `path`.
    pub fn io(path: &Path, cause: io::Error) -> Self {
        Self::caused_by(ErrorKind::Io, cause).at(path.display())
    }

    /// Sets the source. The message stays as it is.
    #[must_use]
    pub fn with_source(self, source: impl Into<Box<dyn StdError + Send + Sync>>) -> Self {
        Self { source: Some(Cause(source.into().into())), ..self }
    }

    /// Says what the caller could choose differently.
    #[must_use]
    pub fn with_remedy(self, remedy: Remedy) -> Self {
        Self { remedy: Some(remedy), ..self }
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

    /// What the caller could choose differently, if anything.
    pub fn remedy(&self) -> Option<Remedy> {
        self.remedy
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_source_outlives_clones_places_and_unwinding() {
        let error = Error::io(Path::new("a.txt"), io::ErrorKind::NotFound.into());
        let error = std::panic::catch_unwind(|| error.clone().at("batch")).unwrap();
        assert_eq!(error.to_string(), "batch: a.txt: entity not found");
        let source = error.source().and_then(|source| source.downcast_ref::<io::Error>());
        assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
        assert!(Error::new(ErrorKind::Input, "bad").source().is_none());
    }
}
