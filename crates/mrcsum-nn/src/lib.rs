//! Differentiable layers with fused CPU and CUDA kernels, and the traits that models are built behind.
//!
//! candle supplies tensors and the autograd graph. Its stock layers are not used: several have no
//! backward pass and say nothing, its generator cannot be seeded, and most of their time goes to
//! allocating temporaries. Each layer here is one node of the graph with a hand-written backward.
//!
//! On the CPU every sum is taken in a fixed order, so a row's result does not depend on the other rows
//! of its batch or on the number of threads. Work is spread over the current `rayon` pool.
//!
//! Each layer also exists as a composition of candle's own operations, which is the reference and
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

pub use backend::{Backend, Device, Kernels};
pub use encoder::{Encoder, Markers, Sequence};
pub use graph::OrCompute;
pub use layers::{
    BiGru, Embedding, LayerNorm, Linear, add, attentive_pool, binary_cross_entropy, dropout, gelu,
};
pub use pass::Pass;
pub use trainable::Trainable;
pub use weights::{Init, Params, Precision, Variables, WeightFile, write_weights};

// For mrcsum's other crates, and no part of the API.
#[doc(hidden)]
pub use {
    adamw::AdamW,
    layers::{Attention, SentenceInput, mean_by_owner},
    recompute::recomputed,
};
