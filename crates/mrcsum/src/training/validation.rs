use std::path::Path;

use mrcsum_core::{Length, Progress, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Params, Precision, WeightFile, write_weights};
use mrcsum_rouge::{Rouge, Scores};
use mrcsum_train::{Validation, Validator};
use rayon::prelude::*;

use super::backbone::Backbone;
use super::corpus::Sample;
use super::examples::{blocks, with_progress};
use super::objective::Objective;
use crate::folder::{Calibration, ModelFiles};
use crate::pipeline::{Block, CHOSEN_SCORE, Network, Prepared, Preprocessor, build_network};
use crate::recipe::{Metric, ValidationConfig};

/// The thresholds tried for the free length are the multiples of one over this.
const THRESHOLDS: u8 = 40;

/// A validation document, prepared once.
pub(super) struct Held<'a> {
    sample: &'a Sample,
    prepared: Prepared,
    pub(super) blocks: Vec<Block>,
}

impl<'a> Held<'a> {
    pub(super) fn new(
        sample: &'a Sample,
        preprocessor: &Preprocessor,
        network: &dyn Network,
    ) -> Result<Self> {
        let document = &sample.document;
        let prepared = preprocessor.prepare(document, preprocessor.title_query(document))?;
        Ok(Self { sample, blocks: blocks(document, &prepared, preprocessor, network)?, prepared })
    }
}

/// Measures by ROUGE the model that would be saved: rounded, frozen and selecting as in use.
pub(super) struct RougeValidator<'a> {
    pub(super) config: &'a ValidationConfig,
    pub(super) preprocessor: &'a Preprocessor,
    pub(super) objective: &'a Objective<'a>,
    pub(super) backbone: Option<&'a Backbone>,
    /// Weights to save beside those being trained.
    pub(super) inherited: &'a [(String, Tensor)],
    /// By corpus. The first calibrates the free length.
    pub(super) corpora: &'a [Vec<Held<'a>>],
    pub(super) output: &'a Path,
    pub(super) progress: &'a dyn Progress,
    /// The first corpus's sentence scores at the last validation.
    pub(super) latest: Vec<Vec<f32>>,
}

impl RougeValidator<'_> {
    fn weights(&self, calibration: Calibration) -> Result<Vec<u8>> {
        let tensors = [&self.objective.variables.tensors(), self.inherited].concat();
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
        if self.preprocessor.config.matchsum.is_some() {
            return Ok(Calibration { threshold: CHOSEN_SCORE });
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
        let params = Params::new().with_file(weights).with_backend(self.objective.backend);
        let encoders = self
            .backbone
            .map(|backbone| backbone.with_weights(&self.preprocessor.config, &params))
            .transpose()?;
        let network = build_network(self.preprocessor, encoders, &params)?;
        let documents: usize = self.corpora.iter().map(Vec::len).sum();
        let mut validation = Validation::new(0.0, Vec::new());
        for (index, corpus) in self.corpora.iter().enumerate() {
            let scores = with_progress("validating", corpus, self.progress, |held| {
                let mut scores = vec![0.0; held.sample.document.sentences().len()];
                for block in &held.blocks {
                    let inputs = network.inputs(block)?;
                    let scored =
                        network.scores(block, &|index, pass| inputs[index].encode(pass))?;
                    scores[block.sentences.clone()].copy_from_slice(&scored);
                }
                Ok(scores)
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
        ModelFiles::write(self.output, self.preprocessor, &self.weights(self.calibrate()?)?)
    }
}
