//! Text to headings, sentences and words, and what can be measured on them without a model.
//!
//! Nothing here changes the text: every sentence and word is a byte range of the source.
//!
//! ```
//! let document = mrcsum_text::parse("Water Quality\nLevels fell, see Fig. 3. Two wells closed.");
//! assert_eq!(document.title(), Some("Water Quality"));
//! assert_eq!(document.sentences()[0].text(), "Levels fell, see Fig. 3.");
//! ```

mod abbreviations;
mod citations;
mod features;
mod front_matter;
mod headings;
mod korean;
mod language;
mod layout;
mod lexicon;
mod lists;
mod markup;
mod matches;
mod outline;
mod overlong;
mod prose;
mod punctuation;
mod quotations;
mod section_names;
mod sentences;
mod splitter;
mod standing;
mod terms;
mod trailers;
mod transcript;
mod trigrams;
mod vectors;
mod words;

pub use features::{FeatureContext, FeatureSet, TermPrior};
pub use front_matter::FrontMatter;
pub use korean::KoreanRules;
pub use language::{is_asked_in_english, is_english};
pub use matches::Matches;
pub use prose::Prose;
pub use punctuation::{fragments, is_contents_line, is_terminated, plain_punctuation};
pub use section_names::is_section_name;
pub use splitter::{Splitter, parse};
pub use standing::Standing;
pub use terms::{Term, Terms, Word};
pub use transcript::Cue;
pub use trigrams::Trigrams;
pub use vectors::SentenceVectors;
