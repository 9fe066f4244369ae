//! The heads of BertSumExt (Liu and Lapata, 2019) and of TSTR (Sotudeh and Goharian, "TSTR: Too
//! Short to Represent, Summarize with Details!", 2022), which lets a paper's introduction guide the
//! choice of its sentences.
//!
//! ```text
//! source sentences -> SentenceEncoder (eq. 1) ------------------------> h --+
//! introduction     -> SentenceEncoder (eq. 2) -> IntroSelector (eq. 3) -> ĥ --+-> MLP (eq. 4) -> logits
//! ```
//!
//! The head never sees text or a token encoder, only sentence vectors and surface features.

mod config;
mod head;
mod logits;
mod selector;
mod sentence_encoder;
mod transformer;

pub use config::{Architecture, Pooling, TstrConfig, TstrInputs};
pub use head::TstrHead;
pub use logits::{TstrLogits, TstrTargets};
pub use sentence_encoder::Sentences;
