use mrcsum_core::{Document, Labeler, Sentence};
use mrcsum_rouge::Rouge;

use crate::Tokens;
use crate::coverage::Coverage;

/// BertSum's oracle (Liu and Lapata, 2019): keep adding the sentence that most raises ROUGE-1 plus
/// ROUGE-2 F1, until none does.
///
/// As there, n-grams are counted as sets, are not stemmed, and never cross a sentence of the
/// document. Ties go to the earlier sentence.
#[derive(Clone, Copy, Debug)]
pub struct Greedy {
    max_sentences: usize,
    max_words: Option<usize>,
}

impl Default for Greedy {
    fn default() -> Self {
        Self::new(3)
    }
}

impl Greedy {
    /// A labeler that picks up to `max_sentences`. BertSum, and the default, pick up to 3.
    pub fn new(max_sentences: usize) -> Self {
        Self { max_sentences, max_words: None }
    }

    /// Passes over sentences that would make more than `max_words`.
    #[must_use]
    pub fn with_max_words(self, max_words: usize) -> Self {
        Self { max_words: Some(max_words), ..self }
    }
}

impl Labeler for Greedy {
    fn label(&self, document: &Document, reference: &str) -> Vec<usize> {
        let Tokens { reference, sentences } =
            Tokens::new(&Rouge::new().with_stemming(false), document, reference);
        let mut orders = [1, 2].map(|n| Coverage::new(n, &reference, &sentences));
        let (mut chosen, mut best_score) = (Vec::new(), 0.0);
        let words: Vec<_> = document.sentences().iter().map(Sentence::word_count).collect();
        let mut budget = self.max_words.unwrap_or(usize::MAX);
        while chosen.len() < self.max_sentences {
            let mut best = None;
            for sentence in (0..words.len()).filter(|&sentence| words[sentence] <= budget) {
                let score: f64 = orders.iter().map(|order| order.f1_with(sentence)).sum();
                // The margin keeps rounding from breaking a tie.
                if score > best_score + 1e-12 {
                    (best, best_score) = (Some(sentence), score);
                }
            }
            let Some(sentence) = best else { break };
            orders.iter_mut().for_each(|order| order.add(sentence));
            chosen.push(sentence);
            budget -= words[sentence];
        }
        chosen.sort_unstable();
        chosen
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        let mut settings = vec![
            ("method", "greedy".into()),
            ("max_sentences", self.max_sentences.to_string()),
            ("objective", "rouge1 + rouge2 f1 of unstemmed n-gram sets".into()),
        ];
        settings.extend(self.max_words.map(|words| ("max_words", words.to_string())));
        settings
    }
}
