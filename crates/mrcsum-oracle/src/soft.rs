use mrcsum_core::{Document, Labeler};
use mrcsum_rouge::{Reference, Rouge};

use crate::Tokens;

/// A shorter sentence counts as this long, so that a few common words do not make it perfect.
const SHORTEST: usize = 15;

/// Soft targets: each sentence's mean ROUGE-1 and ROUGE-2 precision against the summary, stemmed.
///
/// Every sentence teaches something, where hard labels call the second best one as wrong as any.
#[derive(Clone, Copy, Debug)]
pub struct Soft {
    positives: usize,
}

impl Soft {
    /// A labeler whose hard labels are the `positives` sentences with the highest targets.
    pub fn new(positives: usize) -> Self {
        Self { positives }
    }
}

impl Labeler for Soft {
    fn label(&self, document: &Document, reference: &str) -> Vec<usize> {
        self.label_with_targets(document, reference).0
    }

    fn label_with_targets(
        &self,
        document: &Document,
        reference: &str,
    ) -> (Vec<usize>, Option<Vec<f32>>) {
        let targets = self.targets(document, reference).unwrap_or_default();
        let mut best: Vec<usize> =
            (0..targets.len()).filter(|&index| targets[index] > 0.0).collect();
        best.sort_by(|&a, &b| targets[b].total_cmp(&targets[a]));
        best.truncate(self.positives);
        best.sort_unstable();
        (best, Some(targets))
    }

    fn targets(&self, document: &Document, reference: &str) -> Option<Vec<f32>> {
        let Tokens { reference, sentences } = Tokens::new(&Rouge::new(), document, reference);
        let reference = Reference::new(&reference);
        let target = |tokens: &Vec<u32>| {
            let precision =
                (reference.rouge_1(tokens).precision + reference.rouge_2(tokens).precision) / 2.0;
            precision as f32 * tokens.len() as f32 / tokens.len().max(SHORTEST) as f32
        };
        Some(sentences.iter().map(target).collect())
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        vec![
            ("method", "soft".into()),
            ("max_sentences", self.positives.to_string()),
            ("objective", "mean of rouge1 and rouge2 precision, stemmed".into()),
        ]
    }
}
