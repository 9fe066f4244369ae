use mrcsum_core::{Result, SpanLabels};
use mrcsum_encoder::{Tuning, Window};
use mrcsum_head::{Context, Encoded, Head, Labels, Needs, Parts, Plan, States, Windows};
use mrcsum_nn::candle::{Device, Tensor};
use mrcsum_nn::{OrCompute, Pass, Sequence};
use mrcsum_text::FeatureSet;

use crate::{HeadConfig, HeadInputs, Pooled, SpanHead, SpanLogits, ngrams};

/// MRCSum, from a document and its query to scores.
#[derive(Debug)]
pub struct MrcSum {
    head: SpanHead,
    max_span: usize,
    /// Whether topics go into the encoder, as in the paper, or join after it.
    encodes_topics: bool,
}

/// What [`MrcSum`] prepares for a block.
#[derive(Debug, Default)]
pub struct Input {
    windows: Option<Windows>,
    features: Option<Tensor>,
    topics: Vec<usize>,
    /// For a token scorer, by window.
    token_features: Vec<Tensor>,
    token_targets: Vec<Vec<f32>>,
}

fn feature_set(config: &HeadConfig) -> Option<FeatureSet> {
    let set = match (config.structure, config.any_language) {
        (true, _) => FeatureSet::General,
        (false, true) => FeatureSet::AnyLanguage,
        (false, false) => FeatureSet::Article,
    };
    config.surface_features.then_some(set)
}

impl MrcSum {
    /// The vectors of the block's topics, if it has any and `is_their_place`.
    fn topics(&self, input: &Input, is_their_place: bool) -> Result<Option<Tensor>> {
        let pooler = self.head.pooler().filter(|_| is_their_place);
        pooler.map_or(Ok(None), |pooler| pooler.topic_vectors(&input.topics)).or_compute()
    }

    /// The logits of the spans and, with a token scorer, of each window's tokens.
    fn forward(
        &self,
        input: &Input,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<(SpanLogits, Vec<Option<Tensor>>)> {
        let (mut pooled, mut tokens) = (None, Vec::new());
        if let Some((pooler, windows)) = self.head.pooler().zip(input.windows.as_ref()) {
            let topics = self.topics(input, !self.encodes_topics)?;
            let pool = |encoded @ Encoded { index, window, states, .. }: &Encoded<'_>| {
                let (query, pieces) = (window.query(), window.pieces());
                let (mut pooled, states) = match encoded.is_skipped {
                    true => Pooled::alike(encoded)?,
                    false => (
                        pooler.pool(states, query, topics.as_ref(), pieces).or_compute()?,
                        states.clone(),
                    ),
                };
                let tokens = (self.head.token_scorer().zip(input.token_features.get(*index)))
                    .map(|(scorer, features)| scorer.score(&states, features, pieces, &mut pooled));
                Ok((pooled, tokens.transpose().or_compute()?))
            };
            let each: Vec<_>;
            (each, tokens) =
                states.pool(windows, |index| pass.at(1 + index), pool)?.into_iter().unzip();
            pooled = Some(Pooled::join(&each, &windows.owners()).or_compute()?);
        }
        let spans = self.head.forward(pooled.as_ref(), input.features.as_ref(), pass.at(0));
        Ok((spans.or_compute()?, tokens))
    }
}

impl Head for MrcSum {
    const NAME: &'static str = "head";
    type Settings = HeadConfig;
    type Input = Input;

    fn needs(config: &HeadConfig, context: &Context) -> Result<Needs> {
        config.validate(context.encoder.is_some())?;
        let mut needs = Needs::default();
        (needs.features, needs.any_language) = (feature_set(config), config.any_language);
        // A topic is a vector among the encoder's.
        (needs.query, needs.topics) = (true, context.encoder.is_some());
        Ok(needs)
    }

    fn new(config: &HeadConfig, parts: &Parts) -> Result<Self> {
        let features = feature_set(config).map_or(0, FeatureSet::count);
        let inputs = HeadInputs { encoder: parts.encoder_width(), topics: parts.topics, features };
        Ok(Self {
            head: SpanHead::new(&parts.params, config, inputs)?,
            max_span: config.max_span,
            encodes_topics: parts.tuning == Tuning::Full,
        })
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<Input> {
        let mut input = Input { topics: plan.query().topics().to_vec(), ..Input::default() };
        if self.head.pooler().is_some() {
            // These only hold the places of the topics' vectors.
            let places = if self.encodes_topics { input.topics.len() } else { 0 };
            let mut query = vec![plan.encoder()?.markers().separator; places];
            query.extend(plan.tokenize(plan.query().text())?);
            input.windows = Some(plan.read_with_query(&query)?);
        }
        if let Some(windows) = self.head.token_scorer().and(input.windows.as_ref()) {
            for rows in ngrams::features(windows, plan.skipped()) {
                let (shape, (values, _)) = (rows.dim(), rows.into_raw_vec_and_offset());
                input
                    .token_features
                    .push(Tensor::from_vec(values, shape, &Device::Cpu).or_compute()?);
            }
            if let Some(reference) = plan.reference() {
                input.token_targets = ngrams::targets(windows, &plan.tokenize(reference)?);
            }
        }
        Ok(Input { features: plan.features(plan.sentences())?, ..input })
    }

    fn sequence(&self, input: &Input, window: &Window) -> Result<Sequence> {
        Ok(match self.topics(input, self.encodes_topics)? {
            Some(topics) => window.sequence().with_vectors(window.query().start, topics),
            None => window.sequence(),
        })
    }

    fn scores(&self, input: &Input, states: &States<'_>) -> Result<Vec<f32>> {
        self.forward(input, Pass::INFERENCE, states)?.0.sentence_scores().or_compute()
    }

    fn loss(
        &self,
        input: &Input,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor> {
        let ((spans, tokens), sentences) = (self.forward(input, pass, states)?, states.sentences());
        let mut loss = if labels.are_soft() {
            spans.soft_loss(labels.targets(sentences))
        } else {
            let within = labels.extract().iter().filter(|index| sentences.contains(index));
            spans.loss(&SpanLabels::new(within.map(|index| index - sentences.start), self.max_span))
        };
        if let Some(scorer) = self.head.token_scorer() {
            for (logits, targets) in tokens.iter().flatten().zip(&input.token_targets) {
                loss = loss.and_then(|loss| loss + scorer.loss(logits, targets)?);
            }
        }
        loss.or_compute()
    }
}
