//! The queries that guide MRCSum: a document's title, or its topic and keywords in place of one.
//!
//! ```
//! use mrcsum_core::KeywordExtractor;
//! use mrcsum_query::TextRank;
//!
//! let document = mrcsum_text::parse("Filters clean the water. The filter in the tank is new.");
//! assert_eq!(TextRank::new().keywords(&document, 1)?[0].text(), "filter");
//! # Ok::<(), mrcsum_core::Error>(())
//! ```

mod candidates;
mod generators;
mod keybert;
mod lda;
mod textrank;
mod topics;
mod vocabulary;

pub use generators::{TitleLikeQuery, TitleQuery};
pub use keybert::{Choice, KeyBert};
pub use lda::{Lda, TopicModel};
pub use textrank::TextRank;
pub use topics::Topics;
pub use vocabulary::Vocabulary;

use mrcsum_core::{Error, ErrorKind, Result};

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Model, cause)
}

fn check_version(found: u64, known: u64) -> Result<()> {
    if found > known {
        return Err(damaged(format!(
            "format version {found} is newer than this mrcsum reads ({known}): upgrade mrcsum"
        )));
    }
    Ok(())
}
