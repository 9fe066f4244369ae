//! What a model and its head tell each other before the head is built.

use mrcsum_encoder::{Encoders, Tuning};
use mrcsum_nn::Params;
use mrcsum_text::FeatureSet;

/// The model that a head is to be part of.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Context {
    /// How its encoder is tuned, if it has one.
    pub encoder: Option<Tuning>,
    /// Whether it reads only a document's first windows, in use or in training.
    pub limits_windows: bool,
    /// [`Parts::running_text`].
    pub running_text: bool,
}

/// What a model must give its head. The default is nothing but the encoder, if there is one.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Needs {
    /// The surface features for [`Plan::features`](crate::Plan::features).
    pub features: Option<FeatureSet>,
    /// Whether it reads [`Plan::query`](crate::Plan::query), which summaries then name.
    pub query: bool,
    /// Whether that query is the document's question, which the model then requires. Its scores are
    /// validated by mean average precision, and calibrated to tell whether anything answers.
    pub question: bool,
    /// Whether that query has topics.
    pub topics: bool,
    /// Whether it serves other scripts than the one that it was trained on.
    pub any_language: bool,
    /// The scope of the weights of a second encoder, which is tuned apart from the first.
    pub second_encoder: Option<&'static str>,
    /// For a head that chooses whole summaries among those of the model that it starts from: the
    /// score that chosen sentences reach. Only the second encoder, and the head's own weights under
    /// that scope, then train.
    pub reranks: Option<f32>,
}

/// What a head and its driver are built from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parts {
    /// The head's weights.
    pub params: Params,
    /// The encoders, if the model has any.
    pub encoders: Option<Encoders>,
    /// How they are tuned.
    pub tuning: Tuning,
    /// The tokens in a window.
    pub window: usize,
    /// The windows that are read of a document. Without it, all are.
    pub max_windows: Option<usize>,
    /// Whether windows are [running text](mrcsum_encoder::WindowPlanner::running), with no marker
    /// or separator between sentences.
    pub running_text: bool,
    /// The number of topics in the model's topic model.
    pub topics: usize,
}

impl Parts {
    /// These weights, and no encoder.
    pub fn new(params: Params) -> Self {
        Self {
            params,
            encoders: None,
            tuning: Tuning::Frozen,
            window: 512,
            max_windows: None,
            running_text: false,
            topics: 0,
        }
    }

    /// The size of a token's state, if there is an encoder.
    pub fn encoder_width(&self) -> Option<usize> {
        Some(self.encoders.as_ref()?.first().width())
    }
}
