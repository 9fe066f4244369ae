use std::ops::Range;
use std::sync::Arc;

use mrcsum_core::{Document, Embedder, FreeLength, Length, Query, Result, Selector, Summary};
use mrcsum_nn::OrCompute;
use mrcsum_nn::candle::{Device, Tensor};
use mrcsum_query::{Choice, KeyBert, TitleLikeQuery, TopicModel, Vocabulary};
use mrcsum_text::{FeatureContext, SentenceVectors, Terms, Trigrams, fragments};
use mrcsum_tstr::Architecture;

use crate::QueryKind;
use crate::folder::{Calibration, ModelConfig};

const QUESTION: &str = "What is the summary?";

/// The stages of a model that have no weights: those before the network and the one after it.
pub(crate) struct Preprocessor {
    pub(crate) config: ModelConfig,
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) topics: Option<Arc<TopicModel>>,
    pub(crate) embedder: Option<Arc<dyn Embedder>>,
}

/// A document's query and features.
pub(crate) struct Prepared {
    pub(crate) query: Query,
    /// Not yet standardized, and empty for a head without surface features.
    pub(crate) features: Vec<f32>,
    pub(crate) vectors: SentenceVectors,
    /// Empty unless the selection uses it.
    centrality: Vec<f32>,
    /// Only under trigram blocking.
    trigrams: Option<Trigrams>,
}

impl Preprocessor {
    /// The query that was written for `document`, if the model takes titles and it has one.
    pub(crate) fn title_query(&self, document: &Document) -> Option<Query> {
        document.title().filter(|_| self.config.query.use_title).map(Query::new)
    }

    /// The title-like query. Beside a written query it only gives the features their keywords.
    fn generate(&self, document: &Document, terms: &Terms, is_query: bool) -> Result<Query> {
        let config = &self.config.query;
        if config.generator == QueryKind::Question || !is_query && self.config.feature_count() == 0
        {
            return Ok(Query::default());
        }
        let mut generator = TitleLikeQuery::new(self.vocabulary.clone(), config.keywords);
        if let Some(topics) = self.topics.as_ref().filter(|_| is_query) {
            generator = generator.with_topics(topics.clone(), config.topics);
        }
        if let (QueryKind::KeyBert, Some(embedder)) = (config.generator, &self.embedder) {
            let keybert = KeyBert::new(embedder.clone()).with_choice(Choice::Combination);
            generator = generator.with_extractor(Arc::new(keybert));
        }
        generator.generate(document, terms)
    }

    /// Prepares `document` for a `written` query, or without one for the query that stands in.
    pub(crate) fn prepare(&self, document: &Document, written: Option<Query>) -> Result<Prepared> {
        let terms = Terms::new(document);
        let vectors = SentenceVectors::new(&terms);
        let generated = self.generate(document, &terms, written.is_none())?;
        let features = self.config.feature_set().map(|set| {
            set.compute(FeatureContext {
                document,
                terms: &terms,
                vectors: &vectors,
                priors: &self.vocabulary.priors(&terms),
                keywords: generated.text(),
                title: written.as_ref().map(Query::text),
            })
        });
        let blocks = document.blocks().filter(|_| self.config.selection.centrality > 0.0);
        let centrality = blocks.flat_map(|block| vectors.centrality(block)).collect();
        let trigrams = self.config.selection.trigram_blocking.then(|| Trigrams::new(&terms));
        let question =
            (self.config.query.generator == QueryKind::Question).then(|| Query::new(QUESTION));
        Ok(Prepared {
            query: written.or(question).unwrap_or(generated),
            features: features.unwrap_or_default(),
            vectors,
            centrality,
            trigrams,
        })
    }

    /// The runs of sentences that the network scores.
    pub(crate) fn blocks(&self, document: &Document) -> Vec<Range<usize>> {
        match self.config.tstr.as_ref().map(|tstr| tstr.architecture) {
            Some(Architecture::BertsumextIntro) => vec![document.introduction().sentences],
            _ if self.config.max_windows().is_some() => document.blocks().take(1).collect(),
            _ => document.blocks().collect(),
        }
    }

    /// The standardized features of some `sentences`, if the head takes any.
    pub(super) fn features(
        &self,
        prepared: &Prepared,
        sentences: &Range<usize>,
    ) -> Result<Option<Tensor>> {
        let (Some(scale), count @ 1..) = (&self.config.features, self.config.feature_count())
        else {
            return Ok(None);
        };
        let mut values = prepared.features[sentences.start * count..sentences.end * count].to_vec();
        scale.apply(&mut values);
        Tensor::from_vec(values, (sentences.len(), count), &Device::Cpu).map(Some).or_compute()
    }

    pub(crate) fn select(
        &self,
        document: &Document,
        prepared: &Prepared,
        scores: &[f32],
        length: Length,
        calibration: Calibration,
    ) -> Result<Summary> {
        let selection = &self.config.selection;
        let free = FreeLength::new(
            selection.min_sentences,
            selection.max_sentences,
            calibration.threshold,
        );
        let similarity = |a, b| match &prepared.trigrams {
            // A sentence that is wholly similar is taken only as a last resort.
            Some(trigrams) if trigrams.overlap(a, b) => 1.0,
            _ if selection.redundancy == 0.0 => 0.0,
            _ => prepared.vectors.cosine(a, b),
        };
        let mut scores = scores.to_vec();
        for (score, centrality) in scores.iter_mut().zip(&prepared.centrality) {
            *score += selection.centrality * (centrality - *score);
        }
        Selector::new(document, &scores)
            .with_free_length(free.with_words(
                selection.min_words.unwrap_or(0),
                selection.max_words.unwrap_or(usize::MAX),
            ))
            .with_redundancy(selection.redundancy, &similarity)
            .with_last_resort(&fragments(document))
            .select(&self.config.name, length)
    }
}
