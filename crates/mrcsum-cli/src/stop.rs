use std::io;

use mrcsum::{Error, ErrorKind};

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// Why a command ended early.
pub(crate) enum Stop {
    /// Exit status 1.
    Failed(Error),
    /// Exit status 2.
    Usage(String),
    /// Whoever read the output has had enough, which is no failure.
    ClosedPipe,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Setting => Self::Usage(crate::hints::explain(&error)),
            _ => Self::Failed(error),
        }
    }
}

/// A failure to write to standard output.
impl From<io::Error> for Stop {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Failed(Error::caused_by(ErrorKind::Io, error).at("standard output")),
        }
    }
}
