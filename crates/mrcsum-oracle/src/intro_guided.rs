use mrcsum_core::{Document, Labeler};
use mrcsum_rouge::{Reference, Rouge};

use crate::Tokens;

/// TSTR's two-stage labels (Sotudeh and Goharian, 2022).
///
/// First, up to half of the positives are picked greedily from the introduction, against the
/// summary. Then each of those is the reference for a greedy search of its own over the rest of the
/// paper. They share the remaining positives equally, the earlier ones taking what is left over.
#[derive(Clone, Copy, Debug)]
pub struct IntroGuided {
    positives: usize,
    by_rouge_1: bool,
}

impl IntroGuided {
    /// A labeler of `positives` sentences, scored by ROUGE-2 and ROUGE-L F1. The paper takes 15
    /// for arXiv and 20 for PubMed. There are fewer only if no more share a word with their reference.
    pub fn new(positives: usize) -> Self {
        Self { positives, by_rouge_1: false }
    }

    /// Scores by ROUGE-1 in place of ROUGE-L, as the authors' code does.
    #[must_use]
    pub fn with_rouge1(self, yes: bool) -> Self {
        Self { by_rouge_1: yes, ..self }
    }

    /// Moves up to `count` of `candidates` into the result, each time the one that makes it score
    /// best. Unless it `fills`, it stops when none raises the score.
    fn search(
        &self,
        reference: &[u32],
        sentences: &[Vec<u32>],
        candidates: &mut Vec<usize>,
        count: usize,
        fills: bool,
    ) -> Vec<usize> {
        let reference = Reference::new(reference);
        let score = |tokens: &[u32]| {
            let other =
                if self.by_rouge_1 { reference.rouge_1(tokens) } else { reference.rouge_l(tokens) };
            reference.rouge_2(tokens).f1 + other.f1
        };
        let is_related: Vec<bool> =
            sentences.iter().map(|tokens| reference.rouge_l(tokens).f1 > 0.0).collect();
        let (mut chosen, mut reached, mut joined): (Vec<usize>, _, _) =
            (Vec::new(), 0.0, Vec::new());
        while chosen.len() < count {
            let (mut best, mut best_score) = (None, if fills { 0.0 } else { reached });
            for (place, &candidate) in
                candidates.iter().enumerate().filter(|&(_, &candidate)| is_related[candidate])
            {
                let (before, after) =
                    chosen.split_at(chosen.partition_point(|&index| index < candidate));
                joined.clear();
                before
                    .iter()
                    .chain([&candidate])
                    .chain(after)
                    .for_each(|&index| joined.extend_from_slice(&sentences[index]));
                let score = score(&joined);
                if score > best_score + 1e-12 {
                    (best, best_score) = (Some(place), score);
                }
            }
            let Some(place) = best else { break };
            reached = best_score;
            chosen.push(candidates.remove(place));
            chosen.sort_unstable();
        }
        chosen
    }
}

impl Labeler for IntroGuided {
    fn label(&self, document: &Document, reference: &str) -> Vec<usize> {
        let Tokens { reference, sentences } =
            Tokens::new(&Rouge::new().with_stemming(false), document, reference);
        let introduction = document.introduction().sentences;
        let (mut opening, mut rest) =
            (0..sentences.len()).partition(|index| introduction.contains(index));
        let pointers = self.search(
            &reference,
            &sentences,
            &mut opening,
            (self.positives / 2).max(1).min(self.positives),
            false,
        );
        let mut chosen = pointers.clone();
        for (done, &pointer) in pointers.iter().enumerate() {
            let share = (self.positives - chosen.len()).div_ceil(pointers.len() - done);
            chosen.extend(self.search(&sentences[pointer], &sentences, &mut rest, share, true));
        }
        chosen.sort_unstable();
        chosen
    }

    fn settings(&self) -> Vec<(&'static str, String)> {
        let measures = if self.by_rouge_1 { "rouge1 + rouge2" } else { "rouge2 + rougeL" };
        vec![
            ("method", "intro-guided".into()),
            ("max_sentences", self.positives.to_string()),
            ("objective", format!("{measures} f1, unstemmed")),
        ]
    }
}
