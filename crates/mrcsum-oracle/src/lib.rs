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

/// The labeler called `greedy`, `beam`, `intro-guided`, `intro-guided-rouge1` or `soft`. It picks at
/// `most` so many sentences: by default 3 for the first two, and 20 for the others.
pub fn named(name: &str, most: Option<usize>) -> Option<Box<dyn mrcsum_core::Labeler>> {
    let [few, many] = [3, 20].map(|default| most.unwrap_or(default));
    Some(match name {
        "greedy" => Box::new(Greedy::new(few)),
        "beam" => Box::new(Beam::new(few)),
        "intro-guided" => Box::new(IntroGuided::new(many)),
        "intro-guided-rouge1" => Box::new(IntroGuided::new(many).with_rouge1(true)),
        "soft" => Box::new(Soft::new(many)),
        _ => return None,
    })
}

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
