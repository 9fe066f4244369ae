use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Error, ErrorKind, Progress, Result};
use mrcsum_encoder::{Setup, Source, Transformer, Tuning};
use mrcsum_nn::{Encoder, Params};

use crate::folder::EncoderConfig;

/// The encoder of a run.
pub(super) struct Backbone {
    pub(super) encoder: Arc<dyn Encoder>,
    /// Where its base weights are and which of them train. `None` if none does.
    tuned: Option<(PathBuf, Setup)>,
}

impl Backbone {
    /// The user's own encoder, which cannot be trained.
    pub(super) fn given(encoder: Arc<dyn Encoder>, config: &EncoderConfig) -> Result<Self> {
        if config.setup() != Setup::default() {
            return Err(Error::new(
                ErrorKind::Setting,
                "an encoder of your own cannot be tuned or lengthened",
            ));
        }
        Ok(Self { encoder, tuned: None })
    }

    /// Loads the encoder of `config`, from `folder` if one is given, and records in `config` exactly
    /// which encoder that was.
    pub(super) fn load(
        config: &mut EncoderConfig,
        folder: Option<&Path>,
        params: &Params,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let source = folder.map_or_else(|| config.source(), |folder| Ok(Source::folder(folder)))?;
        let located = source.locate(progress)?;
        if config.id.is_none() {
            config.folder =
                Some(located.canonicalize().map_err(|error| Error::io(&located, error))?);
        } else if let (None, Some(commit)) = (folder, located.file_name()) {
            config.revision = commit.to_string_lossy().into();
        }
        let encoder = Transformer::load(&located, config.setup(), params)?;
        config.fingerprint = encoder.fingerprint().to_vec();
        let tuned = (config.tuning != Tuning::Frozen).then_some((located, config.setup()));
        Ok(Self { encoder: Arc::new(encoder), tuned })
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.tuned.is_none()
    }

    /// The encoder as a model with the weights of `params` would load it.
    pub(super) fn with_weights(&self, params: &Params) -> Result<Arc<dyn Encoder>> {
        match &self.tuned {
            Some((folder, setup)) => Ok(Arc::new(Transformer::load(folder, *setup, params)?)),
            None => Ok(self.encoder.clone()),
        }
    }
}
