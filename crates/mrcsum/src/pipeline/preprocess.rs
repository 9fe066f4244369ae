use std::num::NonZeroUsize;
use std::sync::Arc;

use mrcsum_core::{Document, Embedder, Query, Result};
use mrcsum_encoder::Encoders;
use mrcsum_head::{Driver, Parts, Reading};
use mrcsum_nn::Params;
use mrcsum_query::{KeyBert, TitleLikeQuery, TopicModel, Vocabulary};
use mrcsum_text::{FeatureContext, Terms};
use ndarray::Array2;

use super::Choice;
use crate::QueryKind;
use crate::folder::Design;

const QUESTION: &str = "What is the summary?";

/// The stages of a model that come before its head.
pub(crate) struct Preprocessor {
    pub(crate) design: Design,
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) topics: Option<Arc<TopicModel>>,
    pub(crate) embedder: Option<Arc<dyn Embedder>>,
}

/// A document's query and features.
pub(crate) struct Prepared {
    pub(crate) query: Query,
    /// Not yet standardized.
    pub(crate) features: Option<Array2<f32>>,
    pub(crate) choice: Choice,
}

impl Preprocessor {
    /// The query that was written for `document`: its question, or its title if the model takes titles.
    pub(crate) fn written_query(&self, document: &Document) -> Result<Option<Query>> {
        Ok(match self.design.needs.question {
            true => Some(document.require_question()?),
            false => document.title().filter(|_| self.design.config.query.use_title),
        }
        .map(Query::new))
    }

    /// The title-like query. Beside a written query it only gives the features their keywords.
    fn generate(&self, document: &Document, terms: &Terms, is_query: bool) -> Result<Query> {
        let config = &self.design.config.query;
        if config.generator == QueryKind::Question
            || self.design.needs.question
            || !is_query && self.design.needs.features.is_none()
        {
            return Ok(Query::default());
        }
        let mut generator = TitleLikeQuery::new(self.vocabulary.clone(), config.keywords);
        if let Some(topics) = self.topics.as_ref().filter(|_| is_query) {
            generator = generator.with_topics(topics.clone(), config.topics);
        }
        if let (QueryKind::KeyBert, Some(embedder)) = (config.generator, &self.embedder) {
            let keybert =
                KeyBert::new(embedder.clone()).with_choice(mrcsum_query::Choice::Combination);
            generator = generator.with_extractor(Arc::new(keybert));
        }
        generator.generate(document, terms)
    }

    /// Prepares `document` for a `written` query, or without one for the query that stands in.
    pub(crate) fn prepare(&self, document: &Document, written: Option<Query>) -> Result<Prepared> {
        let terms = Terms::new(document);
        let choice = Choice::new(&self.design, document, &terms);
        let generated = self.generate(document, &terms, written.is_none())?;
        let features = self.design.needs.features.map(|set| {
            let priors = self.vocabulary.priors(&terms);
            let context = FeatureContext::new(document, &terms, &choice.vectors, &priors);
            set.compute(context.with_query(generated.text(), written.as_ref().map(Query::text)))
        });
        let question = (self.design.config.query.generator == QueryKind::Question)
            .then(|| Query::new(QUESTION));
        Ok(Prepared { query: written.or(question).unwrap_or(generated), features, choice })
    }

    /// What the head is given of a `prepared` document.
    pub(crate) fn reading<'a>(
        &self,
        document: &'a Document,
        prepared: &'a Prepared,
    ) -> Reading<'a> {
        let reading = Reading::new(document, &prepared.query);
        match prepared.features.clone().zip(self.design.config.features.as_ref()) {
            Some((features, scale)) => reading.with_features(scale.apply(features)),
            None => reading,
        }
    }

    /// The head that fits these stages, over `encoders`. `params` are the whole model's.
    pub(crate) fn driver(&self, encoders: Option<Encoders>, params: &Params) -> Result<Driver> {
        let backend = params.backend().for_head(encoders.is_some());
        let mut parts = Parts::new(params.scope("head").with_backend(&backend));
        parts.encoders = encoders;
        parts.topics = self.topics.as_ref().map_or(0, |topics| topics.topic_count());
        if let Some(config) = &self.design.config.encoder {
            (parts.tuning, parts.window) = (config.tuning, config.window);
            parts.running_text = config.running_text;
            parts.max_windows = config.max_windows.map(NonZeroUsize::get);
        }
        self.design.head.build(&parts)
    }
}
