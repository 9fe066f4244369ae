//! The classic summarizers, which need no training. With no length given they take three sentences.
//!
//! ```
//! use mrcsum_baselines::Lead;
//! use mrcsum_core::{Length, Summarizer};
//!
//! let document = mrcsum_text::parse("The harbour closed. A storm had damaged the pier.");
//! assert_eq!(Lead.summarize(&document, Length::Sentences(1))?.to_string(), "The harbour closed.");
//! # Ok::<(), mrcsum_core::Error>(())
//! ```

mod blocks;
mod graph;
mod lead;
mod lsa;

pub use graph::{LexRank, TextRank};
pub use lead::Lead;
pub use lsa::Lsa;
