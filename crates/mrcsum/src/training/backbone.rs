use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Error, ErrorKind, Progress, Result};
use mrcsum_encoder::{Encoders, Source, Tuning};
use mrcsum_nn::{Encoder, Params};

use crate::folder::{Design, EncoderConfig};
use crate::pipeline::load_encoders;

/// The encoders of a run.
pub(super) struct Backbone {
    pub(super) encoders: Encoders,
    /// Where their base weights are. `None` if none of them trains.
    tuned: Option<PathBuf>,
}

impl Backbone {
    /// The user's own encoder, which cannot be trained.
    pub(super) fn given(encoder: Arc<dyn Encoder>, design: &Design) -> Result<Self> {
        if !design.config.encoder.as_ref().is_some_and(EncoderConfig::is_plain) {
            let cause = "an encoder of your own needs an [encoder] table, and cannot be tuned or lengthened";
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        Ok(Self { encoders: Encoders::new(encoder), tuned: None })
    }

    /// Loads the encoder of `design`, if it has one, from `folder` if one is given. It records in
    /// `design` exactly which encoder that was.
    pub(super) fn load(
        design: &mut Design,
        folder: Option<&Path>,
        params: &Params,
        progress: &dyn Progress,
    ) -> Result<Option<Self>> {
        let Some(mut config) = design.config.encoder.clone() else { return Ok(None) };
        let source = folder.map_or_else(|| config.source(), |folder| Ok(Source::folder(folder)))?;
        let located = source.locate(progress)?;
        if config.id.is_none() {
            config.folder =
                Some(located.canonicalize().map_err(|error| Error::io(&located, error))?);
        } else if let (None, Some(commit)) = (folder, located.file_name()) {
            config.revision = commit.to_string_lossy().into();
        }
        let encoders = load_encoders(&located, design, params)?;
        config.fingerprint = encoders.fingerprint().to_vec();
        let tuned = (config.tuning != Tuning::Frozen && params.is_trainable()).then_some(located);
        design.config.encoder = Some(config);
        Ok(Some(Self { encoders, tuned }))
    }

    /// Keeps the states in `folder`, if no encoder trains.
    pub(super) fn cached(self, folder: &Path) -> Result<Self> {
        match self.tuned {
            None => Ok(Self { encoders: self.encoders.with_cache(folder)?, ..self }),
            Some(_) => Ok(self),
        }
    }

    pub(super) fn is_frozen(&self) -> bool {
        self.tuned.is_none()
    }

    /// The encoders as a model with the weights of `params` would load them.
    pub(super) fn with_weights(&self, design: &Design, params: &Params) -> Result<Encoders> {
        self.tuned.as_ref().map_or_else(
            || Ok(self.encoders.clone()),
            |folder| load_encoders(folder, design, params),
        )
    }
}
