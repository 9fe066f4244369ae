use std::sync::Arc;

use mrcsum_core::{Document, Embedder, Error, ErrorKind, Keyword, KeywordExtractor, Result};
use mrcsum_text::plain_punctuation;
use rustc_hash::FxHashSet;

use crate::candidates;

/// The document is embedded in passages of whole sentences, of about this many bytes.
const PASSAGE_BYTES: usize = 1500;
/// A book has more candidates than this, and only its commonest are embedded.
const MAX_CANDIDATES: usize = 4096;
/// The partial combinations that are carried from one keyword to the next.
const BEAM: usize = 3;
const MAX_COMBINATION: usize = 20;

/// How [`KeyBert`] chooses among candidates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Choice {
    /// Those with the highest cosine to the document.
    #[default]
    Closest,
    /// Maximal marginal relevance. The number, from 0 to 1, is the weight of being unlike the
    /// keywords already chosen.
    Diverse(f32),
    /// As in the MRCSum paper: the set that, embedded as one text, is closest to the document. It
    /// is found by a beam search among twice as many candidates, and has up to 20 keywords.
    Combination,
}

/// Keywords by KeyBERT (Grootendorst, 2020): the words and phrases whose embeddings are closest to
/// the document's. All of the document is read, and forms of one stem are one keyword.
///
/// A keyword's score is its own cosine to the document.
#[derive(Clone)]
pub struct KeyBert {
    embedder: Arc<dyn Embedder>,
    max_words: usize,
    choice: Choice,
}

mrcsum_core::opaque_debug!(KeyBert);

struct Ranked {
    keyword: Keyword,
    vector: Vec<f32>,
}

impl KeyBert {
    /// An extractor of the closest single words.
    pub fn new(embedder: Arc<dyn Embedder>) -> Self {
        Self { embedder, max_words: 1, choice: Choice::Closest }
    }

    /// Also takes phrases of up to `max_words` words that stand side by side in the text.
    #[must_use]
    pub fn with_phrases(self, max_words: usize) -> Self {
        Self { max_words: max_words.max(1), ..self }
    }

    /// Sets how the keywords are chosen.
    #[must_use]
    pub fn with_choice(self, choice: Choice) -> Self {
        Self { choice, ..self }
    }

    /// The vectors of `texts`, of length one.
    fn embed<S: AsRef<str>>(&self, texts: &[S]) -> Result<Vec<Vec<f32>>> {
        let vectors = self.embedder.embed(&texts.iter().map(S::as_ref).collect::<Vec<_>>())?;
        if vectors.len() != texts.len() {
            let cause =
                format!("the embedder gave {} vectors for {} texts", vectors.len(), texts.len());
            return Err(Error::new(ErrorKind::Compute, cause));
        }
        Ok(vectors.into_iter().map(unit).collect())
    }

    /// The mean of its passages' vectors, by their length.
    fn embed_document(&self, document: &Document) -> Result<Vec<f32>> {
        let mut passages: Vec<String> = Vec::new();
        for text in document.sentences().iter().map(|sentence| plain_punctuation(sentence.text())) {
            match passages.last_mut().filter(|last| last.len() + text.len() < PASSAGE_BYTES) {
                Some(last) => last.extend([" ", &text]),
                None => passages.push(text.into()),
            }
        }
        let mut sum = Vec::new();
        for (vector, passage) in self.embed(&passages)?.iter().zip(&passages) {
            sum.resize(vector.len(), 0.0);
            let weight = passage.chars().count() as f32;
            sum.iter_mut().zip(vector).for_each(|(sum, value)| *sum += weight * value);
        }
        Ok(unit(sum))
    }

