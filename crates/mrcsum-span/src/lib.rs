//! The head of MRCSum (Kim, Kim and Kim, "Title-based Extractive Summarization via MRC
//! Framework", 2024), which reads a summary as the answer to a query.
//!
//! ```text
//! token states -> SentencePooler (eq. 2, 5, 6) -> sentence vectors
//!              -> Enrichment (optional: surface features, a layer across sentences)
//!              -> boundary classifiers (eq. 7) and SpanMatrix (eq. 9) -> SpanLogits
//! SpanLogits   -> sentence scores, or with SpanLabels the loss (eq. 10 to 12)
//! ```
//!
//! The head never sees text or an encoder, only their vectors.

mod config;
mod enrichment;
mod head;
mod logits;
mod matrix;
mod pooler;

pub use config::{HeadConfig, HeadInputs};
pub use head::SpanHead;
pub use logits::SpanLogits;
pub use pooler::{Pooled, SentencePooler};
