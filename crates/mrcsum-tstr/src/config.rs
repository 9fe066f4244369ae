use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_head::Encoded;
use mrcsum_nn::candle::Tensor;
use serde::{Deserialize, Serialize};

/// TSTR, or one of the neural baselines of its paper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Architecture {
    /// The introduction guides the scores of all sentences.
    Tstr,
    /// Equation 1 alone.
    Bertsumext,
    /// Equation 1 on the introduction alone. No other sentence is scored.
    BertsumextIntro,
    /// Equation 1, trained also to tell each sentence's kind of section.
    BertsumextMulti,
}

/// How token states become a sentence's vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Pooling {
    /// The state of the marker before it, as in BertSum.
    Marker,
    /// The mean of its tokens' states. A frozen encoder never learned to gather them in a marker.
    Mean,
}

impl Pooling {
    /// A row for each sentence, or piece of one, in a window.
    pub fn pool(self, encoded: &Encoded<'_>) -> Result<Tensor> {
        match self {
            Self::Marker => encoded.markers(),
            Self::Mean => encoded.means(),
        }
    }
}

/// The `[tstr]` table of a recipe. The defaults are the paper's model, with nothing added.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TstrConfig {
    /// Which model it is.
    pub architecture: Architecture,
    /// How token states become a sentence's vector.
    pub pooling: Pooling,
    /// Whether one token encoder reads both the source and the introduction.
    pub shared_encoder: bool,
    /// The size that sentence vectors are projected to. Without it they keep the encoder's.
    pub width: Option<usize>,
    /// Whether each sentence's surface features join its vector. It needs a `width`.
    pub surface_features: bool,
    /// The layers of the transformer across sentences.
    pub layers: usize,
    /// Its attention heads.
    pub heads: usize,
    /// Its feed-forward width.
    pub feed_forward: usize,
    /// The dropout throughout the head.
    pub dropout: f32,
    /// How many introductory sentences guide the rest.
    pub k: usize,
    /// The weight of the source's loss. The second task's has the remainder.
    pub alpha: f32,
}

impl Default for TstrConfig {
    fn default() -> Self {
        Self {
            architecture: Architecture::Tstr,
            pooling: Pooling::Marker,
            shared_encoder: false,
            width: None,
            surface_features: false,
            layers: 2,
            heads: 8,
            feed_forward: 2048,
            dropout: 0.1,
            k: 8,
            alpha: 0.5,
        }
    }
}

impl TstrConfig {
    /// Fails, naming the setting, if no head can be built this way.
    pub fn validate(&self, has_encoder: bool) -> Result<()> {
        let is_size = |size: usize| (1..=16_384).contains(&size);
        let problem = match self {
            Self { surface_features: false, .. } if !has_encoder => {
                "a model without an encoder needs tstr.surface_features = true"
            }
            Self { surface_features: true, width: None, .. } => {
                "tstr.surface_features needs a tstr.width"
            }
            _ if ![self.width.unwrap_or(1), self.heads, self.feed_forward]
                .into_iter()
                .all(is_size) =>
            {
                "tstr.width, tstr.heads and tstr.feed_forward must be from 1 to 16384"
            }
            _ if self.layers > 64 || !(1..=128).contains(&self.k) => {
                "tstr.layers must be at most 64, and tstr.k from 1 to 128"
            }
            _ if !(0.0..1.0).contains(&self.dropout) => {
                "tstr.dropout must be at least 0 and below 1"
            }
            _ if !(0.0..=1.0).contains(&self.alpha) => "tstr.alpha must be from 0 to 1",
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}

/// The sizes of what a head is fed.
#[derive(Clone, Copy, Debug)]
pub struct TstrInputs {
    /// The width of the token encoder, if there is one.
    pub encoder: Option<usize>,
    /// The number of surface features.
    pub features: usize,
}
