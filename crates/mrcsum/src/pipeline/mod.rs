//! A trained MRCSum, from document to summary. Training runs the same stages.

mod network;
mod preprocess;
mod summarizer;

pub(crate) use network::{Block, Network};
pub(crate) use preprocess::{Prepared, Preprocessor};
pub(crate) use summarizer::MrcSum;
