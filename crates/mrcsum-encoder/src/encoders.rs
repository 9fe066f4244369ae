use std::path::Path;
use std::sync::Arc;

use mrcsum_core::{Embedder, Result};
use mrcsum_nn::{Encoder, Params, Precision};

use crate::batched::Batched;
use crate::cached::Cached;
use crate::pretrained::Pretrained;
use crate::{Longformer, MeanEmbedder, Setup, Transformer, Tuning, families};

/// The token encoders of a model: one, or two copies that are tuned apart. Clones share them.
#[derive(Clone)]
pub struct Encoders {
    first: Arc<dyn Encoder>,
    second: Option<Arc<dyn Encoder>>,
    embedder: Arc<dyn Embedder>,
    fingerprint: Vec<f32>,
    longformer: Option<Longformer>,
}

mrcsum_core::opaque_debug!(Encoders);

impl Encoders {
    /// An `encoder` of your own, which stays as it is.
    pub fn new(encoder: Arc<dyn Encoder>) -> Self {
        Self {
            embedder: Arc::new(MeanEmbedder::new(encoder.clone())),
            first: encoder,
            second: None,
            fingerprint: Vec::new(),
            longformer: None,
        }
    }

    /// Loads a folder in Hugging Face's layout, as the family that its `model_type` names.
    ///
    /// BERT, its heirs and BART load as in [`Transformer::load`]. If `setup` tunes them, a `second` set of
    /// weights makes a second copy. DistilBERT and ModernBERT need their Cargo features, and are
    /// always frozen, in f32 and on the CPU.
    pub fn load(
        folder: impl AsRef<Path>,
        setup: impl Into<Setup>,
        params: &Params,
        second: Option<&Params>,
    ) -> Result<Self> {
        let (folder, setup) = (folder.as_ref(), setup.into());
        if let Some((encoder, fingerprint)) = families::load(folder, setup)? {
            return Ok(Self { fingerprint, ..Self::new(encoder) });
        }
        let first = Transformer::load(folder, setup, params)?;
        let mut encoders = Self {
            fingerprint: first.fingerprint().to_vec(),
            longformer: setup.longformer,
            ..Self::new(shared(Arc::new(first), params)?)
        };
        if setup.tuning != Tuning::Frozen {
            let copy = |params| shared(Arc::new(Transformer::load(folder, setup, params)?), params);
            encoders.second = second.map(copy).transpose()?;
        }
        if setup.tuning != Tuning::Frozen || params.backend().precision() == Precision::Auto {
            encoders.embedder = Arc::new(Pretrained::new(folder, params));
        }
        Ok(encoders)
    }

    /// Keeps the states in `folder`, rounded to f16, so that no window is encoded twice. The weights
    /// must not change meanwhile, and no dropout is applied.
    pub fn with_cache(self, folder: impl AsRef<Path>) -> Result<Self> {
        let cached = |encoder| -> Result<Arc<dyn Encoder>> {
            Ok(Arc::new(Cached::new(encoder, folder.as_ref(), self.longformer)?))
        };
        let second = self.second.map(cached).transpose()?;
        Ok(Self { first: cached(self.first)?, second, ..self })
    }

    /// The encoder, or the first of two.
    pub fn first(&self) -> &dyn Encoder {
        &*self.first
    }

    /// The second copy, and without one the first.
    pub fn second(&self) -> &dyn Encoder {
        &**self.second.as_ref().unwrap_or(&self.first)
    }

    /// The encoder as it was before any tuning, so that training does not change keywords.
    pub fn embedder(&self) -> Arc<dyn Embedder> {
        self.embedder.clone()
    }

    /// A few weights that tell one pretrained model from another. Empty for one of your own.
    pub fn fingerprint(&self) -> &[f32] {
        &self.fingerprint
    }
}

/// `encoder` for many threads at once: on a GPU, their calls are joined.
pub(crate) fn shared(encoder: Arc<dyn Encoder>, params: &Params) -> Result<Arc<dyn Encoder>> {
    Ok(match params.backend().batch_tokens() {
        Some(tokens) => Arc::new(Batched::new(encoder, tokens)?),
        None => encoder,
    })
}
