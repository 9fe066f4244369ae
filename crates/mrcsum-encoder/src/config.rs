use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::Init;
use serde::Deserialize;

pub(crate) const FILE: &str = "config.json";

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
        }
    }
}

impl Config {
    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE);
        let text = std::fs::read_to_string(&path).map_err(|error| Error::io(&path, error))?;
        Self::parse(&text).map_err(|cause| Error::new(ErrorKind::Model, cause).at(path.display()))
    }

    fn parse(text: &str) -> Result<Self, String> {
        let config: Self = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|error| error.to_string())?;
        let unsupported =
            |what: &str, name: &str| Err(format!("the {what} `{name}` is not supported"));
        if config.model_type != "bert" {
            return Err(format!(
                "the architecture `{}` is not supported: use bert",
                config.model_type
            ));
        }
        if config.hidden_act != "gelu" {
            return unsupported("activation", &config.hidden_act);
        }
        if config.position_embedding_type != "absolute" {
            return unsupported("position embedding", &config.position_embedding_type);
        }
        if config.is_decoder {
            return unsupported("setting", "is_decoder");
        }
        let (width, heads) = (config.hidden_size, config.num_attention_heads);
        if width == 0 || config.intermediate_size == 0 || !width.is_multiple_of(heads) {
            return Err(format!("a hidden_size of {width} cannot be split among {heads} heads"));
        }
        Ok(config)
    }
}
