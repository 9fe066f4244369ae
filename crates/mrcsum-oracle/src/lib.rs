//! Training labels: the sentences of a document that best stand for a written summary.
//!
//! [`SpanLabels`] turns them into MRCSum's start, end and span labels.

mod greedy;

pub use greedy::Greedy;
pub use mrcsum_core::SpanLabels;
