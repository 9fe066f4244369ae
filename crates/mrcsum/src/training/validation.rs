use std::path::Path;

use mrcsum_core::{Length, Progress, Result};
use mrcsum_head::{Blocks, Driver};
use mrcsum_nn::{Params, Precision, WeightFile, write_weights};
use mrcsum_rouge::{Rouge, Scores};
use mrcsum_train::{Validation, Validator};
use rayon::prelude::*;

use super::corpus::{Corpora, Sample};
use super::examples::with_progress;
use super::options::Training;
use super::start::Start;
use crate::folder::{Calibration, ModelFiles};
use crate::pipeline::{Prepared, Preprocessor};
use crate::recipe::{Metric, ValidationConfig};

/// The thresholds tried for the free length are the multiples of one over this.
const THRESHOLDS: u8 = 40;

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
        let prepared = preprocessor.prepare(document, preprocessor.title_query(document))?;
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

/// Measures by ROUGE the model that would be saved: rounded, frozen and selecting as in use.
pub(super) struct RougeValidator<'a> {
    config: &'a ValidationConfig,
    start: &'a Start,
    preprocessor: &'a Preprocessor,
    /// By corpus. The first calibrates the free length.
    corpora: &'a [Vec<Held<'a>>],
    output: &'a Path,
    progress: &'a dyn Progress,
    /// The first corpus's sentence scores at the last validation.
    latest: Vec<Vec<f32>>,
}

impl<'a> RougeValidator<'a> {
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

    /// The mean F1 of each ROUGE measure, from 0 to 100.
    fn rouge(
        &self,
        corpus: &[Held<'_>],
        scores: &[Vec<f32>],
        length: Length,
        calibration: Calibration,
    ) -> Result<[f64; 4]> {
        let measure = |(held, scores): (&Held<'_>, &Vec<f32>)| {
            let summary = self.preprocessor.select(
                &held.sample.document,
                &held.prepared,
                scores,
                length,
                calibration,
            )?;
            Ok(Rouge::new().score(&held.sample.reference, &summary.to_string()).all())
        };
        let rows: Vec<_> = corpus.par_iter().zip(scores).map(measure).collect::<Result<_>>()?;
        Ok(std::array::from_fn(|metric| {
            100.0 * rows.iter().map(|row| row[metric].f1).sum::<f64>() / rows.len() as f64
        }))
    }

    fn merit(&self, [rouge1, rouge2, ..]: [f64; 4]) -> f64 {
        match self.config.metric {
            Metric::Rouge1 => rouge1,
            Metric::Rouge2 => rouge2,
            Metric::Sum => rouge1 + rouge2,
        }
    }

    /// The best threshold. Of several that tie, the middle one leaves most room on both sides.
    fn calibrate(&self) -> Result<Calibration> {
        if let Some(threshold) = self.preprocessor.design.needs.reranks {
            return Ok(Calibration { threshold });
        }
        let mut tried = Vec::new();
        for step in 0..=THRESHOLDS {
            let calibration = Calibration { threshold: f32::from(step) / f32::from(THRESHOLDS) };
            let rouge = self.rouge(&self.corpora[0], &self.latest, Length::Auto, calibration)?;
            tried.push((self.merit(rouge), calibration));
        }
        let best = tried.iter().map(|&(merit, _)| merit).fold(0.0, f64::max);
        tried.retain(|&(merit, _)| merit == best);
        Ok(tried[tried.len() / 2].1)
    }
}

impl Validator for RougeValidator<'_> {
    fn validate(&mut self) -> Result<Validation> {
        let uncalibrated = Calibration::default();
        let weights = WeightFile::from_bytes(
            "training diverged: try a lower learning rate",
            self.weights(uncalibrated)?,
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
        for (index, corpus) in self.corpora.iter().enumerate() {
            let scores = with_progress("validating", corpus, self.progress, |held| {
                driver.score_planned(&held.blocks)
            })?;
            let rouge = self.rouge(
                corpus,
                &scores,
                Length::Sentences(self.config.sentences),
                uncalibrated,
            )?;
            validation.score += self.merit(rouge) * corpus.len() as f64 / documents as f64;
            let suffix =
                if self.corpora.len() > 1 { format!("/{}", index + 1) } else { String::new() };
            validation.metrics.extend(
                Scores::NAMES
                    .iter()
                    .zip(rouge)
                    .take(2)
                    .map(|(name, f1)| (format!("{name}{suffix}"), f1)),
            );
            if index == 0 {
                self.latest = scores;
            }
        }
        Ok(validation)
    }

    fn keep(&mut self) -> Result<()> {
        let Preprocessor { design, vocabulary, topics, .. } = self.preprocessor;
        let weights = self.weights(self.calibrate()?)?;
        ModelFiles::write(self.output, &design.config, vocabulary, topics.as_deref(), &weights)
    }
}
