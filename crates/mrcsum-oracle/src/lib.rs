//! Training labels: the sentences of a document that best stand for a written summary.
//!
//! [`SpanLabels`] turns them into MRCSum's start, end and span labels.
//!
//! ```
//! use mrcsum_core::{Document, Labeler};
//!
//! let document = Document::from_sentences(&["It rained.", "The pier closed today."]);
//! assert_eq!(mrcsum_oracle::Greedy::new(3).label(&document, "The pier closed."), [1]);
//! ```

mod beam;
mod coverage;
mod greedy;
mod intro_guided;
mod soft;

pub use beam::Beam;
pub use greedy::Greedy;
pub use intro_guided::IntroGuided;
pub use mrcsum_core::SpanLabels;
pub use soft::Soft;

/// A summary and a document's sentences as numbered tokens.
struct Tokens {
    reference: Vec<u32>,
    sentences: Vec<Vec<u32>>,
}

impl Tokens {
    fn new(rouge: &mrcsum_rouge::Rouge, document: &mrcsum_core::Document, reference: &str) -> Self {
        let texts = document.sentences().iter().map(|sentence| sentence.text()).chain([reference]);
        let mut sentences = rouge.number_tokens(rouge.tokenizer(reference, document.text()), texts);
        Self { reference: sentences.pop().unwrap_or_default(), sentences }
    }
}
