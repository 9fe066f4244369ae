//! BART's encoder (Lewis et al., 2020) in BERT's terms. It differs only in its names, and in having
//! no segments. The decoder's weights are never read.

use mrcsum_core::Result;
use mrcsum_nn::WeightFile;
use serde_json::{Value, json};

/// The rows of the position table that no token uses, and that its config does not count.
pub(crate) const FIRST_POSITION: usize = 2;

/// The three names that a checkpoint may keep the tied word vectors under.
const WORDS: [&str; 3] =
    ["encoder.embed_tokens.weight", "shared.weight", "decoder.embed_tokens.weight"];

/// BART's names, and BERT's for the same.
const NAMES: [(&str, &str); 11] = [
    ("encoder.embed_positions.", "embeddings.position_embeddings."),
    ("encoder.layernorm_embedding.", "embeddings.LayerNorm."),
    ("encoder.layers.", "encoder.layer."),
    (".self_attn.q_proj.", ".attention.self.query."),
    (".self_attn.k_proj.", ".attention.self.key."),
    (".self_attn.v_proj.", ".attention.self.value."),
    (".self_attn.out_proj.", ".attention.output.dense."),
    (".self_attn_layer_norm.", ".attention.output.LayerNorm."),
    (".fc1.", ".intermediate.dense."),
    (".fc2.", ".output.dense."),
    (".final_layer_norm.", ".output.LayerNorm."),
];

/// The fields of a BERT's config for those of a BART's, with transformers' defaults.
pub(crate) fn config(fields: &Value) -> Result<Value, String> {
    if fields["scale_embedding"] == true {
        return Err("scale_embedding is not supported".into());
    }
    let field = |name: &str, default: Value| fields.get(name).cloned().unwrap_or(default);
    let positions = field("max_position_embeddings", json!(1024));
    let rows = positions.as_u64().and_then(|count| count.checked_add(FIRST_POSITION as u64));
    Ok(json!({
        "model_type": "bart",
        "vocab_size": field("vocab_size", json!(50265)),
        "hidden_size": field("d_model", json!(1024)),
        "num_hidden_layers": field("encoder_layers", json!(12)),
        "num_attention_heads": field("encoder_attention_heads", json!(16)),
        "intermediate_size": field("encoder_ffn_dim", json!(4096)),
        "max_position_embeddings": rows.map_or(positions, Value::from),
        "type_vocab_size": 0,
        "layer_norm_eps": 1e-5,
        "hidden_dropout_prob": field("dropout", json!(0.1)),
        "attention_probs_dropout_prob": field("attention_dropout", json!(0.0)),
        "hidden_act": field("activation_function", json!("gelu")),
    }))
}

/// The encoder's `weights` under BERT's names.
pub(crate) fn renamed(weights: WeightFile) -> Result<WeightFile> {
    let words = WORDS.into_iter().find(|&name| weights.names().any(|other| other == name));
    let weights =
        weights.with_copy(words.unwrap_or(WORDS[0]), "embeddings.word_embeddings.weight")?;
    Ok(weights.renamed(|name| {
        NAMES.iter().fold(name.into(), |name: String, (own, berts)| name.replace(own, berts))
    }))
}
