//! Wires a recipe and corpora to the training loop.

mod backbone;
mod corpus;
mod curves;
mod examples;
mod objective;
mod run;
mod start;
mod validation;

pub use run::{Training, TrainingReport};
