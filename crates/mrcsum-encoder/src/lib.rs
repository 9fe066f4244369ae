//! Pretrained transformers behind the [`Encoder`](mrcsum_nn::Encoder) trait, and the windows that
//! let them read a document of any length.
//!
//! ```no_run
//! use mrcsum_encoder::{Source, Transformer, Tuning};
//! use mrcsum_nn::{Encoder, Params, Pass, Sequence};
//!
//! let source = Source::hub("sentence-transformers/all-MiniLM-L6-v2", "main")?;
//! let folder = source.locate(&mrcsum_core::Silent)?;
//! let encoder = Transformer::load(&folder, Tuning::Frozen, &Params::new())?;
//! let tokens = encoder.tokenize("The harbour closed.")?;
//! let states = encoder.encode(&[Sequence::new(tokens)], Pass::INFERENCE)?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod batched;
mod checkpoint;
mod config;
#[cfg(feature = "distilbert")]
mod distilbert;
mod embedder;
mod embeddings;
mod hub;
mod layer;
mod lengthen;
mod self_attention;
mod setup;
mod source;
mod tokenizer;
mod transformer;
mod windows;

// For mrcsum's other crates, and no part of the API.
#[doc(hidden)]
pub use batched::Batched;
#[cfg(feature = "distilbert")]
pub use distilbert::DistilBert;
pub use embedder::MeanEmbedder;
pub use setup::{Longformer, Setup, Tuning};
pub use source::Source;
pub use transformer::Transformer;
pub use windows::{Window, WindowPlanner};
