use std::time::Duration;

use mrcsum_rouge::Rouge;

use crate::Answer;

/// How one summarizer did on one document.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    pub(crate) f1: [f64; 4],
    pub(crate) extract_f1: Option<f64>,
    pub(crate) answer: Option<Answer>,
    pub(crate) is_scored: bool,
    pub(crate) sentences: usize,
    pub(crate) words: usize,
    pub(crate) seconds: Option<f64>,
    pub(crate) tokenizer: &'static str,
    pub(crate) stemmed: bool,
}

impl Measurement {
    /// Scores `summary` against `reference`. Each has a sentence a line.
    pub fn new(rouge: &Rouge, reference: &str, summary: &str) -> Self {
        Self {
            f1: rouge.score(reference, summary).all().map(|score| 100.0 * score.f1),
            extract_f1: None,
            answer: None,
            is_scored: true,
            sentences: summary.lines().filter(|line| !line.trim().is_empty()).count(),
            words: mrcsum_core::count_words(summary),
            seconds: None,
            tokenizer: rouge.tokenizer(reference, summary).name(),
            stemmed: rouge.stems(),
        }
    }

    /// Adds how well the indices of the `selected` sentences agree with those `labelled`. See
    /// [`Summary::indices`](mrcsum_core::Summary::indices).
    #[must_use]
    pub fn with_extract(self, selected: &[usize], labelled: &[usize]) -> Self {
        let both = selected.iter().filter(|index| labelled.contains(index)).count();
        let distinct = labelled.iter().collect::<std::collections::HashSet<_>>().len();
        let f1 = 200.0 * both as f64 / (selected.len() + distinct).max(1) as f64;
        Self { extract_f1: Some(f1), ..self }
    }

    /// Adds how well the summary answers a question.
    #[must_use]
    pub fn with_answer(self, answer: Answer) -> Self {
        Self { answer: Some(answer), ..self }
    }

    /// Leaves it out of the means of ROUGE and of length, as for a question that nothing answers.
    #[must_use]
    pub fn without_reference(self) -> Self {
        Self { is_scored: false, ..self }
    }

    /// Adds the wall time that the summary cost.
    #[must_use]
    pub fn with_time(self, time: Duration) -> Self {
        Self { seconds: Some(time.as_secs_f64()), ..self }
    }

    /// The F1 from 0 to 100, in the order of [`Scores::NAMES`](mrcsum_rouge::Scores::NAMES).
    pub fn f1(&self) -> [f64; 4] {
        self.f1
    }

    /// The words of the summary.
    pub fn words(&self) -> usize {
        self.words
    }
}
