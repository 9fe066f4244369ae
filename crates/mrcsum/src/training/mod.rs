//! Wires a recipe and corpora to the training loop.

mod answers;
mod backbone;
mod corpus;
mod curves;
mod examples;
mod options;
mod output;
mod rouge;
mod run;
mod start;
mod teacher;
mod validation;

pub use options::Training;
pub use run::TrainingReport;
