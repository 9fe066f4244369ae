//! Korean without a dictionary: the shapes of syllables, endings, and the document's own evidence.

mod analyzer;
mod endings;
mod hangul;
mod stop_words;

pub use analyzer::KoreanRules;
pub(crate) use endings::{closes_sentence, is_quotative, may_close_sentence};
pub(crate) use hangul::{composed_len, is_hangul, prefix_len};
