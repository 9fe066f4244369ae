use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Embedder, Result};
use mrcsum_nn::{Params, Precision};

use crate::encoders::shared;
use crate::{Lazy, MeanEmbedder, Transformer, Tuning};

/// Embeds with an encoder as it was before a model tuned it, since tuning for summaries moves its
/// cosines. Only KeyBERT needs that, so it is loaded on first use.
pub(crate) struct Pretrained {
    folder: PathBuf,
    params: Params,
    embedder: Lazy<MeanEmbedder>,
}

impl Pretrained {
    /// The encoder in `folder`, computing as `params` do but with none of their weights.
    pub(crate) fn new(folder: &Path, params: &Params) -> Self {
        // Callers keep and compare embeddings, so only a precision that they name may round them.
        let backend = match params.backend() {
            backend if backend.precision() == Precision::Auto => backend.for_head(true),
            backend => backend.clone(),
        };
        let params = Params::new().with_backend(&backend).with_int8(params.is_int8());
        Self { folder: folder.into(), params, embedder: Lazy::default() }
    }
}

impl Embedder for Pretrained {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let load = || {
            let encoder = Transformer::load(&self.folder, Tuning::Frozen, &self.params)?;
            shared(Arc::new(encoder), &self.params).map(MeanEmbedder::new)
        };
        self.embedder.get(load)?.embed(texts)
    }
}
