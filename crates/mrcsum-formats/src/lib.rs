//! Files and corpora as [`Document`](mrcsum_core::Document)s.
//!
//! A [`Reader`] opens plain text or a corpus in JSON Lines, gzipped or not, in any common encoding.
//! It yields [`Entry`]s, which are cheap: the parsing and splitting that make one a [`Record`] can
//! be done on any thread.
//!
//! ```
//! let corpus = r#"{"id": "a", "text": "The pier closed. Ferries moved.", "summary": "It closed."}"#;
//! for entry in mrcsum_formats::Reader::new().read("news.jsonl", corpus.as_bytes()) {
//!     let record = entry?.parse()?;
//!     assert_eq!(record.document().sentences().len(), 2);
//!     assert_eq!(record.summary(), Some("It closed."));
//! }
//! # Ok::<(), mrcsum_core::Error>(())
//! ```

mod entry;
mod fields;
mod lines;
mod plain;
mod reader;
mod record;
mod stream;
mod walk;

pub use entry::Entry;
pub use fields::Pair;
pub use reader::{Entries, Reader};
pub use record::Record;

fn invalid(cause: impl std::fmt::Display) -> mrcsum_core::Error {
    mrcsum_core::Error::new(mrcsum_core::ErrorKind::Input, cause)
}

fn too_large(what: &str, limit: usize) -> mrcsum_core::Error {
    let cause = format!("the {what} is over the limit of {limit} bytes; --max-bytes raises it");
    mrcsum_core::Error::new(mrcsum_core::ErrorKind::TooLarge, cause)
}
