//! One training loop for every head.
//!
//! It is handed a [`Trainable`](mrcsum_nn::Trainable), its examples and a [`Validator`], and knows
//! nothing of text. The order of examples and every dropout mask follow from the seed and the step,
//! and gradients are summed in order. So a run gives the same weights on any number of threads, and
//! whether or not it was stopped and resumed.

mod checkpoint;
mod log;
mod settings;
mod trainer;

pub use checkpoint::CHECKPOINT_FILE;
pub use log::METRICS_FILE;
pub use settings::Settings;
pub use trainer::{Outcome, Trainer, Validation, Validator};
