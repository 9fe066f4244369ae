use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{Embedding, LayerNorm, Params, Pass, Sequence, add, dropout};

use crate::config::{Config, FRESH};

/// The sum of word, position and segment vectors, normalized.
pub(crate) struct Embeddings {
    words: Embedding,
    positions: Embedding,
    /// BART has none.
    segments: Option<Embedding>,
    has_segments: bool,
    norm: LayerNorm,
    dropout: f32,
    first_position: u32,
}

impl Embeddings {
    pub(crate) fn new(params: &Params, config: &Config) -> mrcsum_core::Result<Self> {
        let table = |name: &str, count| {
            Embedding::new(&params.scope(name), count, config.hidden_size, FRESH)
        };
        Ok(Self {
            words: table("word_embeddings", config.vocab_size)?,
            positions: table("position_embeddings", config.max_position_embeddings)?,
            segments: (config.type_vocab_size > 0)
                .then(|| table("token_type_embeddings", config.type_vocab_size))
                .transpose()?,
            has_segments: config.type_vocab_size > 1,
            norm: LayerNorm::new(
                &params.scope("LayerNorm"),
                config.hidden_size,
                config.layer_norm_eps,
            )?,
            dropout: config.hidden_dropout_prob,
            first_position: config.first_position() as u32,
        })
    }

    /// `[tokens, width]` for the whole batch.
    pub(crate) fn forward(&self, batch: &[Sequence], pass: Pass) -> candle::Result<Tensor> {
        let tokens: Vec<u32> = batch.iter().flat_map(Sequence::tokens).copied().collect();
        let positions: Vec<u32> = batch
            .iter()
            .flat_map(|sequence| (self.first_position..).take(sequence.tokens().len()))
            .collect();
        let words = splice_vectors(self.words.forward(&tokens)?, batch)?;
        let mut places = self.positions.forward(&positions)?;
        if let Some(segments) = &self.segments {
            places = add(&places, &segments.forward(&self.segment_ids(batch))?)?;
        }
        dropout(&self.norm.forward(&words, &places, 0.0, pass)?, self.dropout, pass)
    }

    /// One for each token, or one for all.
    fn segment_ids(&self, batch: &[Sequence]) -> Vec<u32> {
        if !self.has_segments || batch.iter().all(|one| one.second_segment().is_none()) {
            return vec![0];
        }
        let ids = |sequence: &Sequence| {
            let second = sequence.second_segment().unwrap_or(usize::MAX);
            (0..sequence.tokens().len()).map(move |position| u32::from(position >= second))
        };
        batch.iter().flat_map(ids).collect()
    }
}

/// Puts each sequence's own vectors in place of the rows that they stand for.
fn splice_vectors(words: Tensor, batch: &[Sequence]) -> candle::Result<Tensor> {
    let (mut pieces, mut copied, mut start) = (Vec::new(), 0, 0);
    for sequence in batch {
        let length = sequence.tokens().len();
        if let Some((position, vectors)) = sequence.vectors() {
            let count = vectors.dim(0)?;
            pieces.extend([words.narrow(0, copied, start + position - copied)?, vectors.clone()]);
            copied = start + position + count;
        }
        start += length;
    }
    if pieces.is_empty() {
        return Ok(words);
    }
    pieces.push(words.narrow(0, copied, start - copied)?);
    pieces.retain(|piece| piece.elem_count() > 0);
    Tensor::cat(&pieces, 0)
}
