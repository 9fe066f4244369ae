use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Error, ErrorKind, Progress, QueryGenerator, Remedy, Result};
use mrcsum_encoder::{Encoders, Setup, Source};
use mrcsum_nn::{Backend, Encoder, Params, Precision};

use super::Trained;
use crate::QueryKind;
use crate::folder::{Design, EncoderConfig, Folder, ModelFiles};
use crate::heads::Heads;

/// How a trained model is put together from its files: the options of a [`Loader`](crate::Loader).
#[derive(Clone, Default)]
pub(crate) struct Assembly {
    pub(crate) encoder_folder: Option<PathBuf>,
    pub(crate) encoder: Option<Arc<dyn Encoder>>,
    pub(crate) heads: Heads,
    pub(crate) queries: Option<Arc<dyn QueryGenerator>>,
    pub(crate) query: Option<QueryKind>,
    pub(crate) int8: bool,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) backend: Option<Backend>,
    pub(crate) reads_all: bool,
    /// Whether `auto` chose the model. All that it chooses among then have one rule of length.
    pub(crate) is_automatic: bool,
}

impl Assembly {
    /// The one that was given, or else the CPU at its fastest.
    pub(crate) fn backend(&self) -> Result<Backend> {
        let precision = if self.int8 { Precision::F32 } else { Precision::Auto };
        self.backend.clone().map_or_else(|| Backend::default().with_precision(precision), Ok)
    }

    pub(crate) fn trained(&self, name: &str, progress: &dyn Progress) -> Result<Trained> {
        let mut files = ModelFiles::read(&Folder::find(name)?, &self.heads)?;
        let Design { config, needs, .. } = &mut files.design;
        config.selection.proportional |= self.is_automatic && !needs.question;
        if let Some(kind) = self.query.filter(|_| needs.query) {
            config.query.ask_for(kind);
            config.validate().map_err(|error| error.at(name))?;
        }
        let encoders = match (self.encoders(&files, progress)?, &self.cache) {
            (Some(encoders), Some(folder)) => Some(encoders.with_cache(folder)?),
            (encoders, _) => encoders,
        };
        Trained::new(files, encoders, self)
    }

    pub(crate) fn source(&self, config: &EncoderConfig) -> Result<Source> {
        let Some(folder) = &self.encoder_folder else { return config.source() };
        let own = config.subfolder(folder).filter(|own| own.is_dir());
        Ok(Source::folder(own.as_deref().unwrap_or(folder)))
    }

    fn encoders(&self, files: &ModelFiles, progress: &dyn Progress) -> Result<Option<Encoders>> {
        let Some(config) = &files.design.config.encoder else { return Ok(None) };
        if let Some(encoder) = &self.encoder {
            if !config.is_plain() {
                let cause = "it tuned or lengthened its encoder, so it cannot use one of your own: give the encoder's folder";
                return Err(Error::new(ErrorKind::Setting, cause).at(&files.design.config.name));
            }
            return Ok(Some(Encoders::new(encoder.clone())));
        }
        let folder = self.source(config)?.locate(progress).map_err(|error| match error.kind() {
            ErrorKind::Download => error.with_remedy(Remedy::EncoderFolder),
            _ => error,
        })?;
        let params = Params::new()
            .with_file(files.weights.clone())
            .with_int8(self.int8)
            .with_backend(&self.backend()?);
        let encoders = load_encoders(&folder, &files.design, &params)?;
        config
            .check_fingerprint(encoders.fingerprint())
            .map_err(|error| error.at(folder.display()))?;
        Ok(Some(encoders))
    }

    /// Copies an encoder into `target`, or into a folder within it if that holds another.
    pub(crate) fn copy(
        &self,
        config: &EncoderConfig,
        target: &Path,
        progress: &dyn Progress,
    ) -> Result<PathBuf> {
        let source = self.source(config)?;
        match (source.copy_to(target, progress), config.subfolder(target)) {
            (Err(error), Some(own)) if error.kind() == ErrorKind::Setting => {
                source.copy_to(&own, progress).map(|()| own)
            }
            (copied, _) => copied.map(|()| target.into()),
        }
    }
}

/// Loads the encoders of a `design` from their base `folder`.
pub(crate) fn load_encoders(folder: &Path, design: &Design, params: &Params) -> Result<Encoders> {
    let setup = design.config.encoder.as_ref().map_or_else(Setup::default, EncoderConfig::setup);
    let first =
        params.clone().with_trainable(params.is_trainable() && design.needs.reranks.is_none());
    let second = design.needs.second_encoder.map(|scope| params.scope(scope));
    Encoders::load(folder, setup, &first, second.as_ref())
}
