//! Latent Dirichlet allocation by online variational Bayes (Hoffman, Blei and Bach, 2010).
//!
//! Unlike Gibbs sampling it needs no randomness to infer a new document's topics, and documents
//! are independent within a step, so the result is the same on any number of threads.

mod fit;
mod inference;
mod model;

pub use fit::Lda;
pub use model::TopicModel;
