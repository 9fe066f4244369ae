//! Wires a recipe and corpora to the training loop.

mod backbone;
mod cache;
mod corpus;
mod examples;
mod objective;
mod run;
mod start;
mod validation;

pub use run::{Training, TrainingReport};
