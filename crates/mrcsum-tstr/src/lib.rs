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
//!
//! # Departures from the paper
//!
//! | in the paper or its code | here | why |
//! |---|---|---|
//! | both MLPs are linear | each has a GELU | linear ones add one constant to every logit, so the introduction could not change the ranking |
//! | Select needs k sentences | zeros stand in for those that lack | an introduction may be short |
//! | the transformer across sentences sees one chunk | it sees the whole paper, up to 1,024 sentences | windows are pooled first, so any encoder will do |
//! | the code's introduction takes in the conclusion | it does not | the paper does not say so |
//! | the rate decays by the inverse square root after 10,000 steps of warm-up | linear warm-up and decay | a run here may be shorter than that warm-up |
//! | the top 15 or 20 sentences | so in the paper's recipe; otherwise a redundancy penalty and bounds in words | paraphrased repeats spoil many summaries |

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
