use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Labeler, Remedy, Result};
use mrcsum_head::Objective;
use mrcsum_nn::Backend;
use mrcsum_nn::candle::DType;
use mrcsum_train::{Outcome, Trainer};
use sha2::{Digest, Sha256};

use super::corpus::Corpora;
use super::curves::Curves;
use super::examples::{self, Example};
use super::options::Training;
use super::output;
use super::start::Start;
use super::teacher::Teacher;
use super::validation::{self, ModelValidator};

/// How a finished run went.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TrainingReport {
    /// The documents trained on.
    pub examples: usize,
    /// The documents left out because no sentence shares a word with their summary.
    pub unlabelled: usize,
    /// The records that could not be read. Each was reported as a warning.
    pub bad_records: usize,
    /// The steps, and which of them the model is from.
    pub outcome: mrcsum_train::Outcome,
}

impl Training<'_> {
    /// Trains. From the first validation on, `output` holds the best model so far.
    pub fn run(&self, output: impl AsRef<Path>) -> Result<TrainingReport> {
        let (output, progress) = (output.as_ref(), self.progress);
        let backend = self.check()?;
        let is_asked = self.recipe.0.design(self.head.clone())?.needs.question;
        output::claim(output, self.resume, progress)?;
        let cache = self.cache.clone().unwrap_or_else(|| output.join(output::CACHE));
        let teacher = Teacher::of(self, &cache)?;
        let read = |paths| Corpora::read(paths, &self.reader, is_asked, teacher.as_ref(), progress);
        let (mut train, mut validation) = (read(&self.train)?, read(&self.validation)?);
        if self.validation.is_empty() {
            validation = train.hold_out(progress)?;
        }
        validation.warn_of_overlap(&train, progress)?;

        let mut fitted = self.clone();
        let recipe = &mut fitted.recipe.0;
        if recipe.name.is_empty() {
            recipe.name = output::name(output)?;
        }
        if !is_asked {
            recipe.follow_length(train.summary_sentences());
        }
        let start = Start::new(&fitted, &backend, output, &cache)?;
        fitted.train(&start, [&train, &validation], teacher, output)
    }

    fn train(
        &self,
        start: &Start,
        [train, validation]: [&Corpora; 2],
        teacher: Option<Teacher>,
        output: &Path,
    ) -> Result<TrainingReport> {
        let (recipe, progress) = (&self.recipe.0, self.progress);
        let named = recipe.data.labeler();
        let labeler = self.labeler.unwrap_or(&*named);
        let mut preprocessor = start.fit_preprocessor(train, recipe.seed, progress)?;
        let (labelled, unlabelled) =
            examples::label(train, recipe, &preprocessor, labeler, teacher.as_ref(), progress)?;
        drop(teacher);
        examples::fit_feature_scale(&mut preprocessor, &labelled);

        let driver = preprocessor.driver(start.encoders(), &start.params)?;
        let examples = examples::plan(labelled, recipe, &preprocessor, &driver, progress)?;
        let held = validation::hold(validation, &preprocessor, &driver, progress)?;
        if start.is_cached() {
            let planned = examples.iter().map(|(blocks, _)| blocks);
            examples::encode(
                planned.chain(held.iter().flatten().map(|held| &held.blocks)),
                &driver,
                progress,
            )?;
        }

        let trainer = self.trainer(labeler, [train, validation], output)?;
        let objective = Objective::new(&driver, start.params.variables());
        let validator = ModelValidator::new(self, start, &preprocessor, &held, output);
        let outcome = self.optimize(&trainer, &objective, &examples, validator, output)?;
        output::check_whole(output)?;

        if self.cache.is_none() {
            output::remove_cache(output)?;
        }
        let bad_records = train.bad_records + validation.bad_records;
        Ok(TrainingReport { examples: examples.len(), unlabelled, bad_records, outcome })
    }

    /// The backend to train on, if the run can begin.
    fn check(&self) -> Result<Backend> {
        let refuse = |cause| Error::new(ErrorKind::Setting, cause);
        if self.backend.dtype() == DType::F16 {
            return Err(refuse("small gradients vanish in f16").with_remedy(Remedy::Bf16));
        }
        if self.train.is_empty() {
            return Err(refuse("training needs a corpus"));
        }
        Ok(match self.recipe.0.encoder {
            Some(_) => self.backend.clone(),
            None => self.backend.for_head(false),
        })
    }

    /// The loop, whose checkpoints are tied to all that the run depends on.
    fn trainer(
        &self,
        labeler: &dyn Labeler,
        corpora: [&Corpora; 2],
        output: &Path,
    ) -> Result<Trainer> {
        let recipe = &self.recipe.0;
        let run = serde_json::json!([recipe.written, recipe.init, labeler.settings()]);
        let mut digest = Sha256::new_with_prefix(run.to_string());
        if let Some(head) = &self.head {
            digest.update(serde_json::json!(head.tables()?).to_string());
        }
        // Not the sentences themselves: a better splitter must not orphan a checkpoint.
        let splitter = self.reader.splitter();
        digest.update(if splitter.is_sentence_per_line() { "lines" } else { "" });
        digest.update(if splitter.keeps_all_sections() { "sections" } else { "" });
        corpora.iter().for_each(|corpora| corpora.digest(&mut digest));
        let fingerprint = format!("{:x}", digest.finalize());
        let trainer = Trainer::new(recipe.training.clone(), recipe.seed, output, &fingerprint)?;
        Ok(trainer.with_start_validated(recipe.is_short))
    }

    fn optimize(
        &self,
        trainer: &Trainer,
        objective: &Objective<'_>,
        examples: &[Example],
        mut validator: ModelValidator<'_>,
        output: &Path,
    ) -> Result<Outcome> {
        let curves = Curves::new(&self.recipe.0.name, output, self.progress);
        let outcome = trainer.run(objective, examples, &mut validator, &curves);
        // A run that diverged is the one whose curves are most wanted.
        let drawn = curves.draw();
        outcome.and_then(|outcome| drawn.map(|()| outcome))
    }
}
