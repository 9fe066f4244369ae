use std::path::Path;

use mrcsum_core::{Length, Progress, Result, Summary};
use mrcsum_head::{Blocks, Driver};
use mrcsum_nn::{Params, Precision, WeightFile, write_weights};
use mrcsum_train::{Validation, Validator};
use rayon::prelude::*;

use super::corpus::{Corpora, Sample};
use super::examples::with_progress;
use super::options::Training;
use super::start::Start;
use super::{answers, rouge};
use crate::folder::{Calibration, ModelFiles};
use crate::pipeline::{Prepared, Preprocessor};
use crate::recipe::ValidationConfig;

/// A validation document, prepared once.
pub(super) struct Held<'a> {
    sample: &'a Sample,
    prepared: Prepared,
    pub(super) blocks: Blocks,
}

/// The documents of each of `corpora`.
pub(super) fn hold<'a>(
    corpora: &'a Corpora,
    preprocessor: &Preprocessor,
    driver: &Driver,
    progress: &dyn Progress,
) -> Result<Vec<Vec<Held<'a>>>> {
    let hold = |sample: &'a Sample| {
        let document = &sample.document;
        let prepared = preprocessor.prepare(document, preprocessor.written_query(document)?)?;
        Ok(Held {
            sample,
            blocks: driver.plan(&preprocessor.reading(document, &prepared))?,
            prepared,
        })
    };
    corpora
        .samples
        .iter()
        .map(|corpus| with_progress("preparing", corpus, progress, hold))
        .collect()
}

/// A validation corpus, and the scores that the model last gave its sentences.
pub(super) struct Scored<'a> {
    held: &'a [Held<'a>],
    scores: Vec<Vec<f32>>,
    preprocessor: &'a Preprocessor,
}

impl Scored<'_> {
    pub(super) fn iter(&self) -> impl Iterator<Item = (&Sample, &[f32])> {
        self.held.iter().zip(&self.scores).map(|(held, scores)| (held.sample, &scores[..]))
    }

    /// What `measure` makes of each document's summary.
    pub(super) fn measure<T: Send>(
        &self,
        length: Length,
        calibration: Calibration,
        measure: impl Fn(&Sample, &Summary) -> T + Sync,
    ) -> Result<Vec<T>> {
        let one = |(Held { sample, prepared, .. }, scores): (&Held<'_>, &Vec<f32>)| {
            let (design, document) = (&self.preprocessor.design, &sample.document);
            let summary = prepared.choice.select(design, document, scores, length, calibration);
            Ok(measure(sample, &summary?))
        };
        self.held.par_iter().zip(&self.scores).map(one).collect()
    }
}

/// What checkpoints are compared by, and the named figures for the log.
pub(super) type Merit = (f64, Vec<(&'static str, f64)>);

/// Measures the model that would be saved: rounded, frozen and selecting as in use.
pub(super) struct ModelValidator<'a> {
    config: &'a ValidationConfig,
    start: &'a Start,
    preprocessor: &'a Preprocessor,
    /// By corpus. The first calibrates the free length.
    corpora: &'a [Vec<Held<'a>>],
    output: &'a Path,
    progress: &'a dyn Progress,
    latest: Vec<Scored<'a>>,
}

impl<'a> ModelValidator<'a> {
    pub(super) fn new(
        training: &'a Training<'_>,
        start: &'a Start,
        preprocessor: &'a Preprocessor,
        corpora: &'a [Vec<Held<'a>>],
        output: &'a Path,
    ) -> Self {
        let (config, progress) = (&training.recipe.0.validation, training.progress);
        Self { config, start, preprocessor, corpora, output, progress, latest: Vec::new() }
    }

    fn weights(&self, calibration: Calibration) -> Result<Vec<u8>> {
        let tensors =
            [self.start.params.variables().tensors(), self.start.inherited.clone()].concat();
        // Fine-tuning moves an encoder's weights by less than f16 can hold.
        let only_head = tensors.iter().all(|(name, _)| name.starts_with("head."));
        let note = serde_json::to_string(&calibration).expect("a number always serializes");
        write_weights(&tensors, if only_head { Precision::F16 } else { Precision::F32 }, &note)
    }

    fn calibrate(&self) -> Result<Calibration> {
        let needs = self.preprocessor.design.needs;
        match needs.reranks {
            Some(threshold) => Ok(Calibration::of_length(threshold)),
            None if needs.question => answers::calibrate(&self.latest, self.config, self.progress),
            None => rouge::calibrate(&self.latest[0], self.config),
        }
    }
}

impl Validator for ModelValidator<'_> {
    fn validate(&mut self) -> Result<Validation> {
        let weights = WeightFile::from_bytes(
            "training diverged: try a lower learning rate",
            self.weights(Calibration::default())?,
        )?;
        let params = Params::new().with_file(weights).with_backend(self.start.params.backend());
        let encoders = self
            .start
            .backbone
            .as_ref()
            .map(|backbone| backbone.with_weights(&self.preprocessor.design, &params));
        let driver = self.preprocessor.driver(encoders.transpose()?, &params)?;
        let documents: usize = self.corpora.iter().map(Vec::len).sum();
        let mut validation = Validation::new(0.0, Vec::new());
        self.latest.clear();
        for (index, held) in self.corpora.iter().enumerate() {
            let scores = with_progress("validating", held, self.progress, |held| {
                driver.score_planned(&held.blocks)
            })?;
            let corpus = Scored { held, scores, preprocessor: self.preprocessor };
            let (merit, figures) = match self.preprocessor.design.needs.question {
                true => answers::merit(&corpus)?,
                false => rouge::merit(&corpus, self.config)?,
            };
            validation.score += merit * held.len() as f64 / documents as f64;
            let suffix =
                if self.corpora.len() > 1 { format!("/{}", index + 1) } else { String::new() };
            validation.metrics.extend(
                figures.into_iter().map(|(name, value)| (format!("{name}{suffix}"), value)),
            );
            self.latest.push(corpus);
        }
        Ok(validation)
    }

    fn keep(&mut self) -> Result<()> {
        let Preprocessor { design, vocabulary, topics, .. } = self.preprocessor;
        let weights = self.weights(self.calibrate()?)?;
        ModelFiles::write(self.output, &design.config, vocabulary, topics.as_deref(), &weights)
    }
}
