use mrcsum_core::Summary;
use mrcsum_rouge::{Estimate, Rouge};

/// Fixed, so that a comparison gives the same intervals every time.
const BOOTSTRAP_SEED: u64 = 0;

/// How one summarizer did on one document.
#[derive(Clone, Copy, Debug)]
pub struct Measurement {
    f1: [f64; 4],
    extract_f1: Option<f64>,
    sentences: usize,
    words: usize,
}

impl Measurement {
    /// Scores `summary` against `reference`, and against the sentences that were labelled as the
    /// summary, if any were.
    pub fn new(
        summary: &Summary,
        rouge: &Rouge,
        reference: &str,
        extract: Option<&[usize]>,
    ) -> Self {
        let (text, sentences) = (summary.to_string(), summary.selected().count());
        let agreement = |extract: &[usize]| {
            let labelled = || {
                summary.sentences().iter().enumerate().filter(|(index, _)| extract.contains(index))
            };
            let both = labelled().filter(|(_, sentence)| sentence.is_selected()).count();
            200.0 * both as f64 / (sentences + labelled().count()) as f64
        };
        Self {
            f1: rouge.score(reference, &text).all().map(|score| 100.0 * score.f1),
            extract_f1: extract.map(agreement),
            sentences,
            words: text.split_whitespace().count(),
        }
    }
}

/// The measurements of several summarizers on the same documents.
#[derive(Clone, Debug)]
pub struct Comparison {
    models: Vec<(String, Vec<Measurement>)>,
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
    pub difference: Option<[Estimate; 4]>,
    /// The F1 of its sentences against the labelled ones, if every document has those.
    pub extract_f1: Option<Estimate>,
    /// The paired difference of that from the first summarizer's.
    pub extract_difference: Option<Estimate>,
    /// The mean number of sentences in a summary.
    pub sentences: f64,
    /// The mean number of words in a summary.
    pub words: f64,
}

impl Comparison {
    /// An empty comparison of summarizers with these names.
    pub fn new<S: Into<String>>(models: impl IntoIterator<Item = S>) -> Self {
        Self { models: models.into_iter().map(|name| (name.into(), Vec::new())).collect() }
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

    /// The results so far, one for each summarizer.
    pub fn reports(&self) -> Vec<Report> {
        let column = |all: &[Measurement], metric: usize| {
            all.iter().map(|one| one.f1[metric]).collect::<Vec<_>>()
        };
        let report = |(index, (model, all)): (usize, &(String, Vec<Measurement>))| {
            let mean = |count: fn(&Measurement) -> usize| {
                all.iter().map(count).sum::<usize>() as f64 / all.len().max(1) as f64
            };
            let difference = |metric| {
                Estimate::of_difference(
                    &column(all, metric),
                    &column(&self.models[0].1, metric),
                    BOOTSTRAP_SEED,
                )
            };
            let agreements = |all: &[Measurement]| {
                all.iter().map(|one| one.extract_f1).collect::<Option<Vec<_>>>()
            };
            let (own, first) =
                (agreements(all), agreements(&self.models[0].1).filter(|_| index > 0));
            Report {
                extract_f1: own.as_ref().map(|own| Estimate::of(own, BOOTSTRAP_SEED)),
                extract_difference: own
                    .zip(first)
                    .map(|(own, first)| Estimate::of_difference(&own, &first, BOOTSTRAP_SEED)),
                model: model.clone(),
                documents: all.len(),
                scores: std::array::from_fn(|metric| {
                    Estimate::of(&column(all, metric), BOOTSTRAP_SEED)
                }),
                difference: (index > 0).then(|| std::array::from_fn(difference)),
                sentences: mean(|one| one.sentences),
                words: mean(|one| one.words),
            }
        };
        self.models.iter().enumerate().map(report).collect()
    }
}
