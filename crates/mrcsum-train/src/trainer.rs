use std::path::PathBuf;

use mrcsum_core::{Error, ErrorKind, Event, Progress, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{AdamW, OrCompute, Pass, Trainable};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde_json::json;

use crate::checkpoint::State;
use crate::log::MetricsLog;
use crate::{CHECKPOINT_FILE, Settings};

/// Judges the model as it stands, and keeps it when it is the best so far.
pub trait Validator {
    /// Measures the current weights.
    fn validate(&mut self) -> Result<Validation>;

    /// Saves the weights that were just measured, which beat all before them.
    fn keep(&mut self) -> Result<()>;
}

/// What a [`Validator`] measured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Validation {
    /// What checkpoints are compared by. Higher is better.
    pub score: f64,
    /// Named figures for the log.
    pub metrics: Vec<(String, f64)>,
}

impl Validation {
    /// A `score` and the figures behind it.
    pub fn new(score: f64, metrics: Vec<(String, f64)>) -> Self {
        Self { score, metrics }
    }
}

/// How a finished run went.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The steps of the whole run.
    pub steps: usize,
    /// The step after which the kept weights were measured.
    pub best_step: usize,
    /// Their validation score.
    pub best_score: f64,
    /// The score before any step, if [that was measured](Trainer::with_start_validated).
    pub first_score: Option<f64>,
}

/// A run: its settings, and the folder that holds its checkpoint and its log.
#[derive(Clone, Debug)]
pub struct Trainer {
    settings: Settings,
    seed: u64,
    folder: PathBuf,
    fingerprint: String,
    /// If the first weights are validated, whether they may be kept.
    keeps_start: Option<bool>,
}

impl Trainer {
    /// A run in `folder`. `fingerprint` stands for its recipe and data: a checkpoint there is
    /// resumed if it has the same one, and is an error if not.
    pub fn new(
        settings: Settings,
        seed: u64,
        folder: impl Into<PathBuf>,
        fingerprint: &str,
    ) -> Result<Self> {
        settings.validate()?;
        let (folder, fingerprint) = (folder.into(), fingerprint.into());
        Ok(Self { settings, seed, folder, fingerprint, keeps_start: None })
    }

    /// Also validates before the first step. Weights that `are_trained` already are then kept until
    /// a step beats them.
    #[must_use]
    pub fn with_start_validated(self, are_trained: bool) -> Self {
        Self { keeps_start: Some(are_trained), ..self }
    }

