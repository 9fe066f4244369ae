//! ROUGE-N, ROUGE-L and ROUGE-Lsum.
//!
//! On Latin text the scores equal those of Google's `rouge-score` 0.1.2. That package drops every
//! other script, so for such text [`Rouge::new`] changes to a tokenizer that keeps it.
//!
//! ```
//! use mrcsum_rouge::Rouge;
//!
//! let scores = Rouge::new().score("the tide rose\nboats left", "boats left\nthe tide rose");
//! assert_eq!(scores.rouge_l.f1, 0.6);
//! assert_eq!(scores.rouge_lsum.f1, 1.0);
//! ```

mod lcs;
mod numbering;
mod reference;
mod score;
mod scorer;
mod statistics;
mod tokenizer;

pub use score::{Score, Scores};
pub use scorer::Rouge;
pub use statistics::{Estimate, PERMUTATIONS, RESAMPLES, p_value};
pub use tokenizer::{AnyScript, Characters, Compatible, Tokenizer, is_non_latin};

// For mrcsum's other crates, and no part of the API.
#[doc(hidden)]
pub use reference::Reference;
