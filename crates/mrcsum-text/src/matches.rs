use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::Terms;

const K1: f32 = 1.2;
const B: f32 = 0.75;

/// Which of a question's words each sentence has.
///
/// A word weighs its IDF over the sentences of the same document, so no corpus is needed. Methods
/// panic on the index of a sentence that the document lacks, as a slice does.
#[derive(Debug)]
pub struct Matches {
    /// The IDF of each distinct word of the question.
    weights: Vec<f32>,
    is_content: Vec<bool>,
    /// By sentence: the question's words that it has, ascending, and how often.
    counts: Vec<Vec<(usize, f32)>>,
    lengths: Vec<usize>,
}

impl Matches {
    /// Finds the words of `question` among the `terms` of a document.
    pub fn new(terms: &Terms, question: &str) -> Self {
        let words = terms.find_distinct(question);
        let places: FxHashMap<usize, usize> =
            words.iter().zip(0..).filter_map(|(&(term, _), place)| Some((term?, place))).collect();
        let mut holders = vec![0.0; words.len()];
        let counts: Vec<Vec<_>> = (terms.sentences())
            .map(|sentence| {
                let mut found: Vec<usize> =
                    sentence.iter().filter_map(|word| places.get(&word.term())).copied().collect();
                found.sort_unstable();
                (found.chunk_by(|a, b| a == b))
                    .inspect(|run| holders[run[0]] += 1.0)
                    .map(|run| (run[0], run.len() as f32))
                    .collect()
            })
            .collect();
        let total = counts.len() as f32;
        Self {
            weights: holders.iter().map(|n| ((total - n + 0.5) / (n + 0.5)).ln_1p()).collect(),
            is_content: words.iter().map(|&(_, is_stop)| !is_stop).collect(),
            lengths: terms.sentences().map(<[_]>::len).collect(),
            counts,
        }
    }

    /// Each sentence's Okapi BM25, with k1 = 1.2 and b = 0.75, as a share of its upper bound.
    pub fn bm25(&self) -> Vec<f32> {
        let mean = self.lengths.iter().sum::<usize>().max(1) as f32 / self.lengths.len() as f32;
        let bound = self.weights.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        let score = |(counts, &length): (&Vec<(usize, f32)>, &usize)| {
            let half = K1 * (1.0 - B + B * length as f32 / mean);
            let terms =
                counts.iter().map(|&(word, count)| self.weights[word] * count / (count + half));
            terms.fold(0.0, |sum, term| sum + term) / bound
        };
        self.counts.iter().zip(&self.lengths).map(score).collect()
    }

    /// The share of the question's content words that a sentence has, by weight.
    pub fn coverage(&self, sentence: usize) -> f32 {
        self.coverage_of(sentence..sentence + 1, None)
    }

    /// The same for a run of `sentences`, without the words that the sentence `apart_from` has.
    pub(crate) fn coverage_of(&self, sentences: Range<usize>, apart_from: Option<usize>) -> f32 {
        let words = |sentence: usize| self.counts[sentence].iter().map(|&(word, _)| word);
        let mut found: Vec<usize> = sentences.flat_map(words).collect();
        found.sort_unstable();
        found.dedup();
        found.retain(|word| apart_from.is_none_or(|other| words(other).all(|own| own != *word)));
        let weight =
            |sum, word: usize| sum + if self.is_content[word] { self.weights[word] } else { 0.0 };
        let all: f32 = (0..self.weights.len()).fold(0.0, weight);
        found.into_iter().fold(0.0, weight) / all.max(f32::MIN_POSITIVE)
    }
}