    /// The closest spelling of each candidate, closest first. Ties go to the earlier.
    fn rank(&self, document: &Document, whole: &[f32]) -> Result<Vec<Ranked>> {
        let candidates = candidates::phrases(document, self.max_words, MAX_CANDIDATES);
        let vectors = self.embed(&candidates.iter().map(|one| &one.text).collect::<Vec<_>>())?;
        let mut ranked: Vec<_> = (candidates.into_iter().zip(vectors))
            .map(|(one, vector)| {
                (one.terms, Ranked { keyword: Keyword::new(one.text, dot(&vector, whole)), vector })
            })
            .collect();
        ranked.sort_by(|a, b| b.1.keyword.score().total_cmp(&a.1.keyword.score()));
        let mut seen = FxHashSet::default();
        Ok(ranked
            .into_iter()
            .filter_map(|(terms, one)| seen.insert(terms).then_some(one))
            .collect())
    }

    fn combination(&self, pool: &[Ranked], whole: &[f32], count: usize) -> Result<Vec<usize>> {
        let mut beam: Vec<Vec<usize>> = vec![Vec::new()];
        for _ in 0..count.min(pool.len()) {
            let grow = |set: &Vec<usize>, next: usize| {
                let place = set.binary_search(&next).err()?;
                Some([&set[..place], &[next], &set[place..]].concat())
            };
            let mut sets: Vec<Vec<usize>> = (beam.iter())
                .flat_map(|set| (0..pool.len()).filter_map(move |next| grow(set, next)))
                .collect();
            sets.sort_unstable();
            sets.dedup();
            let text = |set: &Vec<usize>| {
                set.iter().map(|&index| pool[index].keyword.text()).collect::<Vec<_>>().join(" ")
            };
            let vectors = self.embed(&sets.iter().map(text).collect::<Vec<_>>())?;
            let mut scored: Vec<_> = vectors.iter().map(|one| dot(one, whole)).zip(sets).collect();
            scored.sort_by(|a, b| b.0.total_cmp(&a.0));
            beam = scored.into_iter().take(BEAM).map(|(_, set)| set).collect();
        }
        Ok(beam.swap_remove(0))
    }
}

impl KeywordExtractor for KeyBert {
    fn keywords(&self, document: &Document, count: usize) -> Result<Vec<Keyword>> {
        self.choice.validate(count)?;
        document.require_sentences()?;
        let whole = self.embed_document(document)?;
        let ranked = self.rank(document, &whole)?;
        let count = count.min(ranked.len());
        let mut chosen = match self.choice {
            Choice::Closest => (0..count).collect(),
            Choice::Diverse(diversity) => diverse(&ranked, count, diversity),
            Choice::Combination => {
                self.combination(&ranked[..ranked.len().min(2 * count)], &whole, count)?
            }
        };
        chosen.sort_unstable();
        Ok(chosen.into_iter().map(|index| ranked[index].keyword.clone()).collect())
    }
}

impl Choice {
    /// Fails with [`ErrorKind::Setting`] if `count` keywords cannot be chosen this way.
    pub fn validate(self, count: usize) -> Result<Self> {
        let problem = match self {
            Self::Diverse(diversity) if !(0.0..=1.0).contains(&diversity) => {
                format!("the diversity must be from 0 to 1, not {diversity}")
            }
            Self::Combination if count > MAX_COMBINATION => {
                format!("a combination has at most {MAX_COMBINATION} keywords, not {count}")
            }
            _ => return Ok(self),
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}

fn diverse(ranked: &[Ranked], count: usize, diversity: f32) -> Vec<usize> {
    // Each candidate that is left, with its highest cosine to a chosen one.
    let mut left: Vec<(usize, f32)> = (0..ranked.len()).map(|index| (index, -1.0)).collect();
    let merit = |&(index, likeness): &(usize, f32)| {
        (1.0 - diversity) * ranked[index].keyword.score() - diversity * likeness
    };
    let mut chosen = Vec::new();
    while chosen.len() < count {
        let best =
            (0..left.len()).rev().max_by(|&a, &b| merit(&left[a]).total_cmp(&merit(&left[b])));
        let (next, _) = left.remove(best.unwrap_or_default());
        for (index, likeness) in &mut left {
            *likeness = likeness.max(dot(&ranked[*index].vector, &ranked[next].vector));
        }
        chosen.push(next);
    }
    chosen
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let norm = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= norm);
    vector
}
