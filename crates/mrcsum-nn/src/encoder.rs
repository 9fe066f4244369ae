use candle_core::{Tensor, bail};

use crate::Pass;

/// Turns text into tokens, and tokens into one vector each.
pub trait Encoder: Send + Sync {
    /// The size of a token's vector.
    fn width(&self) -> usize;

    /// The most tokens that one sequence may have.
    fn max_tokens(&self) -> usize;

    /// The special tokens of its vocabulary.
    fn markers(&self) -> Markers;

    /// The tokens of all of `text`, with no markers added. A literal `[SEP]` is ordinary text.
    fn tokenize(&self, text: &str) -> mrcsum_core::Result<Vec<u32>>;

    /// The vectors of all sequences, one after another with no padding: `[tokens, width]`.
    ///
    /// A sequence gets the result that it would get alone.
    fn encode(&self, batch: &[Sequence], pass: Pass) -> candle_core::Result<Tensor>;
}

/// The ids of an encoder's special tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Markers {
    /// Opens a sequence: `[CLS]` or `<s>`.
    pub start: u32,
    /// Closes a part of one: `[SEP]` or `</s>`.
    pub separator: u32,
    /// Stands for text outside the vocabulary.
    pub unknown: Option<u32>,
}

impl Markers {
    /// The markers with these ids.
    pub fn new(start: u32, separator: u32, unknown: Option<u32>) -> Self {
        Self { start, separator, unknown }
    }
}

/// One input of an [`Encoder`].
#[derive(Clone, Debug)]
pub struct Sequence {
    tokens: Vec<u32>,
    vectors: Option<(usize, Tensor)>,
    globals: Vec<usize>,
    second_segment: Option<usize>,
}

impl Sequence {
    /// A sequence of these tokens, markers included.
    pub fn new(tokens: Vec<u32>) -> Self {
        Self { tokens, vectors: None, globals: Vec::new(), second_segment: None }
    }

    /// Feeds the rows of `vectors`, `[count, width]`, in place of the embeddings of the tokens
    /// from `position` on. This is how a learned topic enters a query.
    #[must_use]
    pub fn with_vectors(self, position: usize, vectors: Tensor) -> Self {
        Self { vectors: Some((position, vectors)), ..self }
    }

    /// Gives the tokens at `positions` global attention: they see, and are seen by, every token.
    /// An encoder without a sliding window does that for all tokens anyway.
    #[must_use]
    pub fn with_globals(mut self, positions: impl IntoIterator<Item = usize>) -> Self {
        self.globals.extend(positions);
        self.globals.sort_unstable();
        self.globals.dedup();
        self
    }

    /// Gives the tokens from `position` on the segment id 1, as BERT does the second text of a pair.
    /// An encoder with one kind of segment passes over it.
    #[must_use]
    pub fn with_second_segment(self, position: usize) -> Self {
        Self { second_segment: Some(position), ..self }
    }

    /// The position given to [`Sequence::with_second_segment`].
    pub fn second_segment(&self) -> Option<usize> {
        self.second_segment
    }

    /// Fails unless there are 1 to `max_tokens` tokens, and every position given is among them.
    pub fn check(&self, max_tokens: usize) -> candle_core::Result<()> {
        let length = self.tokens.len();
        if !(1..=max_tokens).contains(&length) {
            bail!("a sequence needs 1 to {max_tokens} tokens, not {length}");
        }
        let vectors_end = self
            .vectors()
            .map(|(position, vectors)| vectors.dim(0).map(|count| position + count))
            .transpose()?;
        match vectors_end.max(self.globals.last().map(|last| last + 1)) {
            Some(end) if end > length => {
                bail!("position {} is outside a sequence of {length}", end - 1)
            }
            _ => Ok(()),
        }
    }

    /// The positions with global attention, ascending.
    pub fn globals(&self) -> &[usize] {
        &self.globals
    }

    /// The token ids.
    pub fn tokens(&self) -> &[u32] {
        &self.tokens
    }

    /// The position and the vectors given to [`Sequence::with_vectors`].
    pub fn vectors(&self) -> Option<(usize, &Tensor)> {
        self.vectors.as_ref().map(|(position, vectors)| (*position, vectors))
    }
}
