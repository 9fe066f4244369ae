//! Tests across crates, through the public API, in one binary so that candle is linked once.

mod backends;
mod baselines;
mod batch;
mod distilling;
mod evaluation;
mod general;
mod heads;
mod keybert;
mod languages;
mod model_folders;
mod questions;
mod released;
mod running_text;
mod selection;
mod shipped;
mod skimming;
mod structure;
mod training;
mod tstr;
