use std::path::Path;

use candle_transformers::models::modernbert::{self, ModernBert};
use mrcsum_core::Result;
use mrcsum_nn::candle::Tensor;
use serde::Deserialize;
use serde_json::Value;

use super::frozen::{Frozen, var_builder};
use crate::{checkpoint, config, damaged, read_json};

/// The rotary tables are computed at load, for every position.
const MOST_TOKENS: usize = 1 << 17;

/// `config.json` as transformers 4 or 5 writes it. candle-transformers reads only the first, and
/// passes over settings that it does not implement.
#[derive(Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: usize,
    intermediate_size: usize,
    max_position_embeddings: usize,
    local_attention: usize,
    norm_eps: f64,
    hidden_activation: String,
    global_attn_every_n_layers: Option<usize>,
    #[serde(default)]
    layer_types: Vec<String>,
    global_rope_theta: Option<f64>,
    local_rope_theta: Option<f64>,
    #[serde(default)]
    rope_parameters: Value,
}

impl Config {
    fn into_candle(self) -> Result<modernbert::Config, &'static str> {
        let period = self.global_attn_every_n_layers.unwrap_or(3);
        let is_regular = |(index, kind): (usize, &String)| {
            index.is_multiple_of(period) == (kind == "full_attention")
        };
        let theta = |layers: &str, older: Option<f64>| {
            let rope = &self.rope_parameters[layers];
            let is_plain = rope["rope_type"].as_str().is_none_or(|kind| kind == "default");
            rope["rope_theta"]
                .as_f64()
                .or(older)
                .filter(|_| is_plain)
                .ok_or("only plain rotary positions, with a theta, are supported")
        };
        if self.hidden_activation != "gelu" {
            return Err("only the activation `gelu` is supported");
        } else if period == 0 || !self.layer_types.iter().enumerate().all(is_regular) {
            return Err("the layers of full attention must be every global_attn_every_n_layers-th");
        } else if self.hidden_size == 0
            || !self.hidden_size.is_multiple_of(self.num_attention_heads)
        {
            return Err("hidden_size cannot be split among num_attention_heads");
        }
        Ok(modernbert::Config {
            global_rope_theta: theta("full_attention", self.global_rope_theta)?,
            local_rope_theta: theta("sliding_attention", self.local_rope_theta)?,
            vocab_size: self.vocab_size,
            hidden_size: self.hidden_size,
            num_hidden_layers: self.num_hidden_layers,
            num_attention_heads: self.num_attention_heads,
            intermediate_size: self.intermediate_size,
            max_position_embeddings: self.max_position_embeddings.min(MOST_TOKENS),
            layer_norm_eps: self.norm_eps,
            pad_token_id: 0,
            global_attn_every_n_layers: period,
            local_attention: self.local_attention,
            classifier_config: None,
        })
    }
}

pub(super) fn load(folder: &Path) -> Result<Frozen> {
    let path = folder.join(config::FILE);
    let config =
        read_json::<Config>(&path)?.into_candle().map_err(|cause| damaged(&path, cause))?;
    let weights = checkpoint::open(folder)?;
    // candle-transformers would silently leave out a bias, or a norm that is missing.
    if let Some(name) =
        weights.names().find(|name| name.starts_with("layers.") && name.ends_with(".bias"))
    {
        return Err(damaged(folder, format!("it has {name}, and biases are not supported")));
    }
    for layer in 1..config.num_hidden_layers {
        weights.tensor(&format!("layers.{layer}.attn_norm.weight"))?;
    }
    let last = weights
        .tensor(&format!("layers.{}.mlp.Wo.weight", config.num_hidden_layers.saturating_sub(1)))?;
    let model = ModernBert::load(var_builder(&weights, "model.")?, &config)
        .map_err(|cause| damaged(folder, cause))?;
    let forward = move |tokens: &Tensor| model.forward(tokens, &tokens.ones_like()?);
    Frozen::new(folder, Box::new(forward), &last, config.max_position_embeddings)
}
