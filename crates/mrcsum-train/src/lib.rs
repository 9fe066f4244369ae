//! One training loop for every head.
//!
//! It is handed a [`Trainable`](mrcsum_nn::Trainable), its examples and a [`Validator`], and knows
//! nothing of text. The order of examples and every dropout mask follow from the seed and the step,
//! and gradients are summed in order. So a run gives the same weights on any number of threads, and
//! whether or not it was stopped and resumed.
//!
//! ```
//! use mrcsum_core::{Result, Silent};
//! use mrcsum_nn::candle::Tensor;
//! use mrcsum_nn::{Init, OrCompute, Params, Pass, Trainable, Variables};
//! use mrcsum_train::{Settings, Trainer, Validation, Validator};
//!
//! /// One number, which learns the mean of its examples.
//! struct Mean(Tensor, Variables);
//!
//! impl Trainable for Mean {
//!     type Example = f64;
//!
//!     fn variables(&self) -> &Variables {
//!         &self.1
//!     }
//!
//!     fn loss(&self, example: &f64, _: Pass) -> Result<Tensor> {
//!         (&self.0 - *example).and_then(|error| error.sqr()?.sum_all()).or_compute()
//!     }
//! }
//!
//! impl Validator for &Mean {
//!     fn validate(&mut self) -> Result<Validation> {
//!         let loss: f32 = self.loss(&2.0, Pass::INFERENCE)?.to_scalar().or_compute()?;
//!         Ok(Validation::new(-f64::from(loss), Vec::new()))
//!     }
//!
//!     fn keep(&mut self) -> Result<()> {
//!         Ok(())
//!     }
//! }
//!
//! let params = Params::new().with_seed(Some(0)).with_trainable(true);
//! let model = Mean(params.tensor("mean", &[1], Init::Constant(0.0))?, params.variables());
//! let (mut settings, folder) = (Settings::default(), tempfile::tempdir()?);
//! (settings.epochs, settings.learning_rate) = (20, 0.3);
//! let trainer = Trainer::new(settings, 0, folder.path(), "the mean")?;
//! assert!(trainer.run(&model, &[1.0, 3.0], &mut &model, &Silent)?.best_score > -0.05);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod checkpoint;
mod log;
mod settings;
mod trainer;

pub use checkpoint::CHECKPOINT_FILE;
pub use log::METRICS_FILE;
pub use settings::Settings;
pub use trainer::{Outcome, Trainer, Validation, Validator};
