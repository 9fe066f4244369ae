use std::collections::BTreeMap;

use mrcsum_core::{Document, Labeler};
use mrcsum_rouge::Rouge;

use crate::Tokens;
use crate::coverage::Coverage;

/// The extracts of each size that are extended by another sentence.
const WIDTH: usize = 32;

/// Soft targets from many good oracles, found by beam search: each sentence's chance of being in
/// an extract drawn by `exp((ROUGE-1 + ROUGE-2 F1) / temperature)`.
///
/// Several extracts usually score nearly the same, and one oracle calls all but one of them wrong.
#[derive(Clone, Copy, Debug)]
pub struct Beam {
    max_sentences: usize,
    temperature: f64,
}

impl Beam {
    /// The default temperature, on ROUGE's scale from 0 to 1.
    pub const TEMPERATURE: f64 = 0.04;

    /// A labeler of extracts of up to `max_sentences`. Its hard labels are the best one found.
    pub fn new(max_sentences: usize) -> Self {
        Self { max_sentences, temperature: Self::TEMPERATURE }
    }

    /// Sets how far behind the best an extract may be and still count. At 0 only the best do.
    #[must_use]
    pub fn with_temperature(self, temperature: f64) -> Self {
        Self { temperature: temperature.max(f64::MIN_POSITIVE), ..self }
    }

    /// The extracts whose every step raised the score, best first.
    fn search(&self, document: &Document, reference: &str) -> Vec<(Vec<usize>, f64)> {
        let Tokens { reference, sentences } = Tokens::new(&Rouge::new(), document, reference);
        let mut orders = [1, 2].map(|n| Coverage::new(n, &reference, &sentences));
        let (mut found, mut beam) = (Vec::new(), vec![(Vec::new(), 0.0)]);
        for _ in 0..self.max_sentences {
            let mut longer = BTreeMap::new();
            for (extract, score) in beam.iter().take(WIDTH) {
                orders.iter_mut().for_each(|order| order.set(extract));
                for sentence in 0..sentences.len() {
                    let raised: f64 = orders.iter().map(|order| order.f1_with(sentence)).sum();
                    if raised > score + 1e-12 {
                        let mut extract = [extract.as_slice(), &[sentence]].concat();
                        extract.sort_unstable();
                        longer.insert(extract, raised);
                    }
                }
            }
            if longer.is_empty() {
                break;
            }
            beam = longer.into_iter().collect();
            beam.sort_by(|a, b| b.1.total_cmp(&a.1));
            found.extend_from_slice(&beam);
        }
        found.sort_by(|a, b| b.1.total_cmp(&a.1));
        found
    }
}

impl Labeler for Beam {
    fn label(&self, document: &Document, reference: &str) -> Vec<usize> {
        self.search(document, reference).into_iter().next().unwrap_or_default().0
    }

    fn targets(&self, document: &Document, reference: &str) -> Option<Vec<f32>> {
        self.label_with_targets(document, reference).1
    }

    fn label_with_targets(
        &self,
        document: &Document,
        reference: &str,
    ) -> (Vec<usize>, Option<Vec<f32>>) {
        let found = self.search(document, reference);
        let (mut sums, mut total) = (vec![0.0; document.sentences().len()], 0.0);
        for (extract, score) in &found {
            let weight = ((score - found[0].1) / self.temperature).exp();
            extract.iter().for_each(|&sentence| sums[sentence] += weight);
            total += weight;
        }
        let targets = sums.into_iter().map(|sum| (sum / f64::max(total, 1.0)) as f32).collect();
        (found.into_iter().next().unwrap_or_default().0, Some(targets))
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        vec![
            ("method", "beam".into()),
            ("max_sentences", self.max_sentences.to_string()),
            ("temperature", self.temperature.to_string()),
            ("objective", "rouge1 + rouge2 f1 of stemmed n-gram sets".into()),
        ]
    }
}
