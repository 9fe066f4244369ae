//! The training loop alone, on a model of one number.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Result, Silent};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Init, OrCompute, Params, Pass, Trainable, Variables, WeightFile};
use mrcsum_tests::values;
use mrcsum_train::{
    CHECKPOINT_FILE, METRICS_FILE, Outcome, Settings, Trainer, Validation, Validator,
};

/// Its loss is the squared distance from the example, until `good_losses` run out.
struct Point {
    at: Tensor,
    variables: Variables,
    good_losses: AtomicUsize,
}

impl Point {
    fn new(good_losses: usize) -> Self {
        let params = Params::new().with_seed(Some(0)).with_trainable(true);
        let at = params.tensor("at", &[1], Init::Constant(0.0)).unwrap();
        Self { at, variables: params.variables(), good_losses: good_losses.into() }
    }
}

impl Trainable for Point {
    type Example = f64;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn loss(&self, &target: &f64, _: Pass) -> Result<Tensor> {
        let is_good = self
            .good_losses
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1))
            .is_ok();
        (&self.at - if is_good { target } else { f64::NAN })
            .and_then(|gap| gap.sqr()?.sum_all())
            .or_compute()
    }
}

/// Gives the scores in turn, and notes which were kept.
#[derive(Default)]
struct Scripted {
    given: usize,
    kept: Vec<usize>,
}

impl Validator for Scripted {
    fn validate(&mut self) -> Result<Validation> {
        self.given += 1;
        let score = [1.0, 3.0, 2.0].get(self.given - 1).copied().unwrap_or(3.0);
        Ok(Validation::new(score, Vec::new()))
    }

    fn keep(&mut self) -> Result<()> {
        self.kept.push(self.given);
        Ok(())
    }
}

fn train(
    point: &Point,
    folder: &Path,
    (batch_size, accumulation): (usize, usize),
    validator: &mut Scripted,
) -> Result<Outcome> {
    let mut settings = Settings::default();
    (settings.epochs, settings.learning_rate, settings.batch_size, settings.accumulation) =
        (30, 0.3, batch_size, accumulation);
    Trainer::new(settings, 1, folder, "points")?.run(
        point,
        &[1.0, 2.0, 2.0, 3.0, 1.5, 2.5, 2.0, 2.0],
        validator,
        &Silent,
    )
}

#[test]
fn it_converges_keeps_the_best_and_logs_every_step() {
    let (folder, point, mut validator) =
        (tempfile::tempdir().unwrap(), Point::new(usize::MAX), Scripted::default());
    let outcome = train(&point, folder.path(), (4, 1), &mut validator).unwrap();
    assert!((values(&point.at)[0] - 2.0).abs() < 0.1);
    assert_eq!((outcome.steps, outcome.best_step, validator.kept), (60, 4, vec![1, 2]));
    let log = std::fs::read_to_string(folder.path().join(METRICS_FILE)).unwrap();
    assert_eq!((log.matches("\"loss\"").count(), log.matches("\"validation\"").count()), (60, 30));
}

#[test]
fn accumulating_small_batches_equals_one_large_batch() {
    let [large, small] = [(4, 1), (1, 4)].map(|sizes| {
        let point = Point::new(usize::MAX);
        train(&point, tempfile::tempdir().unwrap().path(), sizes, &mut Scripted::default())
            .unwrap();
        values(&point.at)
    });
    assert_eq!(large, small);
}

#[test]
fn a_non_finite_loss_stops_the_run_with_its_checkpoint_intact() {
    let (folder, other) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    mrcsum_tests::assert_fails(
        train(&Point::new(21), folder.path(), (4, 1), &mut Scripted::default()),
        &["step 6", "NaN"],
    );
    let checkpoint = WeightFile::open(folder.path().join(CHECKPOINT_FILE)).unwrap();
    assert!(values(&checkpoint.tensor("at").unwrap())[0] > 0.0);

    let [resumed, unbroken] = [folder, other].map(|folder| {
        let point = Point::new(usize::MAX);
        train(&point, folder.path(), (4, 1), &mut Scripted::default()).unwrap();
        values(&point.at)
    });
    assert_eq!(resumed, unbroken);
}
