//! A trained model, from document to summary. Training runs the same stages.

mod assembly;
mod auto;
mod choice;
mod consensus;
mod kind;
mod preprocess;
mod trained;

pub(crate) use assembly::{Assembly, load_encoders};
pub(crate) use auto::Auto;
use choice::Choice;
pub(crate) use preprocess::{Prepared, Preprocessor};
pub(crate) use trained::Trained;
