//! The head of MRCSum (Kim, Kim and Kim, "Title-based Extractive Summarization via MRC
//! Framework", 2024), which reads a summary as the answer to a query.
//!
//! ```text
//! token states -> SentencePooler (eq. 2, 5, 6) -> sentence vectors
//!              -> Enrichment (optional: surface features, a token scorer, a layer across sentences)
//!              -> boundary classifiers (eq. 7) and SpanMatrix (eq. 9) -> SpanLogits
//! SpanLogits   -> sentence scores, or with SpanLabels the loss (eq. 10 to 12)
//! ```
//!
//! [`MrcSum`] is all of it as a [`Head`](mrcsum_head::Head). [`SpanHead`] is its layers alone, which
//! never see text or an encoder, only their vectors. [`Focus`] is MRCSum for a user's own question.
//!
//! ```
//! use mrcsum_nn::candle::{Device, Tensor};
//! use mrcsum_nn::{Params, Pass};
//! use mrcsum_span::{HeadConfig, HeadInputs, SpanHead};
//!
//! let mut config = HeadConfig::default();
//! (config.width, config.surface_features) = (Some(8), true);
//! let inputs = HeadInputs { encoder: None, topics: 0, features: 2 };
//! let head = SpanHead::new(&Params::new().with_seed(Some(1)), &config, inputs)?;
//! let features = Tensor::new(&[[0f32, 1.0], [1.0, 0.0], [1.0, 1.0]], &Device::Cpu)?;
//! assert_eq!(head.forward(None, Some(&features), Pass::INFERENCE)?.sentence_scores()?.len(), 3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod enrichment;
mod focus;
mod head;
mod logits;
mod matrix;
mod model;
mod ngrams;
mod pooler;
mod tokens;

pub use config::{HeadConfig, HeadInputs};
pub use focus::{Focus, FocusConfig};
pub use head::SpanHead;
pub use logits::SpanLogits;
pub use model::MrcSum;
pub use pooler::{Pooled, SentencePooler};
