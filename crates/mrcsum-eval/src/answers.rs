use mrcsum_core::{Summary, count_words};
use mrcsum_rouge::Estimate;

/// How well one summary answers its question.
#[derive(Clone, Copy, Debug)]
pub struct Answer {
    /// `None` where nothing answers the question.
    found: Option<Found>,
    is_empty: bool,
    words_kept: f64,
}

#[derive(Clone, Copy, Debug)]
struct Found {
    is_first: bool,
    average_precision: f64,
    kept: f64,
}

/// A summarizer's results on questions, from 0 to 100. All but the last are over those that have an
/// answer, and are 0 if none has.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Answers {
    /// The number of questions that have an answer.
    pub answerable: usize,
    /// The number of those that have none.
    pub unanswerable: usize,
    /// How often the sentence of the highest score is evidence.
    pub precision_at_1: Estimate,
    /// The mean average precision of the sentences in the order of their scores.
    pub map: Estimate,
    /// The share of the evidence sentences that a summary has.
    pub evidence_kept: f64,
    /// How often it has at least one.
    pub any_evidence_kept: f64,
    /// The share of the document's words that it has.
    pub words_kept: f64,
    /// The mean of how often a summary is empty where nothing answers, and is not where something
    /// does. It needs questions of both kinds.
    pub balanced_accuracy: Option<f64>,
}

impl Answer {
    /// Measures `summary` against the indices of the sentences that are `evidence`, which may be none.
    pub fn new(summary: &Summary, evidence: &[usize]) -> Self {
        let sentences = || summary.sentences().iter();
        let own = || sentences().filter(|sentence| evidence.contains(&sentence.index()));
        let mut ranks: Vec<usize> = own().map(|sentence| sentence.rank()).collect();
        ranks.sort_unstable();
        let precisions = ranks.iter().zip(1..).map(|(&rank, found)| f64::from(found) / rank as f64);
        let words = |is_kept: bool| {
            let chosen = sentences().filter(|sentence| !is_kept || sentence.is_selected());
            chosen.map(|sentence| count_words(sentence.text())).sum::<usize>() as f64
        };
        Self {
            found: ranks.first().map(|&first| Found {
                is_first: first == 1,
                average_precision: precisions.sum::<f64>() / ranks.len() as f64,
                kept: own().filter(|sentence| sentence.is_selected()).count() as f64
                    / ranks.len() as f64,
            }),
            is_empty: summary.selected().next().is_none(),
            words_kept: words(true) / words(false).max(1.0),
        }
    }
}

impl Answers {
    /// The means of `answers`. `seed` is that of the intervals.
    pub fn of(answers: &[Answer], seed: u64) -> Self {
        let column = |measure: fn(&Answer, Found) -> f64| -> Vec<f64> {
            answers.iter().filter_map(|one| Some(100.0 * measure(one, one.found?))).collect()
        };
        let mean = |values: Vec<f64>| {
            values.iter().fold(0.0, |sum, value| sum + value) / values.len().max(1) as f64
        };
        let refusals: Vec<f64> = (answers.iter().filter(|one| one.found.is_none()))
            .map(|one| 100.0 * f64::from(one.is_empty))
            .collect();
        let (answerable, unanswerable) = (answers.len() - refusals.len(), refusals.len());
        Self {
            answerable,
            unanswerable,
            precision_at_1: Estimate::of(&column(|_, found| found.is_first.into()), seed),
            map: Estimate::of(&column(|_, found| found.average_precision), seed),
            evidence_kept: mean(column(|_, found| found.kept)),
            any_evidence_kept: mean(column(|_, found| (found.kept > 0.0).into())),
            words_kept: mean(column(|one, _| one.words_kept)),
            balanced_accuracy: (answerable > 0 && unanswerable > 0)
                .then(|| (mean(column(|one, _| (!one.is_empty).into())) + mean(refusals)) / 2.0),
        }
    }

    /// The heading and the value of each measure, as a table shows them.
    pub fn cells(&self) -> [(&'static str, String); 6] {
        let interval =
            |Estimate { mean, low, high, .. }| format!("{mean:.1} ± {:.1}", (high - low) / 2.0);
        [
            ("P@1", interval(self.precision_at_1)),
            ("MAP", interval(self.map)),
            ("evidence kept", format!("{:.1}", self.evidence_kept)),
            ("any kept", format!("{:.1}", self.any_evidence_kept)),
            ("words kept", format!("{:.1}", self.words_kept)),
            (
                "answer or not",
                self.balanced_accuracy.map(|one| format!("{one:.1}")).unwrap_or_default(),
            ),
        ]
    }
}
