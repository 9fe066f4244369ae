use std::sync::Arc;

use mrcsum_core::{Document, FreeLength, Length, Query, Result, Selector, Summary};
use mrcsum_query::{TitleLikeQuery, TopicModel, Vocabulary};
use mrcsum_text::{FeatureContext, SentenceVectors, Terms, fragments, surface_features};

use crate::folder::{Calibration, ModelConfig};

/// The stages of a model that need no tensors: those before the network and the one after it.
pub(crate) struct Preprocessor {
    pub(crate) config: ModelConfig,
    pub(crate) vocabulary: Arc<Vocabulary>,
    pub(crate) topics: Option<Arc<TopicModel>>,
}

/// A document's query and features.
pub(crate) struct Prepared {
    pub(crate) query: Query,
    /// Not yet standardized, and empty for a head without surface features.
    pub(crate) features: Vec<f32>,
    pub(crate) vectors: SentenceVectors,
}

impl Preprocessor {
    /// The query that was written for `document`, if the model takes titles and it has one.
    pub(crate) fn title_query(&self, document: &Document) -> Option<Query> {
        document.title().filter(|_| self.config.query.use_title).map(Query::new)
    }

    /// Prepares `document` for a `written` query, or without one for its title-like query.
    pub(crate) fn prepare(&self, document: &Document, written: Option<Query>) -> Prepared {
        let terms = Terms::new(document);
        let vectors = SentenceVectors::new(&terms);
        let mut generator =
            TitleLikeQuery::new(self.vocabulary.clone(), self.config.query.keywords);
        if let (Some(topics), None) = (&self.topics, &written) {
            generator = generator.with_topics(topics.clone(), self.config.query.topics);
        }
        let generated = generator.generate(document, &terms);
        let mut features = Vec::new();
        if self.config.head.surface_features {
            features = surface_features(FeatureContext {
                document,
                terms: &terms,
                vectors: &vectors,
                priors: &self.vocabulary.priors(&terms),
                keywords: generated.text(),
                title: written.as_ref().map(Query::text),
            });
        }
        Prepared { query: written.unwrap_or(generated), features, vectors }
    }

    pub(crate) fn select(
        &self,
        document: &Document,
        vectors: &SentenceVectors,
        scores: &[f32],
        length: Length,
        calibration: Calibration,
    ) -> Result<Summary> {
        let selection = &self.config.selection;
        Selector::new(document, scores)
            .free_length(FreeLength::new(
                selection.min_sentences,
                selection.max_sentences,
                calibration.threshold,
            ))
            .redundancy(selection.redundancy, &|a, b| vectors.cosine(a, b))
            .last_resort(&fragments(document))
            .select(&self.config.name, length)
    }
}
