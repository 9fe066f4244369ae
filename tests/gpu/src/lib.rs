//! Checks a backend's values and gradients against the CPU's kernels, and times it. All weights are
//! seeded random ones, so it needs no network.

mod cases;
mod compare;
mod random_encoder;
mod timing;

pub use compare::{Check, check};
pub use timing::{Timing, time};

/// The result of anything here.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;
