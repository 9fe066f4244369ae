//! Why a request failed, and whether to make it again.

use std::error::Error as _;
use std::time::Duration;

use hf_hub::HFError;
use mrcsum_core::{Error, ErrorKind};
use reqwest::StatusCode;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("{}", describe(.0))]
    Hub(#[from] HFError),
    #[error("{found} of {expected} bytes arrived")]
    Size { found: u64, expected: u64 },
    #[error("the file does not match its checksum")]
    Checksum,
    #[error(transparent)]
    Own(#[from] Error),
}

impl From<reqwest::Error> for Failure {
    fn from(cause: reqwest::Error) -> Self {
        Self::Hub(cause.into())
    }
}

impl From<std::io::Error> for Failure {
    fn from(cause: std::io::Error) -> Self {
        Self::Hub(cause.into())
    }
}

impl Failure {
    /// How long to wait before another try, if one may help: what the hub asks, or else `pause`.
    pub(super) fn wait(&self, pause: Duration) -> Option<Duration> {
        let is_passing =
            |status: StatusCode| status.is_server_error() || [408, 429].contains(&status.as_u16());
        let may_help = match self {
            Self::Hub(HFError::RateLimited { retry_after, .. }) => {
                return retry_after.or(Some(pause));
            }
            Self::Hub(HFError::Http { context }) => is_passing(context.status),
            Self::Hub(HFError::Request { source, .. }) => source.status().is_none_or(is_passing),
            Self::Size { .. } | Self::Checksum => true,
            Self::Hub(_) | Self::Own(_) => false,
        };
        may_help.then_some(pause)
    }

    /// Not a `From`: a second one for `Error` would break type inference in callers' closures.
    pub(super) fn into_error(self) -> Error {
        let error = Error::new(ErrorKind::Download, &self);
        match self {
            Failure::Own(error) => error,
            Failure::Hub(HFError::Io(cause)) => Error::caused_by(ErrorKind::Io, cause),
            Failure::Hub(cause) => error.with_source(cause),
            _ => error,
        }
    }
}

/// hf-hub's message, with what it leaves out: the hub's own words for a 404, and a request's cause.
fn describe(error: &HFError) -> String {
    match error {
        HFError::RepoNotFound { context: Some(context), .. }
        | HFError::RevisionNotFound { context: Some(context), .. } => {
            let message = context
                .server_message
                .as_deref()
                .unwrap_or("there is no such repository or revision");
            format!("{} at {}: {message}", context.status, context.url)
        }
        HFError::Request { source, .. } if source.is_timeout() => {
            "the hub sent nothing for too long; HF_HUB_DOWNLOAD_TIMEOUT sets the seconds".into()
        }
        HFError::Request { source, .. } => {
            match std::iter::successors(source.source(), |&cause| cause.source()).last() {
                Some(cause) => format!("{source}: {cause}"),
                None => source.to_string(),
            }
        }
        _ => error.to_string(),
    }
}
