//! The values and traits that mrcsum's stages exchange.
//!
//! A [`Document`] owns its text, and a sentence is a byte range of it. A [`Summary`] is a choice
//! among those ranges, so it can always be traced to its source and is never rewritten text.
//!
//! This crate needs only serde and thiserror: implementing [`Summarizer`], [`QueryGenerator`],
//! [`KeywordExtractor`] or [`Labeler`] costs little to compile.
//!
//! ```
//! use mrcsum_core::{Document, Length, Selector};
//!
//! let document = Document::from_sentences(&["It rained.", "The pier closed.", "Gulls sat."]);
//! let summary = Selector::new(&document, &[0.2, 0.9, 0.1]).select("mine", Length::Sentences(1))?;
//! assert_eq!(summary.to_string(), "The pier closed.");
//! # Ok::<(), mrcsum_core::Error>(())
//! ```

mod atomic;
mod budget;
mod debug;
mod document;
mod error;
mod labels;
mod length;
mod parts;
mod passage;
mod progress;
mod query;
mod range;
mod section;
mod select;
mod stages;
mod summary;
mod turn;
mod words;

pub use document::{BLOCK_SENTENCES, Document, DocumentBuilder, Sentence};
pub use error::{Error, ErrorKind, Remedy, Result};
pub use labels::SpanLabels;
pub use length::{FreeLength, Length};
pub use passage::Passage;
pub use progress::{Event, Progress, Silent};
pub use query::{Keyword, Query};
pub use range::TextRange;
pub use section::{Introduction, Section, SectionKind};
pub use select::Selector;
pub use stages::{
    Embedder, KeywordExtractor, Labeler, QueryGenerator, Questions, Summarizer, TokenCounter,
};
pub use summary::{ScoredSentence, Summary};
pub use turn::Turn;
pub use words::{KoreanAnalyzer, WordClass};

// For mrcsum's other crates, and no part of the API.
#[doc(hidden)]
pub use {
    atomic::{write_atomically, write_bytes_atomically},
    document::collapse,
    words::{count as count_words, is_unspaced},
};
