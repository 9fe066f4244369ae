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
//!
//! The feature `neural` adds the heads of two baselines that are trained, SideNet and MatchSum.

mod blocks;
mod bm25;
mod graph;
mod lead;
mod lsa;
#[cfg(feature = "neural")]
mod matchsum;
#[cfg(feature = "neural")]
mod reranker;
#[cfg(feature = "neural")]
mod sidenet;

pub use bm25::Bm25;
pub use graph::{LexRank, TextRank};
pub use lead::Lead;
pub use lsa::Lsa;
#[cfg(feature = "neural")]
pub use matchsum::{MatchSum, MatchSumConfig};
#[cfg(feature = "neural")]
pub use reranker::Reranker;
#[cfg(feature = "neural")]
pub use sidenet::{SideNet, SideNetConfig};
