use std::collections::BTreeSet;

use mrcsum_rouge::{Estimate, p_value};

use crate::{Answers, Measurement, Method};

/// The measurements of several summarizers on the same documents.
#[derive(Clone, Debug)]
pub struct Comparison {
    models: Vec<(String, Vec<Measurement>)>,
    seed: u64,
}

/// One summarizer's results. Scores are F1 from 0 to 100, in the order of
/// [`Scores::NAMES`](mrcsum_rouge::Scores::NAMES).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The summarizer's name.
    pub model: String,
    /// The number of documents.
    pub documents: usize,
    /// The mean scores.
    pub scores: [Estimate; 4],
    /// Its paired differences from the first summarizer, which has none itself.
    pub difference: Option<[Difference; 4]>,
    /// The F1 of its sentences against the labelled ones, if every document has those.
    pub extract_f1: Option<Estimate>,
    /// The paired difference of that from the first summarizer's.
    pub extract_difference: Option<Difference>,
    /// The mean number of sentences in a summary.
    pub sentences: f64,
    /// The mean number of words in a summary.
    pub words: f64,
    /// Its speed, if every measurement has a time.
    pub documents_per_second: Option<f64>,
    /// Its results on the documents that have a question and its evidence, if any has.
    pub answers: Option<Answers>,
}

/// How far one summarizer is ahead of another on the same documents.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// The mean difference.
    pub estimate: Estimate,
    /// See [`p_value`].
    pub p_value: f64,
}

impl Difference {
    /// `ours` minus `theirs`.
    ///
    /// # Panics
    ///
    /// If the two differ in length.
    pub fn of(ours: &[f64], theirs: &[f64], seed: u64) -> Self {
        Self {
            estimate: Estimate::of_difference(ours, theirs, seed),
            p_value: p_value(ours, theirs, seed),
        }
    }
}

impl Comparison {
    /// An empty comparison of summarizers with these names.
    pub fn new<S: Into<String>>(models: impl IntoIterator<Item = S>) -> Self {
        Self { models: models.into_iter().map(|name| (name.into(), Vec::new())).collect(), seed: 0 }
    }

    /// Sets the seed of the intervals and the tests, which is otherwise 0.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Adds one document.
    ///
    /// # Panics
    ///
    /// Unless there is one measurement for each summarizer.
    pub fn add(&mut self, measurements: &[Measurement]) {
        assert_eq!(measurements.len(), self.models.len(), "every summarizer needs a measurement");
        self.models.iter_mut().zip(measurements).for_each(|((_, all), one)| all.push(*one));
    }

    /// For each summarizer, what was added of it.
    pub fn measurements(&self) -> impl Iterator<Item = &[Measurement]> {
        self.models.iter().map(|(_, all)| all.as_slice())
    }

    /// How the documents so far were scored.
    pub fn method(&self) -> Method {
        let all = || self.measurements().flatten();
        Method {
            tokenizers: Vec::from_iter(all().map(|one| one.tokenizer).collect::<BTreeSet<_>>()),
            stemmed: all().all(|one| one.stemmed),
            seed: self.seed,
        }
    }

    /// The results so far, one for each summarizer.
    pub fn reports(&self) -> Vec<Report> {
        (0..self.models.len()).map(|index| self.report(index)).collect()
    }

    fn report(&self, index: usize) -> Report {
        let (model, every) = &self.models[index];
        let scored =
            |all: &[Measurement]| Vec::from_iter(all.iter().copied().filter(|one| one.is_scored));
        let (all, first) = (&scored(every), &scored(&self.models[0].1));
        let answers: Vec<_> = every.iter().filter_map(|one| one.answer).collect();
        let column = |all: &[Measurement], metric: usize| -> Vec<f64> {
            all.iter().map(|one| one.f1[metric]).collect()
        };
        let agreements = |all: &[Measurement]| -> Option<Vec<f64>> {
            all.iter().map(|one| one.extract_f1).collect()
        };
        let mean = |count: fn(&Measurement) -> usize| {
            all.iter().map(count).sum::<usize>() as f64 / all.len().max(1) as f64
        };
        let difference =
            |metric| Difference::of(&column(all, metric), &column(first, metric), self.seed);
        let seconds: Option<f64> = every.iter().map(|one| one.seconds).sum();
        Report {
            model: model.clone(),
            documents: every.len(),
            scores: std::array::from_fn(|metric| Estimate::of(&column(all, metric), self.seed)),
            difference: (index > 0).then(|| std::array::from_fn(difference)),
            extract_f1: agreements(all).map(|own| Estimate::of(&own, self.seed)),
            extract_difference: (agreements(all).zip(agreements(first)))
                .filter(|_| index > 0)
                .map(|(own, first)| Difference::of(&own, &first, self.seed)),
            sentences: mean(|one| one.sentences),
            words: mean(|one| one.words),
            documents_per_second: seconds.filter(|&all| all > 0.0).map(|s| every.len() as f64 / s),
            answers: (!answers.is_empty()).then(|| Answers::of(&answers, self.seed)),
        }
    }
}
