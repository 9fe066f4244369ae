//! Pretrained transformers behind the [`Encoder`](mrcsum_nn::Encoder) trait, and the windows that
//! let them read a document of any length.
//!
//! ```no_run
//! use mrcsum_encoder::{Encoders, Source, Tuning};
//! use mrcsum_nn::{Params, Pass, Sequence};
//!
//! let source = Source::hub("sentence-transformers/all-MiniLM-L6-v2", "main")?;
//! let folder = source.locate(&mrcsum_core::Silent)?;
//! let encoders = Encoders::load(&folder, Tuning::Frozen, &Params::new(), None)?;
//! let encoder = encoders.first();
//! let tokens = encoder.tokenize("The harbour closed.")?;
//! let states = encoder.encode(&[Sequence::new(tokens)], Pass::INFERENCE)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bart;
mod batched;
mod cached;
mod checkpoint;
mod config;
mod counter;
mod embedder;
mod embeddings;
mod encoders;
mod families;
mod hub;
mod layer;
mod lazy;
mod lengthen;
mod pretrained;
mod self_attention;
mod setup;
mod source;
mod tokenizer;
mod transformer;
mod unigram;
mod windows;

pub use counter::BudgetTokenizer;
pub use embedder::MeanEmbedder;
pub use encoders::Encoders;
#[cfg(feature = "distilbert")]
pub use families::DistilBert;
pub use setup::{Longformer, Setup, Tuning};
pub use source::Source;
pub use transformer::Transformer;
pub use windows::{Window, WindowPlanner};

// For mrcsum's other crates, and no part of the API.
#[doc(hidden)]
pub use lazy::Lazy;

use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};

/// The text of one of an encoder's files.
fn read_text(path: &Path) -> Result<String> {
    let text = std::fs::read_to_string(path).map_err(|cause| damaged(path, cause))?;
    Ok(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
}

fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).map_err(|cause| damaged(path, cause))
}

fn damaged(path: &Path, cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Error {
    Error::caused_by(ErrorKind::Model, cause).at(path.display())
}
