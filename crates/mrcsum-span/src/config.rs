use mrcsum_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

/// The `[head]` table of a recipe. The defaults are the paper's model, with nothing added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct HeadConfig {
    /// The size that sentence vectors are projected to. Without it they keep the encoder's.
    pub width: Option<usize>,
    /// Whether each sentence's surface features join its vector. It needs a `width`.
    pub surface_features: bool,
    /// Whether those are only the features that hold in any language.
    pub any_language: bool,
    /// Whether they also describe the document's structure and kind. It needs `any_language`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub structure: bool,
    /// Whether a bidirectional GRU runs across the sentences.
    pub context: bool,
    /// Whether equation 6's scores are divided by the root of the encoder's width. Unscaled, a fresh
    /// query GRU picks single tokens at random, which a frozen encoder cannot make up for.
    pub scaled_attention: bool,
    /// The size of the query GRU's result, which is then projected to the encoder's. Without it the
    /// GRU is as wide as the encoder, as in the paper: 4.7 million weights over a large one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub query_width: Option<usize>,
    /// The weight of a second loss, on which tokens are in the summary. Only [`MrcSum`](crate::MrcSum) feeds it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_loss: Option<f32>,
    /// Whether there is a span matrix. Without one, only starts and ends are learned.
    pub span_matrix: bool,
    /// The most sentences in one span. The bound keeps the span matrix linear in the document.
    pub max_span: usize,
    /// The dropout on the encoder's sentence vectors.
    pub vector_dropout: f32,
    /// The dropout on the head's hidden vectors.
    pub dropout: f32,
}

impl Default for HeadConfig {
    fn default() -> Self {
        Self {
            width: None,
            surface_features: false,
            any_language: false,
            structure: false,
            context: false,
            scaled_attention: false,
            query_width: None,
            token_loss: None,
            span_matrix: true,
            max_span: 4,
            vector_dropout: 0.1,
            dropout: 0.1,
        }
    }
}

impl HeadConfig {
    /// Fails, naming the setting, if no head can be built this way.
    pub fn validate(&self, has_encoder: bool) -> Result<()> {
        let is_unfit = |width: usize| !(2..=4096).contains(&width) || width % 2 == 1;
        let problem = if !has_encoder && !self.surface_features {
            "a model without an encoder needs head.surface_features = true, or an `init` to take its design from"
        } else if self.surface_features && self.width.is_none() {
            "head.surface_features needs a head.width"
        } else if self.structure && !(self.surface_features && self.any_language) {
            "head.structure needs head.surface_features and head.any_language"
        } else if self.width.is_some_and(is_unfit) {
            "head.width must be an even number from 2 to 4096"
        } else if self.query_width.is_some_and(|width| !has_encoder || is_unfit(width)) {
            "head.query_width needs an encoder, and must be an even number from 2 to 4096"
        } else if self
            .token_loss
            .is_some_and(|weight| !(has_encoder && weight > 0.0 && weight <= 1.0))
        {
            "head.token_loss needs an encoder, and must be above 0 and at most 1"
        } else if !(1..=64).contains(&self.max_span) {
            "head.max_span must be from 1 to 64"
        } else if ![self.dropout, self.vector_dropout].iter().all(|rate| (0.0..1.0).contains(rate))
        {
            "head.dropout and head.vector_dropout must be at least 0 and below 1"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}

/// The sizes of what a head is fed.
#[derive(Clone, Copy, Debug)]
pub struct HeadInputs {
    /// The width of the encoder, if there is one.
    pub encoder: Option<usize>,
    /// The number of topics in the topic model, or 0.
    pub topics: usize,
    /// The number of surface features.
    pub features: usize,
}
