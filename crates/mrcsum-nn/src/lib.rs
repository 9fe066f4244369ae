//! Differentiable layers with fused CPU and CUDA kernels, and the traits that models are built behind.
//!
//! candle supplies tensors and the autograd graph. Several of candle-nn's layers have no backward
//! pass and say nothing, its generator cannot be seeded, and most of their time goes to allocating
//! temporaries. So each layer here is one node of the graph with a hand-written backward. Those that
//! take one tensor are [`Module`]s, and all can take their weights from a [`VarBuilder`].
//!
//! On the CPU every sum is taken in a fixed order, so a row's result does not depend on the other rows
//! of its batch or on the number of threads. Work is spread over the current `rayon` pool.
//!
//! Each layer also exists as a composition of candle's and candle-nn's operations, which is the reference and
//! runs on any device, and the costly ones as CUDA kernels. A [`Backend`] chooses among the three.
//!
//! All `unsafe` in mrcsum's libraries is here: the SIMD and CUDA kernels, and the mapping of weight
//! files.
//!
//! ```
//! use mrcsum_nn::candle::{Device, Tensor};
//! use mrcsum_nn::{Linear, Params};
//!
//! let params = Params::new().with_seed(Some(1)).with_trainable(true);
//! let layer = Linear::new(&params.scope("score"), 2, 1)?;
//! let loss = layer.forward(&Tensor::new(&[[1f32, 2.0]], &Device::Cpu)?)?.sum_all()?;
//! let gradients = loss.backward()?;
//! assert!(params.variables().iter().all(|(_, weight)| gradients.get(weight).is_some()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # CPU kernels
//!
//! Frozen weights are packed once, and a product applies its bias and GELU in the same step. Attention
//! works on a tile of queries at a time, which the backward pass computes again, so the score matrix
//! never exists. Dropout masks are hashes of the seed, the step and the position, and are not stored.
//!
//! In integers, each token and each output has a scale of its own. Large encoders have a few channels
//! many times the size of the rest, so [`Precision::Auto`] first spreads each 32 inputs over each other
//! by a Hadamard rotation, and the weights likewise. Weights get 8 bits, or about 7 on x86 without VNNI.
//! It leaves in f32 what would gain nothing or cannot be rounded: layers of under 128 inputs, attention
//! over more than 1,024 tokens or in a sliding window, and an encoder that is being tuned.

mod adamw;
mod backend;
mod composed;
mod cuda;
mod encoder;
mod graph;
mod kernels;
mod layers;
mod pass;
mod recompute;
mod trainable;
mod weights;

pub use candle_core as candle;
pub use candle_nn::{Module, VarBuilder};

pub use adamw::AdamW;
pub use backend::{Backend, Device, Kernels};
pub use encoder::{Encoder, Markers, Sequence};
pub use graph::OrCompute;
pub use layers::{
    Attention, BiGru, Embedding, LayerNorm, Linear, SentenceInput, add, attentive_pool,
    binary_cross_entropy, dropout, gelu, mean_by_owner,
};
pub use pass::Pass;
pub use recompute::recomputed;
pub use trainable::Trainable;
pub use weights::{Init, Params, Precision, Variables, WeightFile, write_weights};
