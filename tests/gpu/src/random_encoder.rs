use mrcsum_encoder::{Longformer, Setup, Transformer, Tuning};
use mrcsum_nn::{Init, Params, Precision, Sequence, write_weights};
use serde_json::json;
use tempfile::TempDir;

use crate::Result;

/// The sizes of a BERT.
#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) width: usize,
    pub(crate) heads: usize,
    layers: usize,
    words: usize,
    pub(crate) tokens: usize,
}

pub(crate) const BASE: Shape =
    Shape { width: 768, heads: 12, layers: 12, words: 30_522, tokens: 512 };
pub(crate) const TINY: Shape = Shape { width: 16, heads: 2, layers: 2, words: 50, tokens: 40 };

/// A BERT's folder, with seeded random weights.
pub(crate) struct RandomEncoder(TempDir, Shape);

impl RandomEncoder {
    pub(crate) fn new(shape: Shape) -> Result<Self> {
        let (folder, Shape { width, heads, layers, words, tokens }) = (TempDir::new()?, shape);
        let config = json!({
            "vocab_size": words, "hidden_size": width, "intermediate_size": 4 * width,
            "num_hidden_layers": layers, "num_attention_heads": heads, "max_position_embeddings": tokens,
        });
        let vocabulary = json!({"[UNK]": 0, "[CLS]": 1, "[SEP]": 2});
        let tokenizer =
            json!({"model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"}});
        std::fs::write(folder.path().join("config.json"), config.to_string())?;
        std::fs::write(folder.path().join("tokenizer.json"), tokenizer.to_string())?;

        let params = Params::new().with_seed(Some(1)).with_trainable(true);
        let spread = Init::Normal((width as f32).sqrt().recip());
        let layer = |params: Params, shape: &[usize], init| {
            params.tensor("weight", shape, init)?;
            params.tensor("bias", &shape[..1], Init::Normal(0.1))
        };
        for (name, rows) in [("word", words), ("position", tokens), ("token_type", 2)] {
            params.tensor(
                &format!("embeddings.{name}_embeddings.weight"),
                &[rows, width],
                spread,
            )?;
        }
        layer(params.scope("embeddings.LayerNorm"), &[width], Init::Constant(1.0))?;
        for params in (0..layers).map(|index| params.scope("encoder.layer").scope(index)) {
            for name in ["self.query", "self.key", "self.value", "output.dense"] {
                layer(params.scope("attention").scope(name), &[width, width], spread)?;
            }
            layer(params.scope("intermediate.dense"), &[4 * width, width], spread)?;
            layer(params.scope("output.dense"), &[width, 4 * width], spread)?;
            for name in ["attention.output.LayerNorm", "output.LayerNorm"] {
                layer(params.scope(name), &[width], Init::Constant(1.0))?;
            }
        }
        let weights = write_weights(&params.variables().tensors(), Precision::F32, "")?;
        std::fs::write(folder.path().join("model.safetensors"), weights)?;
        Ok(Self(folder, shape))
    }

    /// The BERT, or a Longformer that reads 8 times as much, with a window of the BERT's length.
    pub(crate) fn load(&self, is_long: bool, params: &Params) -> Result<Transformer> {
        let mut setup = Setup::from(Tuning::Full);
        setup.longformer = is_long.then(|| Longformer::new(8 * self.1.tokens, self.1.tokens));
        Ok(Transformer::load(self.0.path(), setup, params)?)
    }
}

/// Sequences of these lengths, in which every `spacing`-th token is global.
pub(crate) fn batch(lengths: &[usize], spacing: usize) -> Vec<Sequence> {
    let sequence = |&length: &usize| {
        let tokens = (0..length).map(|position| ((7 * position + length) % TINY.words) as u32);
        Sequence::new(tokens.collect()).with_globals((0..length).step_by(spacing))
    };
    lengths.iter().map(sequence).collect()
}
