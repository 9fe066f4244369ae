use mrcsum_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

/// Which of an encoder's weights training may change.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Tuning {
    /// None.
    #[default]
    Frozen,
    /// Those of this many layers from the top.
    Top(usize),
    /// None, but each layer's queries and values get a trainable low-rank update (Hu et al., 2021).
    Lora {
        /// The rank of the update.
        rank: usize,
        /// The update is scaled by `alpha / rank`.
        alpha: f32,
        /// Whether every linear layer gets one, not only the queries and values.
        #[serde(default)]
        all_linear: bool,
    },
    /// All, embeddings included.
    Full,
}

impl Tuning {
    /// Whether the weights of the layer at `depth` train, where the top layer has depth 1.
    pub(crate) fn trains_layer(self, depth: usize) -> bool {
        matches!(self, Self::Top(count) if depth <= count) || self == Self::Full
    }

    /// The rank and the alpha of the update to a layer's `part`, if it gets one.
    pub(crate) fn lora_of(self, part: &str) -> Option<(usize, f32)> {
        let Self::Lora { rank, alpha, all_linear } = self else { return None };
        (all_linear || part.ends_with(".query") || part.ends_with(".value"))
            .then_some((rank, alpha))
    }
}

/// A Longformer to build from a BERT or a RoBERTa, as Longformer's authors built theirs: the
/// position vectors are repeated, and the global projections start as copies of the local ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Longformer {
    /// The longest sequence.
    pub tokens: usize,
    /// The width of the sliding window: a token sees half as many to each side.
    pub attention_window: usize,
}

impl Default for Longformer {
    fn default() -> Self {
        Self::new(4096, 512)
    }
}

impl Longformer {
    /// A Longformer of this size. The default is that of `longformer-base-4096`.
    pub fn new(tokens: usize, attention_window: usize) -> Self {
        Self { tokens, attention_window }
    }
}

/// How to load a [`Transformer`](crate::Transformer). A bare [`Tuning`] converts to one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Setup {
    /// Which weights are trainable.
    pub tuning: Tuning,
    /// Makes a Longformer of the checkpoint.
    pub longformer: Option<Longformer>,
    /// Whether training keeps only each layer's input and computes the rest again. It takes a
    /// third more time, and far less memory.
    pub gradient_checkpointing: bool,
    /// The rate of dropout in training, in place of the checkpoint's own.
    pub dropout: Option<f32>,
}

impl From<Tuning> for Setup {
    fn from(tuning: Tuning) -> Self {
        Self { tuning, ..Self::default() }
    }
}

impl Setup {
    /// Fails, naming the setting, if it is out of range for any encoder.
    pub fn validate(&self) -> Result<()> {
        let problem = match (self.tuning, self.longformer) {
            (Tuning::Top(0), _) => "tuning.top must be at least 1",
            (Tuning::Lora { rank, alpha, .. }, _)
                if !((1..=1024).contains(&rank) && alpha > 0.0) =>
            {
                "tuning.lora needs a rank from 1 to 1024 and an alpha above 0"
            }
            (_, Some(size)) if !(1..=1 << 16).contains(&size.tokens) => {
                "longformer.tokens must be from 1 to 65536"
            }
            (_, Some(size)) if size.attention_window == 0 || size.attention_window % 2 == 1 => {
                "longformer.attention_window must be even and above 0"
            }
            _ if self.dropout.is_some_and(|rate| !(0.0..1.0).contains(&rate)) => {
                "the encoder's dropout must be at least 0 and below 1"
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}
