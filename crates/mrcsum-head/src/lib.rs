//! The [`Head`] trait, and the one [`Driver`] that runs and trains every head.
//!
//! ```text
//! Document -> Head::plan -> windows -> States::pool -> Head::scores or Head::loss
//! ```
//!
//! A head says which windows it wants encoded for a run of sentences, and turns their states into
//! scores or a loss. What it keeps in between is its own type. The driver owns what all heads share:
//! blocks of sentences, batching, pooling each window as soon as it is encoded, progress and
//! cancelling. A [`Blueprint`] is a head with its settings, before it has weights.
//!
//! `mrcsum::Training::with_head` and `mrcsum::Loader::with_head` take a head of your own.
//!
//! ```
//! use mrcsum_core::{Document, Query, Result, Silent};
//! use mrcsum_head::{Blueprint, Context, Head, Labels, Needs, Parts, Plan, Reading, States};
//! use mrcsum_nn::candle::Tensor;
//! use mrcsum_nn::{Init, OrCompute, Params, Pass, binary_cross_entropy};
//!
//! /// One weight, which says how fast the scores fall with a sentence's place.
//! struct Early(Tensor);
//!
//! impl Early {
//!     fn logits(&self, places: &Tensor) -> Result<Tensor> {
//!         places.broadcast_mul(&self.0).or_compute()
//!     }
//! }
//!
//! impl Head for Early {
//!     const NAME: &str = "early";
//!     type Settings = f32;
//!     type Input = Tensor;
//!
//!     fn needs(_: &f32, _: &Context) -> Result<Needs> {
//!         Ok(Needs::default())
//!     }
//!
//!     fn new(&slope: &f32, parts: &Parts) -> Result<Self> {
//!         parts.params.tensor("slope", &[1], Init::Constant(slope)).map(Self)
//!     }
//!
//!     fn plan(&self, plan: &mut Plan<'_>) -> Result<Tensor> {
//!         Tensor::from_iter(plan.sentences().map(|at| at as f32), self.0.device()).or_compute()
//!     }
//!
//!     fn scores(&self, places: &Tensor, _: &States<'_>) -> Result<Vec<f32>> {
//!         mrcsum_head::probabilities(&self.logits(places)?)
//!     }
//!
//!     fn loss(&self, places: &Tensor, labels: &Labels, _: Pass, states: &States<'_>) -> Result<Tensor> {
//!         binary_cross_entropy(&self.logits(places)?, labels.targets(states.sentences())).or_compute()
//!     }
//! }
//!
//! let parts = Parts::new(Params::new().with_seed(Some(0)));
//! let driver = Blueprint::new::<Early>(-1.0).build(&parts)?;
//! let (document, query) = (Document::from_sentences(&["It rained.", "Gulls sat."]), Query::default());
//! let scores = driver.score(&Reading::new(&document, &query), &Silent)?.scores;
//! assert!(scores[0] == 0.5 && scores[1] < 0.3);
//! # Ok::<(), mrcsum_core::Error>(())
//! ```

mod batches;
mod blueprint;
mod driver;
mod head;
mod labels;
mod needs;
mod objective;
mod plan;
mod reading;
mod skim;
mod states;
mod tables;

pub use blueprint::Blueprint;
pub use driver::{Blocks, Driver, Scored};
pub use head::{Head, probabilities};
pub use labels::Labels;
pub use needs::{Context, Needs, Parts};
pub use objective::Objective;
pub use plan::{Plan, Windows};
pub use reading::Reading;
pub use states::{Encoded, States};
pub use tables::Tables;
