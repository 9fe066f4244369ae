//! Tests across crates, through the public API, in one binary so that candle is linked once.

mod backends;
mod baselines;
mod batch;
mod evaluation;
mod heads;
mod keybert;
mod languages;
mod model_folders;
mod questions;
mod released;
mod selection;
mod shipped;
mod skimming;
mod structure;
mod training;
mod tstr;
