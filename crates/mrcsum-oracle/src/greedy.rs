use mrcsum_core::{Document, Labeler};
use mrcsum_rouge::{Rouge, Score};
use rustc_hash::FxHashMap;

use crate::Tokens;

/// BertSum's oracle (Liu and Lapata, 2019): keep adding the sentence that most raises ROUGE-1 plus
/// ROUGE-2 F1, until none does.
///
/// As there, n-grams are counted as sets, are not stemmed, and never cross a sentence of the
/// document. Ties go to the earlier sentence.
#[derive(Clone, Copy, Debug)]
pub struct Greedy {
    max_sentences: usize,
}

impl Default for Greedy {
    fn default() -> Self {
        Self::new(3)
    }
}

impl Greedy {
    /// A labeler that picks up to `max_sentences`. BertSum, and the default, pick up to 3.
    pub fn new(max_sentences: usize) -> Self {
        Self { max_sentences }
    }
}

impl Labeler for Greedy {
    fn label(&self, document: &Document, reference: &str) -> Vec<usize> {
        let Tokens { reference, sentences } =
            Tokens::new(&Rouge::new().with_stemming(false), document, reference);
        let mut orders = [1, 2].map(|n| Coverage::new(n, &reference, &sentences));
        let (mut chosen, mut best_score) = (Vec::new(), 0.0);
        while chosen.len() < self.max_sentences {
            let mut best = None;
            for sentence in 0..document.sentences().len() {
                let score: f64 = orders.iter().map(|order| order.f1_with(sentence)).sum();
                // The margin keeps rounding from breaking a tie.
                if score > best_score + 1e-12 {
                    (best, best_score) = (Some(sentence), score);
                }
            }
            let Some(sentence) = best else { break };
            orders.iter_mut().for_each(|order| order.add(sentence));
            chosen.push(sentence);
        }
        chosen.sort_unstable();
        chosen
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        vec![
            ("method", "greedy".into()),
            ("max_sentences", self.max_sentences.to_string()),
            ("objective", "rouge1 + rouge2 f1 of unstemmed n-gram sets".into()),
        ]
    }
}

/// The n-grams of one order that the chosen sentences cover. Trying a sentence costs only its own.
struct Coverage {
    /// Each sentence's distinct n-grams. Numbers below `in_reference` are the reference's.
    sentences: Vec<Vec<usize>>,
    in_reference: usize,
    is_covered: Vec<bool>,
    covered: usize,
    matches: usize,
}

impl Coverage {
    fn new<'a>(n: usize, reference: &'a [u32], sentences: &'a [Vec<u32>]) -> Self {
        let mut ids: FxHashMap<&[u32], usize> = FxHashMap::default();
        let mut distinct = |tokens: &'a [u32]| {
            let number = |ngram| {
                let next = ids.len();
                *ids.entry(ngram).or_insert(next)
            };
            let mut ngrams: Vec<usize> = tokens.windows(n).map(number).collect();
            ngrams.sort_unstable();
            ngrams.dedup();
            ngrams
        };
        let in_reference = distinct(reference).len();
        let sentences = sentences.iter().map(|tokens| distinct(tokens)).collect();
        Self { sentences, in_reference, is_covered: vec![false; ids.len()], covered: 0, matches: 0 }
    }

    /// The matches and the covered n-grams if `sentence` were added.
    fn counts_with(&self, sentence: usize) -> (usize, usize) {
        let new = self.sentences[sentence].iter().filter(|&&ngram| !self.is_covered[ngram]);
        new.fold((self.matches, self.covered), |(matches, covered), &ngram| {
            (matches + usize::from(ngram < self.in_reference), covered + 1)
        })
    }

    fn f1_with(&self, sentence: usize) -> f64 {
        let (matches, covered) = self.counts_with(sentence);
        Score::from_counts(matches, self.in_reference, covered).f1
    }

    fn add(&mut self, sentence: usize) {
        (self.matches, self.covered) = self.counts_with(sentence);
        self.sentences[sentence].iter().for_each(|&ngram| self.is_covered[ngram] = true);
    }
}
