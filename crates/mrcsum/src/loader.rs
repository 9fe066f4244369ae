use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_baselines::{Lead, LexRank, Lsa, TextRank};
use mrcsum_core::{Error, ErrorKind, Progress, QueryGenerator, Result, Silent, Summarizer};
use mrcsum_encoder::Source;
use mrcsum_nn::{Encoder, Params};
use mrcsum_query::Vocabulary;

use crate::Model;
use crate::folder::{EncoderConfig, Folder, ModelFiles};
use crate::pipeline::{Auto, Encoders, Trained};

/// Loads a [`Model`] with options.
///
/// ```no_run
/// let model = mrcsum::Loader::new().encoder_folder("vendor/minilm").load("news")?;
/// # Ok::<(), mrcsum::Error>(())
/// ```
#[derive(Clone)]
pub struct Loader<'a> {
    encoder_folder: Option<PathBuf>,
    encoder: Option<Arc<dyn Encoder>>,
    queries: Option<Arc<dyn QueryGenerator>>,
    int8: bool,
    progress: &'a dyn Progress,
}

impl Default for Loader<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Loader<'a> {
    /// A loader that takes encoders from the Hugging Face hub's cache, downloading them silently.
    pub fn new() -> Self {
        Self { encoder_folder: None, encoder: None, queries: None, int8: false, progress: &Silent }
    }

    /// Reads the model's base encoder from `folder`, such as one that [`Loader::fetch`] wrote.
    #[must_use]
    pub fn encoder_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { encoder_folder: Some(folder.into()), ..self }
    }

    /// Uses your own encoder, which must be the one that the model was trained over.
    #[must_use]
    pub fn encoder(self, encoder: Arc<dyn Encoder>) -> Self {
        Self { encoder: Some(encoder), ..self }
    }

    /// Takes each document's query from `queries`, in place of its title or its keywords.
    #[must_use]
    pub fn queries(self, queries: Arc<dyn QueryGenerator>) -> Self {
        Self { queries: Some(queries), ..self }
    }

    /// Sets whether the encoder's linear layers compute in 8-bit integers, which is faster and
    /// changes the scores a little.
    #[must_use]
    pub fn int8(self, int8: bool) -> Self {
        Self { int8, ..self }
    }

    /// Reports downloads to `progress`.
    #[must_use]
    pub fn progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// Loads a model. [`Model::load`] lists the names.
    pub fn load(&self, name: &str) -> Result<Model> {
        if let Some(baseline) = baseline(name) {
            return Ok(Model(baseline));
        }
        let article = self.trained(name)?;
        if name != "auto" || cfg!(not(feature = "paper")) {
            return Ok(Model(Arc::new(article)));
        }
        Ok(Model(Arc::new(Auto { article, paper: self.trained("paper")? })))
    }

    /// Downloads what the model needs into the cache, and copies it into `target` if one is given.
    ///
    /// Returns the folder that holds the encoder, or `None` for a model that needs none.
    pub fn fetch(&self, name: &str, target: Option<&Path>) -> Result<Option<PathBuf>> {
        if baseline(name).is_some() {
            return Ok(None);
        }
        let Some(config) = Folder::find(name)?.config()?.encoder else { return Ok(None) };
        let source = self.source(&config)?;
        match target {
            Some(target) => source.copy_to(target, self.progress).map(|()| Some(target.into())),
            None => source.locate(self.progress).map(Some),
        }
    }

    /// The corpus statistics of a trained model, which give [`TextRank`](mrcsum_query::TextRank)
    /// keywords their IDF. Its encoder is not loaded.
    pub fn vocabulary(&self, name: &str) -> Result<Arc<Vocabulary>> {
        Folder::find(name)?.vocabulary().map(Arc::new)
    }

    fn source(&self, config: &EncoderConfig) -> Result<Source> {
        self.encoder_folder
            .as_ref()
            .map_or_else(|| config.source(), |folder| Ok(Source::folder(folder)))
    }

    fn trained(&self, name: &str) -> Result<Trained> {
        let files = ModelFiles::read(&Folder::find(name)?)?;
        let encoders = self.encoders(&files)?;
        Trained::new(files, encoders, self.queries.clone())
    }

    fn encoders(&self, files: &ModelFiles) -> Result<Option<Encoders>> {
        let Some(config) = &files.config.encoder else { return Ok(None) };
        if let Some(encoder) = &self.encoder {
            return Ok(Some(Encoders::given(encoder.clone())));
        }
        let folder = self.source(config)?.locate(self.progress).map_err(|error| match error.kind() {
            ErrorKind::Download => {
                let ways = "`--model lite` needs no download, and `--encoder DIR` reads the encoder from a folder";
                Error::new(ErrorKind::Download, format!("{error}\n{ways}"))
            }
            _ => error,
        })?;
        let params = Params::new().with_file(files.weights.clone()).int8(self.int8);
        let encoders = Encoders::load(&folder, &files.config, &params)?;
        config
            .check_fingerprint(&encoders.fingerprint)
            .map_err(|error| error.at(folder.display()))?;
        Ok(Some(encoders))
    }
}

fn baseline(name: &str) -> Option<Arc<dyn Summarizer>> {
    let all: [Arc<dyn Summarizer>; 4] =
        [Arc::new(Lead), Arc::new(LexRank), Arc::new(Lsa), Arc::new(TextRank)];
    all.into_iter().find(|baseline| baseline.name() == name)
}
