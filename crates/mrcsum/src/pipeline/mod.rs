//! A trained model, from document to summary. Training runs the same stages.

mod assembly;
mod auto;
mod cached;
mod encoders;
mod encoding;
mod lazy;
mod marked;
mod matchsum;
mod network;
mod ngrams;
mod preprocess;
mod pretrained;
mod sidenet;
mod span;
mod trained;
mod tstr;

pub(crate) use assembly::Assembly;
pub(crate) use auto::Auto;
pub(crate) use encoders::Encoders;
pub(crate) use encoding::{Input, States, encode_together};
pub(crate) use matchsum::CHOSEN_SCORE;
pub(crate) use network::{Block, Labels, Network, build_network};
pub(crate) use preprocess::{Prepared, Preprocessor};
pub(crate) use trained::Trained;
