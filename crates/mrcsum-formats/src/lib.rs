//! Files and corpora as [`Document`](mrcsum_core::Document)s.
//!
//! A [`Reader`] tells a file's format by its content and its name, and yields an [`Entry`] for each
//! document in it. Entries are cheap: the parsing and splitting that make one a [`Record`] can be
//! done on any thread.
//!
//! ```
//! let corpus = "article,highlights\nThe pier closed. Ferries moved.,It closed.";
//! for entry in mrcsum_formats::Reader::new().read("news.csv", corpus.as_bytes()) {
//!     let record = entry?.parse()?;
//!     assert_eq!(record.document().sentences().len(), 2);
//!     assert_eq!(record.summary(), Some("It closed."));
//! }
//! # Ok::<(), mrcsum_core::Error>(())
//! ```
//!
//! Plain text, Markdown, JATS, TEI, subtitles, JSON and CSV are always read. The features `html`,
//! `pdf`, `docx`, `epub`, `mail` and `parquet` add those formats.

mod corpora;
mod documents;
mod encoding;
mod entry;
mod guard;
mod identify;
mod options;
mod outputs;
mod reader;
mod record;
mod walk;

pub use entry::Entry;
pub use guard::silence_parser_panics;
pub use outputs::Outputs;
pub use reader::{Entries, Reader};
pub use record::{Field, Pair, Record};

type Stream<'a> = Box<dyn std::io::Read + Send + 'a>;

fn invalid(cause: impl std::fmt::Display) -> mrcsum_core::Error {
    mrcsum_core::Error::new(mrcsum_core::ErrorKind::Input, cause)
}

/// What unpacking and decoding find is the input's own fault. Any other failure to read is not.
fn cut_off(cause: impl Into<std::io::Error>) -> mrcsum_core::Error {
    use std::io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof};
    let cause = cause.into();
    if !matches!(cause.kind(), InvalidData | InvalidInput | UnexpectedEof) {
        return mrcsum_core::Error::caused_by(mrcsum_core::ErrorKind::Io, cause);
    }
    invalid(format!("the file is cut off or damaged here ({cause})")).with_source(cause)
}

#[allow(dead_code, reason = "with every feature, nothing lacks")]
fn lacks_feature(name: &str) -> mrcsum_core::Error {
    invalid(format!("reading this format needs the Cargo feature `{name}`"))
}
