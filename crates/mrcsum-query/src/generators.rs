use std::sync::Arc;

use mrcsum_core::{Document, KeywordExtractor, Query, QueryGenerator, Result};
use mrcsum_text::Terms;

use crate::{TextRank, TopicModel, Vocabulary};

/// Equation 3 of the MRCSum paper: a document's likeliest topic and its top keywords.
#[derive(Clone)]
pub struct TitleLikeQuery {
    extractor: Option<Arc<dyn KeywordExtractor>>,
    vocabulary: Arc<Vocabulary>,
    keywords: usize,
    topics: Option<(Arc<TopicModel>, usize)>,
}

mrcsum_core::opaque_debug!(TitleLikeQuery);

impl TitleLikeQuery {
    /// A generator of this many TextRank keywords, and no topic. The paper takes five.
    pub fn new(vocabulary: Arc<Vocabulary>, keywords: usize) -> Self {
        Self { extractor: None, vocabulary, keywords, topics: None }
    }

    /// Takes the keywords from `extractor`, in place of TextRank.
    #[must_use]
    pub fn with_extractor(self, extractor: Arc<dyn KeywordExtractor>) -> Self {
        Self { extractor: Some(extractor), ..self }
    }

    /// Adds the `count` likeliest topics of `model`, which was fitted on the same vocabulary.
    #[must_use]
    pub fn with_topics(self, model: Arc<TopicModel>, count: usize) -> Self {
        Self { topics: Some((model, count)), ..self }
    }

    /// [`QueryGenerator::query`] for a document whose `terms` are at hand.
    pub fn generate(&self, document: &Document, terms: &Terms) -> Result<Query> {
        let keywords = match &self.extractor {
            Some(extractor) => extractor.keywords(document, self.keywords)?,
            None => TextRank::new().with_vocabulary(self.vocabulary.clone()).rank(
                document,
                terms,
                self.keywords,
            ),
        };
        let query =
            Query::new(keywords.iter().map(|keyword| keyword.text()).collect::<Vec<_>>().join(" "));
        let Some((model, count)) = &self.topics else { return Ok(query) };
        let shares = model.infer(&self.vocabulary, terms);
        let mut topics: Vec<usize> = (0..shares.len()).collect();
        topics.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
        topics.truncate(*count);
        Ok(query.with_topics(topics))
    }
}

impl QueryGenerator for TitleLikeQuery {
    fn query(&self, document: &Document) -> Result<Query> {
        self.generate(document, &Terms::new(document))
    }
}

/// Equation 4: the title where there is one, and another generator's query where there is not.
#[derive(Clone, Debug)]
pub struct TitleQuery<G> {
    fallback: G,
}

impl<G: QueryGenerator> TitleQuery<G> {
    /// A generator that asks `fallback` about documents without a title.
    pub fn or(fallback: G) -> Self {
        Self { fallback }
    }
}

impl<G: QueryGenerator> QueryGenerator for TitleQuery<G> {
    fn query(&self, document: &Document) -> Result<Query> {
        document
            .title()
            .map_or_else(|| self.fallback.query(document), |title| Ok(Query::new(title)))
    }
}
