use std::path::Path;

use candle_transformers::models::distilbert::DistilBertModel;
use mrcsum_core::Result;
use mrcsum_nn::candle::{self, DType, Device, Tensor};
use mrcsum_nn::{Encoder, Markers, Pass, Sequence};

use super::frozen::{Frozen, var_builder};
use crate::{checkpoint, config, damaged, read_json};

/// What candle-transformers' config keeps private.
#[derive(serde::Deserialize)]
struct Sizes {
    dim: usize,
    n_heads: usize,
    n_layers: usize,
    max_position_embeddings: usize,
}

pub(super) fn load(folder: &Path) -> Result<Frozen> {
    let path = folder.join(config::FILE);
    let sizes: Sizes = read_json(&path).map_err(|error| error.at("not DistilBERT's config"))?;
    if sizes.dim == 0 || !sizes.dim.is_multiple_of(sizes.n_heads) {
        return Err(damaged(&path, "`dim` cannot be split among `n_heads`"));
    }
    let weights = checkpoint::open(folder)?;
    let last = weights.tensor(&format!(
        "transformer.layer.{}.ffn.lin2.weight",
        sizes.n_layers.saturating_sub(1)
    ))?;
    let model = DistilBertModel::load(var_builder(&weights, "")?, &read_json(&path)?)
        .map_err(|cause| damaged(folder, cause))?;
    // In this model a 1 hides a token.
    let forward =
        move |tokens: &Tensor| model.forward(tokens, &Tensor::zeros(1, DType::U8, &Device::Cpu)?);
    Frozen::new(folder, Box::new(forward), &last, sizes.max_position_embeddings)
}

/// candle-transformers' DistilBERT as a frozen [`Encoder`].
///
/// It has no dropout, takes no input vectors, and runs on candle's stock operations. Its GELU is
/// the tanh approximation, so its states differ slightly from those of transformers.
pub struct DistilBert(Frozen);

mrcsum_core::opaque_debug!(DistilBert);

impl DistilBert {
    /// Loads a folder in Hugging Face's layout.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        load(folder.as_ref()).map(Self)
    }
}

impl Encoder for DistilBert {
    fn width(&self) -> usize {
        self.0.width()
    }

    fn max_tokens(&self) -> usize {
        self.0.max_tokens()
    }

    fn markers(&self) -> Markers {
        self.0.markers()
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        self.0.tokenize(text)
    }

    fn encode(&self, batch: &[Sequence], pass: Pass) -> candle::Result<Tensor> {
        self.0.encode(batch, pass)
    }
}
