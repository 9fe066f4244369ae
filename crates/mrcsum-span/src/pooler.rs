use std::ops::Range;

use mrcsum_head::Encoded;
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{
    Backend, BiGru, Embedding, Init, Linear, OrCompute, Params, attentive_pool, mean_by_owner,
};

use crate::HeadConfig;

/// Makes a vector of each sentence's tokens, weighting them by how well they match the query.
pub struct SentencePooler {
    /// `W^topic` of equation 2.
    topics: Option<Embedding>,
    query: BiGru,
    /// From a narrower GRU's width to the encoder's.
    widening: Option<Linear>,
    /// What the scores of equation 6 are multiplied by.
    scale: f64,
    backend: Backend,
}

mrcsum_core::opaque_debug!(SentencePooler);

/// The sentence vectors of a window or, joined, of a document.
#[derive(Clone, Debug)]
pub struct Pooled {
    /// `[sentences, d]`.
    pub(crate) sentences: Tensor,
    /// The mean state of the query's tokens in each sentence's window: `[sentences, d]`.
    pub(crate) queries: Tensor,
    /// What a token scorer made of each sentence.
    pub(crate) tokens: Option<Tensor>,
}

impl SentencePooler {
    pub(crate) fn new(
        params: &Params,
        width: usize,
        topics: usize,
        config: &HeadConfig,
    ) -> mrcsum_core::Result<Self> {
        let table = || Embedding::new(&params.scope("topics"), topics, width, Init::Normal(0.02));
        let widening = |narrow| Linear::new(&params.scope("widening"), narrow, width);
        Ok(Self {
            topics: (topics > 0).then(table).transpose()?,
            // Each direction is d/2 wide, so that equation 6's dot product fits.
            query: BiGru::new(
                &params.scope("query"),
                width,
                config.query_width.unwrap_or(width) / 2,
            )?,
            widening: config.query_width.map(widening).transpose()?,
            scale: if config.scaled_attention { (width as f64).sqrt().recip() } else { 1.0 },
            backend: params.backend().clone(),
        })
    }

    /// Equation 2: the learned vectors of `topics`, `[topics, d]`, if there are any.
    pub fn topic_vectors(&self, topics: &[usize]) -> Result<Option<Tensor>> {
        let ids: Vec<u32> = topics.iter().map(|&topic| topic as u32).collect();
        self.topics
            .as_ref()
            .filter(|_| !ids.is_empty())
            .map(|table| table.forward(&ids))
            .transpose()
    }

    /// Equations 5 and 6 on the `states` of one window, `[tokens, d]`, given the positions of the
    /// query and of each sentence.
    ///
    /// The paper feeds the topic to the encoder, but learning it there takes a backward pass
    /// through every layer. Over frozen embeddings pass it as `topics`, and it joins at the GRU.
    pub fn pool(
        &self,
        states: &Tensor,
        query: Range<usize>,
        topics: Option<&Tensor>,
        sentences: &[Range<usize>],
    ) -> Result<Pooled> {
        let states = &self.backend.adopt(states)?;
        let words = states.narrow(0, query.start, query.len())?;
        let mut query = match topics {
            Some(topics) => self.query.last(&Tensor::cat(&[topics, &words], 0)?)?,
            None => self.query.last(&words)?,
        };
        if let Some(widening) = &self.widening {
            query = widening.forward(&query)?;
        }
        let sentences = attentive_pool(&self.backend, states, &(query * self.scale)?, sentences)?;
        let queries = words.mean_keepdim(0)?.broadcast_as(sentences.shape())?;
        Ok(Pooled { sentences, queries, tokens: None })
    }
}

impl Pooled {
    /// For a window that is skimmed over: the first sentence's mean for all, and that one's states.
    pub(crate) fn alike(encoded: &Encoded<'_>) -> mrcsum_core::Result<(Self, Tensor)> {
        let pieces = encoded.window.pieces();
        let mean = |group| encoded.means_of(&[group])?.repeat((pieces.len(), 1)).or_compute();
        let (sentences, queries) = (mean(pieces[0].clone())?, mean(encoded.window.query())?);
        let states = encoded.states.narrow(0, pieces[0].start, pieces[0].len()).or_compute()?;
        Ok((Self { sentences, queries, tokens: None }, states))
    }

    /// Joins windows. `owners` is the sentence of each of their rows, ascending from 0: a sentence
    /// that was read in pieces gets their mean.
    pub fn join(windows: &[Self], owners: &[usize]) -> Result<Self> {
        let join = |rows: Vec<&Tensor>| mean_by_owner(&Tensor::cat(&rows, 0)?, owners);
        let tokens: Option<Vec<_>> = windows.iter().map(|window| window.tokens.as_ref()).collect();
        Ok(Self {
            sentences: join(windows.iter().map(|window| &window.sentences).collect())?,
            queries: join(windows.iter().map(|window| &window.queries).collect())?,
            tokens: tokens.map(join).transpose()?,
        })
    }
}
