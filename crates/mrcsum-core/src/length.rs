use crate::{Error, ErrorKind, Result};

/// How long a summary should be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Length {
    /// The summarizer chooses. It gives at least one sentence, unless nothing answers a question.
    #[default]
    Auto,
    /// Exactly this many sentences, or all distinct ones where there are fewer.
    Sentences(usize),
    /// Whole sentences that total at most this many space-separated words.
    Words(usize),
    /// This share of the sentences, rounded, and at least one. Above 0 and at most 1.
    Ratio(f64),
    /// Whole sentences that total at most this many tokens, the line breaks between them included.
    /// [`Document::count_tokens`](crate::Document::count_tokens) counts them.
    Tokens(usize),
    /// Every sentence whose score is at least this, from 0 to 1. There may be none.
    Threshold(f32),
}

impl Length {
    /// The number of sentences that it asks of a document with `total`, if it fixes one.
    pub fn sentences_of(self, total: usize) -> Option<usize> {
        match self {
            Self::Sentences(count) => Some(count),
            Self::Ratio(ratio) => Some(((ratio * total as f64).round() as usize).max(1)),
            Self::Auto | Self::Words(_) | Self::Tokens(_) | Self::Threshold(_) => None,
        }
    }

    /// Fails with [`ErrorKind::Setting`] if no summary can have this length.
    pub fn validate(self) -> Result<Self> {
        let problem = match self {
            Self::Sentences(0) => "the number of sentences must be at least 1".into(),
            Self::Words(0) => "the number of words must be at least 1".into(),
            Self::Tokens(0) => "the number of tokens must be at least 1".into(),
            Self::Threshold(least) if !(0.0..=1.0).contains(&least) => {
                format!("the threshold must be from 0 to 1, not {least}")
            }
            Self::Ratio(ratio) if !(ratio > 0.0 && ratio <= 1.0) => {
                format!("the ratio must be above 0 and at most 1, not {ratio}")
            }
            _ => return Ok(self),
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}

/// What [`Length::Auto`] means: the best sentence, then others while they score high enough.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FreeLength {
    pub(crate) min: usize,
    pub(crate) max: usize,
    pub(crate) threshold: f32,
    pub(crate) min_words: usize,
    pub(crate) max_words: usize,
}

impl FreeLength {
    /// `min` sentences, and up to `max` while their penalized score reaches `threshold`.
    pub fn new(min: usize, max: usize, threshold: f32) -> Self {
        Self {
            min: min.max(1),
            max: max.max(min).max(1),
            threshold,
            min_words: 0,
            max_words: usize::MAX,
        }
    }

    /// Goes on below the threshold until there are `min` words, or half of the document's, and
    /// passes over sentences that would make more than `max`.
    #[must_use]
    pub fn with_words(self, min: usize, max: usize) -> Self {
        Self { min_words: min, max_words: max, ..self }
    }
}