    /// Trains `model` to the end of the last epoch.
    ///
    /// A loss or gradient that is not finite stops the run before it can reach the weights.
    pub fn run<M: Trainable>(
        &self,
        model: &M,
        examples: &[M::Example],
        validator: &mut dyn Validator,
        progress: &dyn Progress,
    ) -> Result<Outcome> {
        if examples.is_empty() {
            return Err(Error::new(ErrorKind::Input, "there are no examples to train on"));
        }
        let Self { settings, .. } = self;
        let is_unused =
            |start: &&String| !model.variables().iter().any(|(name, _)| name.starts_with(*start));
        if let Some(start) = settings.learning_rates.keys().find(is_unused) {
            let cause = format!(
                "training.learning_rates names `{start}`, but no trainable weight starts so"
            );
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        let checkpoint = self.folder.join(CHECKPOINT_FILE);
        let mut optimizer = AdamW::new(model.variables(), settings.weight_decay).or_compute()?;
        let mut state = State::new(&self.fingerprint);
        if checkpoint.exists() {
            state.restore(&checkpoint, model.variables(), &mut optimizer)?;
            progress.report(Event::Note(&format!("resuming after step {}", state.step)))?;
        } else {
            state.save(&checkpoint, model.variables(), &optimizer)?;
        }
        let mut log = MetricsLog::open(&self.folder, state.log_bytes)?;
        if let (Some(may_keep), 0, None) = (self.keeps_start, state.step, state.first_score) {
            state.first_score =
                Some(validate(validator, may_keep, &mut state, &mut log, progress)?);
            state.log_bytes = log.bytes;
            state.save(&checkpoint, model.variables(), &optimizer)?;
        }

        let per_step = settings.batch_size * settings.accumulation;
        let per_epoch = examples.len().div_ceil(per_step);
        let total = per_epoch * settings.epochs;
        for epoch in state.step / per_epoch..settings.epochs {
            for members in
                self.order(epoch, examples.len()).chunks(per_step).skip(state.step % per_epoch)
            {
                let loss = self.accumulate(model, examples, members, state.step, &mut optimizer)?;
                let norm = optimizer.gradient_norm().or_compute()?;
                if !(loss.is_finite() && norm.is_finite()) {
                    return Err(self.diverged(state.step, loss, norm));
                }
                let share = settings.schedule(state.step, total);
                optimizer
                    .step((settings.clip / norm).min(1.0), |name| share * settings.peak_rate(name))
                    .or_compute()?;
                state.step += 1;
                let (step, rate) = (state.step, share * settings.learning_rate);
                log.write(&json!({"step": step, "epoch": epoch + 1, "loss": loss, "learning_rate": rate, "gradient_norm": norm}))?;

                let validates = step == total
                    || step.is_multiple_of(settings.validate_every.unwrap_or(per_epoch));
                if validates {
                    validate(validator, true, &mut state, &mut log, progress)?;
                }
                if validates || step.is_multiple_of(settings.checkpoint_every) {
                    state.log_bytes = log.bytes;
                    self.save(&state, model, &optimizer)?;
                }
                progress.report(Event::Step { done: step, total, loss })?;
            }
        }
        let (best_step, best_score) = state.best.unwrap_or_default();
        Ok(Outcome { steps: total, best_step, best_score, first_score: state.first_score })
    }

    fn order(&self, epoch: usize, count: usize) -> Vec<usize> {
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        random.set_stream(epoch as u64);
        let mut order: Vec<usize> = (0..count).collect();
        order.shuffle(&mut random);
        order
    }

    /// Gives `optimizer` the mean gradient of `members`, and returns their mean loss.
    fn accumulate<M: Trainable>(
        &self,
        model: &M,
        examples: &[M::Example],
        members: &[usize],
        step: usize,
        optimizer: &mut AdamW,
    ) -> Result<f32> {
        // Each example in flight holds a copy of the gradients, so large models get one a thread.
        const SPARE_VALUES: usize = 1 << 23;
        let size: usize = model.variables().iter().map(|(_, variable)| variable.elem_count()).sum();
        let at_once = (SPARE_VALUES / size.max(1))
            .max(rayon::current_num_threads())
            .min(self.settings.batch_size);
        let (pass, share) = (Pass::training(self.seed).at(step), 1.0 / members.len() as f32);
        let members: Vec<_> =
            members.iter().map(|&index| (&examples[index], pass.at(index))).collect();
        let differentiate = |loss: Result<Tensor>| {
            let loss = loss?;
            Ok((loss.to_scalar::<f32>().or_compute()?, loss.backward().or_compute()?))
        };
        let (mut mean, mut rest) = (0.0, members.as_slice());
        while !rest.is_empty() {
            let together = model.together(rest);
            let group;
            (group, rest) = rest.split_at(together.unwrap_or(at_once).clamp(1, rest.len()));
            let alone = |&(example, pass): &(_, _)| differentiate(model.loss(example, pass));
            let results: Vec<Result<_>> = match together {
                Some(_) => vec![differentiate(model.joint_loss(group))],
                None => group.par_iter().map(alone).collect(),
            };
            for result in results {
                let (loss, gradients) = result?;
                mean += share * loss;
                optimizer.accumulate(&gradients, share).or_compute()?;
            }
        }
        Ok(mean)
    }

    /// A step with finite gradients can still overflow, and that must not replace a good checkpoint.
    fn save<M: Trainable>(&self, state: &State, model: &M, optimizer: &AdamW) -> Result<()> {
        if !optimizer.is_finite().or_compute()? {
            return Err(self.diverged(state.step - 1, f32::INFINITY, f32::INFINITY));
        }
        state.save(&self.folder.join(CHECKPOINT_FILE), model.variables(), optimizer)
    }

    fn diverged(&self, step: usize, loss: f32, norm: f32) -> Error {
        let message = format!(
            "training diverged at step {} (loss {loss}, gradient norm {norm}): start a new run with a lower learning rate. The last good checkpoint is intact in {}",
            step + 1,
            self.folder.display()
        );
        Error::new(ErrorKind::Compute, message)
    }
}

/// Returns the score.
fn validate(
    validator: &mut dyn Validator,
    may_keep: bool,
    state: &mut State,
    log: &mut MetricsLog,
    progress: &dyn Progress,
) -> Result<f64> {
    let Validation { score, metrics } = validator.validate()?;
    let is_best = may_keep && score.is_finite() && state.best.is_none_or(|(_, best)| score > best);
    if is_best {
        validator.keep()?;
        state.best = Some((state.step, score));
    }
    let figures: Vec<String> =
        metrics.iter().map(|(name, value)| format!("{name} {value:.2}")).collect();
    let metrics: serde_json::Map<_, _> =
        metrics.into_iter().map(|(name, value)| (name, value.into())).collect();
    log.write(
        &json!({"step": state.step, "score": score, "best": is_best, "validation": metrics}),
    )?;
    let mark = if is_best { ", the best so far" } else { "" };
    progress.report(Event::Note(&format!("step {}: {}{mark}", state.step, figures.join(", "))))?;
    Ok(score)
}
