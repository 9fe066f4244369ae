use std::path::Path;
use std::sync::Arc;

use mrcsum_core::{Embedder, Result};
use mrcsum_encoder::{Batched, Longformer, MeanEmbedder, Setup, Transformer, Tuning};
use mrcsum_nn::{Encoder, Params};

use super::cached::Cached;
use super::pretrained::Pretrained;
use crate::folder::ModelConfig;

/// The token encoders of a model.
#[derive(Clone)]
pub(crate) struct Encoders {
    pub(crate) source: Arc<dyn Encoder>,
    /// What reads TSTR's introduction or MatchSum's candidates, if that is not `source`.
    pub(crate) second: Option<Arc<dyn Encoder>>,
    /// What KeyBERT embeds with. Training must not move it, or the queries would change.
    embedder: Arc<dyn Embedder>,
    /// Which pretrained model they are. Empty for a user's own.
    pub(crate) fingerprint: Vec<f32>,
    longformer: Option<Longformer>,
}

impl Encoders {
    pub(crate) fn given(encoder: Arc<dyn Encoder>) -> Self {
        Self {
            embedder: Arc::new(MeanEmbedder::new(encoder.clone())),
            source: encoder,
            second: None,
            fingerprint: Vec::new(),
            longformer: None,
        }
    }

    pub(crate) fn embedder(&self) -> Arc<dyn Embedder> {
        self.embedder.clone()
    }

    /// The same encoders, keeping their states in `folder`. Their weights must not change.
    pub(crate) fn cached(self, folder: &Path) -> Result<Self> {
        let cached = |encoder| -> Result<Arc<dyn Encoder>> {
            Ok(Arc::new(Cached::new(encoder, folder, self.longformer)?))
        };
        let second = self.second.map(cached).transpose()?;
        Ok(Self { source: cached(self.source)?, second, ..self })
    }

    /// Loads the encoders of `config` from their base `folder`.
    pub(crate) fn load(folder: &Path, config: &ModelConfig, params: &Params) -> Result<Self> {
        let setup = config.encoder.as_ref().map_or_else(Setup::default, |encoder| encoder.setup());
        // MatchSum's extractor is already trained.
        let trains = params.is_trainable() && config.matchsum.is_none();
        let source = Transformer::load(folder, setup, &params.clone().with_trainable(trains))?;
        // Two frozen copies would be the same encoder twice.
        let scope = config.second_encoder().filter(|_| setup.tuning != Tuning::Frozen);
        let second = |scope| {
            shared(Arc::new(Transformer::load(folder, setup, &params.scope(scope))?), params)
        };
        let fingerprint = source.fingerprint().to_vec();
        let source = shared(Arc::new(source), params)?;
        let embedder: Arc<dyn Embedder> = match setup.tuning {
            Tuning::Frozen => Arc::new(MeanEmbedder::new(source.clone())),
            _ => Arc::new(Pretrained::new(folder, params)),
        };
        let second = scope.map(second).transpose()?;
        Ok(Self { source, second, embedder, fingerprint, longformer: setup.longformer })
    }
}

/// `encoder` for many threads at once: on a GPU, their calls are joined.
pub(super) fn shared(encoder: Arc<dyn Encoder>, params: &Params) -> Result<Arc<dyn Encoder>> {
    Ok(match params.backend().batch_tokens() {
        Some(tokens) => Arc::new(Batched::new(encoder, tokens)?),
        None => encoder,
    })
}
