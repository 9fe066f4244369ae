//! Comparing summarizers on a corpus, and showing summaries, comparisons and training runs as HTML.
//!
//! ```
//! use mrcsum_eval::{Comparison, Measurement};
//!
//! let (rouge, reference) = (mrcsum_rouge::Rouge::new(), "The harbour closed.");
//! let mut comparison = Comparison::new(["terse", "exact"]);
//! let summaries = ["It closed.", "The harbour closed."];
//! comparison.add(&summaries.map(|summary| Measurement::new(&rouge, reference, summary)));
//! assert_eq!(comparison.reports()[1].scores[0].mean, 100.0);
//! ```

mod answers;
mod comparison;
pub mod html;
mod measurement;
mod method;

pub use answers::{Answer, Answers};
pub use comparison::{Comparison, Difference, Report};
pub use measurement::Measurement;
pub use method::Method;
