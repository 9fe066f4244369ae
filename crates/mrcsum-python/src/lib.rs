//! `mrcsum._native`, which the package in `python/` wraps. `docs/python.md` is its manual.
#![cfg(feature = "python")]

mod errors;
mod model;
mod outcome;
mod tools;
mod workers;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use crate::model::Model;
    #[pymodule_export]
    use crate::outcome::Outcome;
    #[pymodule_export]
    use crate::tools::{keywords, main, oracle, rouge};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
