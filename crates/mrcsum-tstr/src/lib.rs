//! The heads of BertSumExt (Liu and Lapata, 2019) and of TSTR (Sotudeh and Goharian, "TSTR: Too
//! Short to Represent, Summarize with Details!", 2022), which lets a paper's introduction guide the
//! choice of its sentences.
//!
//! ```text
//! source sentences -> SentenceEncoder (eq. 1) ------------------------> h --+
//! introduction     -> SentenceEncoder (eq. 2) -> IntroSelector (eq. 3) -> ĥ --+-> MLP (eq. 4) -> logits
//! ```
//!
//! [`Tstr`] is all of it as a [`Head`](mrcsum_head::Head). [`TstrHead`] is its layers alone, which see
//! only sentence vectors and surface features.
//!
//! ```
//! use mrcsum_nn::candle::{DType, Device, Tensor};
//! use mrcsum_nn::{Params, Pass};
//! use mrcsum_tstr::{Sentences, TstrConfig, TstrHead, TstrInputs};
//!
//! let inputs = TstrInputs { encoder: Some(16), features: 0 };
//! let head = TstrHead::new(&Params::new().with_seed(Some(1)), &TstrConfig::default(), inputs)?;
//! let vectors = Tensor::ones((5, 16), DType::F32, &Device::Cpu)?;
//! let introduction = Sentences { vectors: Some(vectors.narrow(0, 0, 2)?), features: None };
//! let source = Sentences { vectors: Some(vectors), features: None };
//! let logits = head.forward(&source, Some(&introduction), Pass::INFERENCE)?;
//! assert_eq!(logits.sentence_scores()?.len(), 5);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod config;
mod head;
mod logits;
mod model;
mod selector;
mod sentence_encoder;
mod transformer;

pub use config::{Architecture, Pooling, TstrConfig, TstrInputs};
pub use head::TstrHead;
pub use logits::{TstrLogits, TstrTargets};
pub use model::Tstr;
pub use sentence_encoder::Sentences;
