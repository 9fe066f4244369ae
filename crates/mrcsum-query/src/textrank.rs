use std::sync::Arc;

use mrcsum_core::{Document, Keyword, KeywordExtractor, Result};
use mrcsum_text::{Term, Terms};

use crate::Vocabulary;
use crate::candidates::is_candidate;

/// The chance that the walk follows a link. Less than the usual 0.85, so that the restarts' TF-IDF
/// can outweigh a common word's many links.
const DAMPING: f32 = 0.5;
/// Enough to leave less than 1e-6 of the starting point.
const ITERATIONS: usize = 20;
/// Words are linked to this many following candidates in their sentence.
const REACH: usize = 2;

/// Keywords by TextRank (Mihalcea and Tarau, 2004): a random walk over words that occur together,
/// restarting at each word in proportion to its TF-IDF. Forms of one stem are one keyword.
#[derive(Clone, Debug, Default)]
pub struct TextRank {
    vocabulary: Arc<Vocabulary>,
}

impl TextRank {
    /// An extractor with no corpus, to which all words are equally rare.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes IDF from a corpus's vocabulary.
    #[must_use]
    pub fn with_vocabulary(self, vocabulary: Arc<Vocabulary>) -> Self {
        Self { vocabulary }
    }

    /// [`KeywordExtractor::keywords`] for a document whose `terms` are at hand.
    pub(crate) fn rank(&self, document: &Document, terms: &Terms, count: usize) -> Vec<Keyword> {
        let priors = self.vocabulary.priors(terms);
        let tf_idf = |(term, prior): (&Term, &mrcsum_text::TermPrior)| {
            if is_candidate(term) { term.count() as f32 * prior.idf } else { 0.0 }
        };
        let restarts: Vec<f32> = terms.terms().iter().zip(&priors).map(tf_idf).collect();
        let scores = walk(&links(terms, &restarts), &restarts);
        let mut best: Vec<usize> = (0..scores.len()).filter(|&term| restarts[term] > 0.0).collect();
        // Stable, and terms are numbered as they appear, so ties go to the earlier word.
        best.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        best.truncate(count);
        let forms = commonest_forms(document, terms, &best);
        best.iter()
            .zip(forms)
            .map(|(&term, form)| Keyword::new(form, scores[term] / scores[best[0]]))
            .collect()
    }
}

impl KeywordExtractor for TextRank {
    fn keywords(&self, document: &Document, count: usize) -> Result<Vec<Keyword>> {
        document.require_sentences()?;
        Ok(self.rank(document, &Terms::new(document), count))
    }
}

fn links(terms: &Terms, restarts: &[f32]) -> Vec<(usize, usize)> {
    let (mut links, mut candidates) = (Vec::new(), Vec::new());
    for words in terms.sentences() {
        candidates.clear();
        candidates
            .extend(words.iter().map(|word| word.term()).filter(|&term| restarts[term] > 0.0));
        for (index, &a) in candidates.iter().enumerate() {
            links.extend(
                candidates[index + 1..].iter().take(REACH).filter(|&&b| b != a).map(|&b| (a, b)),
            );
        }
    }
    links
}

fn walk(links: &[(usize, usize)], restarts: &[f32]) -> Vec<f32> {
    let mut degrees = vec![0.0; restarts.len()];
    for &(a, b) in links {
        degrees[a] += 1.0;
        degrees[b] += 1.0;
    }
    let (mut scores, mut shares) = (restarts.to_vec(), restarts.to_vec());
    for _ in 0..ITERATIONS {
        for (((score, share), restart), &degree) in
            scores.iter_mut().zip(&mut shares).zip(restarts).zip(&degrees)
        {
            *share = DAMPING * *score / f32::max(degree, 1.0);
            *score = (1.0 - DAMPING) * restart;
        }
        for &(a, b) in links {
            scores[a] += shares[b];
            scores[b] += shares[a];
        }
    }
    scores
}

/// How each of `chosen` is most often written. Of equals, the shortest.
fn commonest_forms(document: &Document, terms: &Terms, chosen: &[usize]) -> Vec<String> {
    let mut slots = vec![None; terms.terms().len()];
    chosen.iter().enumerate().for_each(|(slot, &term)| slots[term] = Some(slot));
    let mut written = vec![Vec::new(); chosen.len()];
    for word in terms.words() {
        if let Some(slot) = slots[word.term()] {
            written[slot].push(word.form(document));
        }
    }
    let commonest = |mut forms: Vec<String>| {
        forms.sort_unstable();
        let runs = forms.chunk_by(|a, b| a == b);
        runs.min_by_key(|run| (std::cmp::Reverse(run.len()), run[0].len()))
            .map(|run| run[0].clone())
            .unwrap_or_default()
    };
    written.into_iter().map(commonest).collect()
}
