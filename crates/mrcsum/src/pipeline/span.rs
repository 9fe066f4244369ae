use std::ops::Range;
use std::sync::Arc;

use mrcsum_core::{Document, Result, SpanLabels};
use mrcsum_encoder::{Tuning, Window, WindowPlanner};
use mrcsum_nn::candle::{Device, Tensor};
use mrcsum_nn::{Encoder, OrCompute, Params, Pass, Sequence};
use mrcsum_span::{HeadInputs, Pooled, SpanHead, SpanLogits, TokenScorer};
use rayon::prelude::*;

use super::network::tokenize;
use super::{Block, Input, Labels, Network, Prepared, Preprocessor, States, ngrams};

/// MRCSum.
pub(super) struct SpanNetwork {
    encoder: Option<Arc<dyn Encoder>>,
    head: SpanHead,
    window: usize,
    max_span: usize,
    /// Whether topics go into the encoder, as in the paper, or join after it.
    encodes_topics: bool,
}

impl SpanNetwork {
    pub(super) fn new(
        preprocessor: &Preprocessor,
        encoder: Option<Arc<dyn Encoder>>,
        window: usize,
        params: &Params,
    ) -> Result<Self> {
        let (config, head) =
            (&preprocessor.config, preprocessor.config.head.clone().unwrap_or_default());
        let inputs = HeadInputs {
            encoder: encoder.as_ref().map(|encoder| encoder.width()),
            topics: preprocessor.topics.as_ref().map_or(0, |topics| topics.topic_count()),
            features: config.feature_count(),
        };
        let encodes_topics =
            config.encoder.as_ref().is_some_and(|config| config.tuning == Tuning::Full);
        Ok(Self {
            head: SpanHead::new(params, &head, inputs)?,
            encoder,
            window,
            max_span: head.max_span,
            encodes_topics,
        })
    }

    /// The logits of the spans and, with a token scorer, of each window's tokens. A window is pooled
    /// as soon as it is encoded.
    fn forward(
        &self,
        block: &Block,
        pass: Pass,
        states: States<'_>,
    ) -> Result<(SpanLogits, Vec<Option<Tensor>>)> {
        let (mut pooled, mut tokens) = (None, Vec::new());
        if let Some(pooler) = self.head.pooler() {
            let topics = pooler.topic_vectors(&block.topics).or_compute()?;
            let topics = topics.as_ref().filter(|_| !self.encodes_topics);
            let pool = |(index, window): (usize, &Window)| {
                let (states, pieces) = (states(index, pass.at(1 + index))?, window.pieces());
                let mut pooled =
                    pooler.pool(&states, window.query(), topics, pieces).or_compute()?;
                let tokens = (self.head.token_scorer().zip(block.token_features.get(index)))
                    .map(|(scorer, features)| scorer.score(&states, features, pieces, &mut pooled));
                Ok((pooled, tokens.transpose().or_compute()?))
            };
            let windows: Vec<_>;
            (windows, tokens) =
                block.windows.par_iter().enumerate().map(pool).collect::<Result<_>>()?;
            pooled = Some(Pooled::join(&windows, &block.owners()).or_compute()?);
        }
        let spans = self.head.forward(pooled.as_ref(), block.features.as_ref(), pass.at(0));
        Ok((spans.or_compute()?, tokens))
    }

    fn span_loss(&self, logits: &SpanLogits, block: &Block, labels: &Labels) -> Result<Tensor> {
        if labels.targets.iter().any(|target| target.fract() != 0.0) {
            return logits.soft_loss(&labels.targets[block.sentences.clone()]).or_compute();
        }
        let within = labels.extract.iter().filter(|index| block.sentences.contains(index));
        let labels =
            SpanLabels::new(within.map(|index| index - block.sentences.start), self.max_span);
        logits.loss(&labels).or_compute()
    }
}

impl Network for SpanNetwork {
    fn block(
        &self,
        preprocessor: &Preprocessor,
        document: &Document,
        prepared: &Prepared,
        sentences: Range<usize>,
    ) -> Result<Block> {
        let mut block =
            Block { sentences, topics: prepared.query.topics().to_vec(), ..Block::default() };
        if let Some(encoder) = self.encoder.as_deref() {
            let markers = encoder.markers();
            // These only hold the places of the topics' vectors.
            let mut query =
                vec![markers.separator; if self.encodes_topics { block.topics.len() } else { 0 }];
            query.extend(tokenize(encoder, prepared.query.text())?);
            let (tokens, limit) = (query.len(), WindowPlanner::query_limit(self.window));
            if tokens > limit {
                block.warnings.push(format!(
                    "only the first {limit} of the query's {tokens} tokens were read"
                ));
            }
            let planner = WindowPlanner::new(markers, &query, self.window);
            block.plan(document, encoder, &planner, preprocessor.config.max_windows())?;
        }
        if self.head.token_scorer().is_some() {
            let rows = |values| Tensor::from_vec(values, ((), TokenScorer::FEATURES), &Device::Cpu);
            let features = ngrams::features(&block.windows).into_iter().map(rows);
            block.token_features = features.collect::<std::result::Result<_, _>>().or_compute()?;
        }
        block.features = preprocessor.features(prepared, &block.sentences)?;
        Ok(block)
    }

    fn teach(&self, block: &mut Block, _: &Document, reference: &str) -> Result<()> {
        if let (Some(encoder), Some(_)) = (self.encoder.as_deref(), self.head.token_scorer()) {
            block.token_targets = ngrams::targets(&block.windows, &tokenize(encoder, reference)?);
        }
        Ok(())
    }

    fn inputs(&self, block: &Block) -> Result<Vec<Input<'_>>> {
        let (Some(encoder), Some(pooler)) = (self.encoder.as_deref(), self.head.pooler()) else {
            return Ok(Vec::new());
        };
        let topics = if self.encodes_topics { block.topics.as_slice() } else { &[] };
        let topics = pooler.topic_vectors(topics).or_compute()?;
        let input = |window: &Window| {
            let with =
                |sequence: Sequence, topics| sequence.with_vectors(window.query().start, topics);
            Input { encoder, sequence: topics.clone().into_iter().fold(window.sequence(), with) }
        };
        Ok(block.windows.iter().map(input).collect())
    }

    fn scores(&self, block: &Block, states: States<'_>) -> Result<Vec<f32>> {
        self.forward(block, Pass::INFERENCE, states)?.0.sentence_scores().or_compute()
    }

    fn loss(
        &self,
        block: &Block,
        labels: &Labels,
        pass: Pass,
        states: States<'_>,
    ) -> Result<Tensor> {
        let (spans, tokens) = self.forward(block, pass, states)?;
        let mut loss = self.span_loss(&spans, block, labels)?;
        if let Some(scorer) = self.head.token_scorer() {
            for (logits, targets) in tokens.iter().flatten().zip(&block.token_targets) {
                loss = scorer.loss(logits, targets).and_then(|more| loss + more).or_compute()?;
            }
        }
        Ok(loss)
    }
}
