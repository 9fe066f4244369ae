//! Comparing summarizers on a corpus, and showing summaries and comparisons as HTML.

mod comparison;
pub mod html;

pub use comparison::{Comparison, Measurement, Report};
