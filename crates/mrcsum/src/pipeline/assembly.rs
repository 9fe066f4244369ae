use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Error, ErrorKind, Progress, QueryGenerator, Result};
use mrcsum_encoder::{Setup, Source};
use mrcsum_nn::{Backend, Encoder, Params};

use super::{Encoders, Trained};
use crate::QueryKind;
use crate::folder::{EncoderConfig, Folder, ModelFiles};

/// How a trained model is put together from its files: the options of a [`Loader`](crate::Loader).
#[derive(Clone, Default)]
pub(crate) struct Assembly {
    pub(crate) encoder_folder: Option<PathBuf>,
    pub(crate) encoder: Option<Arc<dyn Encoder>>,
    pub(crate) queries: Option<Arc<dyn QueryGenerator>>,
    pub(crate) query: Option<QueryKind>,
    pub(crate) int8: bool,
    pub(crate) cache: Option<PathBuf>,
    pub(crate) backend: Backend,
}

impl Assembly {
    pub(crate) fn trained(&self, name: &str, progress: &dyn Progress) -> Result<Trained> {
        let mut files = ModelFiles::read(&Folder::find(name)?)?;
        if let Some(kind) = self.query.filter(|_| files.config.tstr.is_none()) {
            files.config.query.ask_for(kind);
            files.config.validate().map_err(|error| error.at(name))?;
        }
        let cached = |encoders| {
            self.cache.iter().try_fold(encoders, |all: Encoders, folder| all.cached(folder))
        };
        let encoders = self.encoders(&files, progress)?.map(cached).transpose()?;
        Trained::new(files, encoders, self.queries.clone(), &self.backend)
    }

    pub(crate) fn source(&self, config: &EncoderConfig) -> Result<Source> {
        let Some(folder) = &self.encoder_folder else { return config.source() };
        let own = config.subfolder(folder).filter(|own| own.is_dir());
        Ok(Source::folder(own.as_deref().unwrap_or(folder)))
    }

    fn encoders(&self, files: &ModelFiles, progress: &dyn Progress) -> Result<Option<Encoders>> {
        let Some(config) = &files.config.encoder else { return Ok(None) };
        if let Some(encoder) = &self.encoder {
            if config.setup() != Setup::default() {
                let cause = "it tuned or lengthened its encoder, so it cannot use one of your own: give the encoder's folder";
                return Err(Error::new(ErrorKind::Setting, cause).at(&files.config.name));
            }
            return Ok(Some(Encoders::given(encoder.clone())));
        }
        let folder = self.source(config)?.locate(progress).map_err(|error| match error.kind() {
            ErrorKind::Download => {
                let ways = "`--model lite` needs no download, and `--encoder DIR` reads the encoder from a folder";
                Error::new(ErrorKind::Download, format!("{error}\n{ways}"))
            }
            _ => error,
        })?;
        let params = Params::new()
            .with_file(files.weights.clone())
            .with_int8(self.int8)
            .with_backend(&self.backend);
        let encoders = Encoders::load(&folder, &files.config, &params)?;
        config
            .check_fingerprint(&encoders.fingerprint)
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
