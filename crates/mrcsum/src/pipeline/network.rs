use std::ops::Range;
use std::sync::Arc;

use mrcsum_core::{Document, Error, ErrorKind, Result};
use mrcsum_encoder::{Tuning, Window, WindowPlanner};
use mrcsum_nn::candle::{Device, Tensor};
use mrcsum_nn::{Encoder, OrCompute, Params, Pass, Sequence};
use mrcsum_span::{HeadInputs, Pooled, SpanHead, SpanLogits};
use mrcsum_text::{FEATURE_COUNT, plain_punctuation};
use rayon::prelude::*;

use super::{Prepared, Preprocessor};

/// The encoder, if there is one, and the head over it.
pub(crate) struct Network {
    pub(crate) encoder: Option<Arc<dyn Encoder>>,
    head: SpanHead,
    window: usize,
    /// Whether topics go into the encoder, as in the paper, or join after it.
    encodes_topics: bool,
}

/// The network's input for a run of sentences that it sees together.
pub(crate) struct Block {
    pub(crate) sentences: Range<usize>,
    pub(crate) windows: Vec<Window>,
    topics: Vec<usize>,
    features: Option<Tensor>,
}

impl Network {
    pub(crate) fn new(
        preprocessor: &Preprocessor,
        encoder: Option<Arc<dyn Encoder>>,
        params: &Params,
    ) -> Result<Self> {
        let config = &preprocessor.config;
        let inputs = HeadInputs {
            encoder: encoder.as_ref().map(|encoder| encoder.width()),
            topics: preprocessor.topics.as_ref().map_or(0, |topics| topics.topics()),
            features: FEATURE_COUNT,
        };
        let window = config.encoder.as_ref().map_or(0, |config| config.window);
        if let Some(most) =
            encoder.as_ref().map(|encoder| encoder.max_tokens()).filter(|&most| most < window)
        {
            return Err(Error::new(
                ErrorKind::Setting,
                format!("encoder.window is {window}, but the encoder reads at most {most} tokens"),
            ));
        }
        let encodes_topics =
            config.encoder.as_ref().is_some_and(|config| config.tuning == Tuning::Full);
        Ok(Self {
            head: SpanHead::new(&params.scope("head"), &config.head, inputs)?,
            encoder,
            window,
            encodes_topics,
        })
    }

    /// The tokens of `text`. A word processor's punctuation gives those of a keyboard's.
    fn tokenize(encoder: &dyn Encoder, text: &str) -> Result<Vec<u32>> {
        encoder.tokenize(&plain_punctuation(text))
    }

    /// A warning, if the windows cannot carry all of `query`.
    pub(crate) fn query_warning(&self, query: &str) -> Result<Option<String>> {
        let Some(encoder) = &self.encoder else { return Ok(None) };
        let (tokens, limit) =
            (Self::tokenize(&**encoder, query)?.len(), WindowPlanner::query_limit(self.window));
        Ok((tokens > limit)
            .then(|| format!("only the first {limit} of the query's {tokens} tokens were read")))
    }

    /// The input for the `sentences` of a document.
    pub(crate) fn block(
        &self,
        preprocessor: &Preprocessor,
        document: &Document,
        prepared: &Prepared,
        sentences: Range<usize>,
    ) -> Result<Block> {
        let topics = prepared.query.topics().to_vec();
        let mut windows = Vec::new();
        if let Some(encoder) = self.encoder.as_deref() {
            let markers = encoder.markers();
            // These only hold the places of the topics' vectors.
            let mut query =
                vec![markers.separator; if self.encodes_topics { topics.len() } else { 0 }];
            query.extend(Self::tokenize(encoder, prepared.query.text())?);
            let texts = document.sentences()[sentences.clone()].par_iter();
            let tokens: Vec<_> = texts
                .map(|sentence| Self::tokenize(encoder, sentence.text()))
                .collect::<Result<_>>()?;
            windows = WindowPlanner::new(markers, &query, self.window).plan(&tokens);
        }
        let features =
            preprocessor.config.features.as_ref().filter(|_| !prepared.features.is_empty()).map(
                |scale| {
                    let mut values = prepared.features
                        [sentences.start * FEATURE_COUNT..sentences.end * FEATURE_COUNT]
                        .to_vec();
                    scale.apply(&mut values);
                    Tensor::from_vec(values, (sentences.len(), FEATURE_COUNT), &Device::Cpu)
                },
            );
        Ok(Block { features: features.transpose().or_compute()?, sentences, windows, topics })
    }

    /// Runs the network on `block`. `encode` gives the states of a sequence: training over a frozen
    /// encoder reads them from its cache. Each window is pooled as soon as it is encoded.
    pub(crate) fn forward(
        &self,
        block: &Block,
        pass: Pass,
        encode: &(dyn Fn(&dyn Encoder, Sequence, Pass) -> Result<Tensor> + Sync),
    ) -> Result<SpanLogits> {
        let mut pooled = None;
        if let (Some(encoder), Some(pooler)) = (self.encoder.as_deref(), self.head.pooler()) {
            let topics = pooler.topic_vectors(&block.topics).or_compute()?;
            let pool = |(index, window): (usize, &Window)| {
                let mut sequence = window.sequence();
                let mut topics = topics.as_ref();
                if let Some(vectors) = topics.take_if(|_| self.encodes_topics) {
                    sequence = sequence.with_vectors(window.query().start, vectors.clone());
                }
                let states = encode(encoder, sequence, pass.at(1 + index))?;
                pooler.pool(&states, window.query(), topics, window.pieces()).or_compute()
            };
            let windows: Vec<_> =
                block.windows.par_iter().enumerate().map(pool).collect::<Result<_>>()?;
            let owners: Vec<usize> =
                block.windows.iter().flat_map(Window::sentences).copied().collect();
            pooled = Some(Pooled::join(&windows, &owners).or_compute()?);
        }
        self.head.forward(pooled.as_ref(), block.features.as_ref(), pass.at(0)).or_compute()
    }
}
