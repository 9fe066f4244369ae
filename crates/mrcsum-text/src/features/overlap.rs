//! What a sentence shares with the keywords and the title.

use super::{FeatureContext, flag, share};

pub(super) const COUNT: usize = 8;

/// A longer title is read no further, which keeps the work linear in the document.
const TITLE_WORDS: usize = 64;

pub(super) struct Overlap<'a> {
    context: FeatureContext<'a>,
    keywords: Vec<usize>,
    title_terms: Vec<usize>,
    title_pairs: Vec<(usize, usize)>,
}

impl<'a> Overlap<'a> {
    pub(super) fn new(context: FeatureContext<'a>) -> Self {
        let terms = context.terms;
        let mut title = terms.find(context.title.unwrap_or(""));
        title.truncate(TITLE_WORDS);
        let title_pairs = title.windows(2).filter_map(|pair| pair[0].zip(pair[1])).collect();
        let mut title_terms: Vec<usize> = title.into_iter().flatten().collect();
        title_terms.retain(|&term| !terms.terms()[term].is_stop());
        title_terms.sort_unstable();
        title_terms.dedup();
        let keywords = terms.find(context.keywords).into_iter().flatten().collect();
        Self { context, keywords, title_terms, title_pairs }
    }

    pub(super) fn of_sentence(&self, index: usize) -> [f32; COUNT] {
        let FeatureContext { terms, vectors, priors, title, .. } = self.context;
        let row = vectors.row(index);
        let holds = |term: &&usize| row.binary_search_by_key(*term, |entry| entry.0).is_ok();
        let keywords = self.keywords.iter().filter(holds).count() as f32;
        let in_title = self.title_terms.iter().filter(holds).count() as f32;
        let idf = |term: &usize| priors[*term].idf;
        let words = terms.sentence(index);
        let holds_pair = |&&(a, b): &&(usize, usize)| {
            words.windows(2).any(|pair| pair[0].term() == a && pair[1].term() == b)
        };
        [
            share(keywords, self.keywords.len() as f32),
            share(keywords, row.len() as f32),
            flag(self.keywords.first().as_ref().is_some_and(holds)),
            flag(title.is_some()),
            share(in_title, self.title_terms.len() as f32),
            share(in_title, row.len() as f32),
            share(
                self.title_terms.iter().filter(holds).map(idf).sum(),
                self.title_terms.iter().map(idf).sum(),
            ),
            share(
                self.title_pairs.iter().filter(holds_pair).count() as f32,
                self.title_pairs.len() as f32,
            ),
        ]
    }
}
