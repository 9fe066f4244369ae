use std::path::Path;

use mrcsum_core::Result;
use mrcsum_nn::Init;
use serde::Deserialize;

use crate::{bart, damaged, read_json};

pub(crate) const FILE: &str = "config.json";

const ARCHITECTURES: [&str; 5] = ["bert", "roberta", "xlm-roberta", "longformer", "bart"];

/// How transformers draws a fresh weight.
pub(crate) const FRESH: Init = Init::Normal(0.02);

/// The fields of a Hugging Face `config.json` that shape the computation, with its defaults.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub(crate) struct Config {
    model_type: String,
    pub(crate) vocab_size: usize,
    pub(crate) hidden_size: usize,
    pub(crate) num_hidden_layers: usize,
    pub(crate) num_attention_heads: usize,
    pub(crate) intermediate_size: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) type_vocab_size: usize,
    pub(crate) layer_norm_eps: f32,
    pub(crate) hidden_dropout_prob: f32,
    pub(crate) attention_probs_dropout_prob: f32,
    hidden_act: String,
    position_embedding_type: String,
    is_decoder: bool,
    pad_token_id: Option<usize>,
    /// Only a Longformer has one.
    pub(crate) attention_window: Option<Windows>,
}

/// The width of Longformer's sliding window.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub(crate) enum Windows {
    All(usize),
    ByLayer(Vec<usize>),
}

impl Default for Config {
    fn default() -> Self {
        Self {
            model_type: "bert".into(),
            vocab_size: 30522,
            hidden_size: 768,
            num_hidden_layers: 12,
            num_attention_heads: 12,
            intermediate_size: 3072,
            max_position_embeddings: 512,
            type_vocab_size: 2,
            layer_norm_eps: 1e-12,
            hidden_dropout_prob: 0.1,
            attention_probs_dropout_prob: 0.1,
            hidden_act: "gelu".into(),
            position_embedding_type: "absolute".into(),
            is_decoder: false,
            pad_token_id: None,
            attention_window: None,
        }
    }
}

impl Config {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        Self::parse(read_json(&path)?).map_err(|cause| damaged(&path, cause))
    }

    pub(crate) fn is_bart(&self) -> bool {
        self.model_type == "bart"
    }

    pub(crate) fn first_position(&self) -> usize {
        match self.model_type.as_str() {
            "bert" => 0,
            "bart" => bart::FIRST_POSITION,
            // RoBERTa and its heirs count from just past the padding token's id.
            _ => self.pad_token_id.unwrap_or(1).saturating_add(1),
        }
    }

    pub(crate) fn max_tokens(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }

    /// How far a token of a layer sees to each side, if not to the ends.
    pub(crate) fn reach(&self, layer: usize) -> Option<usize> {
        match self.attention_window.as_ref()? {
            Windows::All(window) => Some(window / 2),
            Windows::ByLayer(windows) => Some(windows.get(layer)? / 2),
        }
    }

    fn parse(fields: serde_json::Value) -> Result<Self, String> {
        // First, since another architecture's fields may not even have the types of these.
        if let Some(name) =
            fields["model_type"].as_str().filter(|name| !ARCHITECTURES.contains(name))
        {
            return Err(format!(
                "the architecture `{name}` is not supported: use one of {}, or a frozen distilbert or modernbert",
                ARCHITECTURES.join(", ")
            ));
        }
        let fields = if fields["model_type"] == "bart" { bart::config(&fields)? } else { fields };
        let mut config: Self = serde_json::from_value(fields).map_err(|error| error.to_string())?;
        let window = config.attention_window.take().unwrap_or(Windows::All(512));
        config.attention_window = (config.model_type == "longformer").then_some(window);
        config.check().map(|()| config)
    }

    fn check(&self) -> Result<(), String> {
        let (width, heads) = (self.hidden_size, self.num_attention_heads);
        let lacks_window = |layer| self.reach(layer).is_none_or(|reach| reach == 0);
        Err(if self.hidden_act != "gelu" {
            format!("the activation `{}` is not supported", self.hidden_act)
        } else if self.position_embedding_type != "absolute" {
            format!("the position embedding `{}` is not supported", self.position_embedding_type)
        } else if self.is_decoder {
            "a decoder is not supported".into()
        } else if [width, self.intermediate_size, self.max_tokens()].contains(&0) {
            "hidden_size, intermediate_size and max_position_embeddings leave no room".into()
        } else if !width.is_multiple_of(heads) {
            format!("a hidden_size of {width} cannot be split among {heads} heads")
        } else if self.attention_window.is_some()
            && (0..self.num_hidden_layers.min(1024)).any(lacks_window)
        {
            "attention_window needs a width of at least 2 for each layer".into()
        } else {
            return Ok(());
        })
    }
}
