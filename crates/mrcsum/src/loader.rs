use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Progress, QueryGenerator, Result};
use mrcsum_head::Head;
use mrcsum_nn::{Backend, Encoder};
use mrcsum_query::Vocabulary;
use sha2::{Digest, Sha256};

use crate::folder::Folder;
use crate::model::Kind;
use crate::notices::Notices;
use crate::pipeline::{Assembly, Auto};
use crate::{Model, QueryKind, classic};

/// Loads a [`Model`] with options.
///
/// ```no_run
/// let model = mrcsum::Loader::new().with_encoder_folder("vendor/minilm").load("news")?;
/// # Ok::<(), mrcsum::Error>(())
/// ```
#[derive(Clone)]
pub struct Loader<'a> {
    assembly: Assembly,
    progress: &'a dyn Progress,
}

mrcsum_core::opaque_debug!(Loader<'_>);

impl Default for Loader<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Loader<'a> {
    /// A loader that takes encoders from the Hugging Face hub's cache. Before it downloads one, it
    /// says so on standard error, unless it is given [another place](Loader::with_progress).
    pub fn new() -> Self {
        Self { assembly: Assembly::default(), progress: &Notices }
    }

    /// Reads the model's base encoder from `folder`, such as one that [`Loader::fetch`] wrote.
    #[must_use]
    pub fn with_encoder_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { assembly: Assembly { encoder_folder: Some(folder.into()), ..self.assembly }, ..self }
    }

    /// Uses your own encoder, which must be the one that the model was trained over, frozen.
    #[must_use]
    pub fn with_encoder(self, encoder: Arc<dyn Encoder>) -> Self {
        Self { assembly: Assembly { encoder: Some(encoder), ..self.assembly }, ..self }
    }

    /// Also loads models whose head is `H`, which [`Training::with_head`](crate::Training::with_head) wrote.
    #[must_use]
    pub fn with_head<H: Head>(self) -> Self {
        Self {
            assembly: Assembly { heads: self.assembly.heads.with::<H>(), ..self.assembly },
            ..self
        }
    }

    /// Sets what guides MRCSum, in place of what the model was trained with. For a headline that
    /// teases rather than tells, choose [`QueryKind::TextRank`].
    #[must_use]
    pub fn with_query(self, kind: QueryKind) -> Self {
        Self { assembly: Assembly { query: Some(kind), ..self.assembly }, ..self }
    }

    /// Takes each document's query from `queries`, in place of its title or its keywords.
    #[must_use]
    pub fn with_query_generator(self, queries: Arc<dyn QueryGenerator>) -> Self {
        Self { assembly: Assembly { queries: Some(queries), ..self.assembly }, ..self }
    }

    /// Sets whether the encoder's linear layers compute in plain 8-bit integers, which every CPU
    /// rounds alike. The default precision is both faster and nearer to f32.
    #[must_use]
    pub fn with_int8(self, int8: bool) -> Self {
        Self { assembly: Assembly { int8, ..self.assembly }, ..self }
    }

    /// Sets whether the encoder reads only the promising parts of a very long document, as it does
    /// by default. [`Summary::unread`](crate::Summary::unread) tells when it did.
    #[must_use]
    pub fn with_skimming(self, skims: bool) -> Self {
        Self { assembly: Assembly { reads_all: !skims, ..self.assembly }, ..self }
    }

    /// Keeps the encoder's states in `folder`, rounded to f16, so that the same documents are not
    /// encoded again: at another length, or by another head over the same encoder.
    #[must_use]
    pub fn with_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { assembly: Assembly { cache: Some(folder.into()), ..self.assembly }, ..self }
    }

    /// Sets where and how trained models compute. Without it they use the CPU, at
    /// [`Precision::Auto`](crate::Precision::Auto). A [`Backend`]'s own default is f32.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { assembly: Assembly { backend: Some(backend), ..self.assembly }, ..self }
    }

    /// Reports downloads to `progress`: first a [note](crate::Event::Note), before any request, which
    /// it may answer by cancelling. `auto` loads a model when a document needs it, and reports to the
    /// progress of [that call](crate::Summarizer::summarize_with_progress).
    #[must_use]
    pub fn with_progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// Loads a model. [`Model::load`] lists the names.
    pub fn load(&self, name: impl AsRef<Path>) -> Result<Model> {
        let name = &*name.as_ref().to_string_lossy();
        Ok(Model(match classic::named(name) {
            Some(baseline) => Kind::Baseline(baseline),
            None if name == "auto" => Kind::Auto(Arc::new(Auto::new(self.assembly.clone())?)),
            None => Kind::Trained(Arc::new(self.assembly.trained(name, self.progress)?)),
        }))
    }

    /// Downloads what the model needs into the cache, and copies it into `target` if one is given.
    /// Where that already holds another encoder, this one gets a folder within it.
    ///
    /// Returns the folders that hold the encoders: none for a model that needs none, and two for
    /// `auto`.
    pub fn fetch(&self, name: impl AsRef<Path>, target: Option<&Path>) -> Result<Vec<PathBuf>> {
        let name = &*name.as_ref().to_string_lossy();
        let mut folders = Vec::new();
        let names = if name == "auto" { Auto::names()? } else { vec![name] };
        for name in names.into_iter().filter(|name| classic::named(name).is_none()) {
            let Some(config) = Folder::find(name)?.config()?.encoder else { continue };
            folders.push(match target {
                Some(target) => self.assembly.copy(&config, target, self.progress)?,
                None => self.assembly.source(&config)?.locate(self.progress)?,
            });
        }
        folders.dedup();
        Ok(folders)
    }

    /// A checksum of the model's own files, which tells whether it has been trained anew.
    pub fn checksum(&self, name: impl AsRef<Path>) -> Result<String> {
        let name = &*name.as_ref().to_string_lossy();
        let names = if name == "auto" { Auto::names()? } else { vec![name] };
        let mut digest = Sha256::new();
        for name in names {
            match classic::named(name) {
                Some(_) => digest.update(name),
                None => Folder::find(name)?.digest(&mut digest)?,
            }
        }
        Ok(format!("{:x}", digest.finalize()))
    }

    /// The corpus statistics of a trained model, which give [`TextRank`](mrcsum_query::TextRank)
    /// keywords their IDF. Its encoder is not loaded.
    pub fn vocabulary(&self, name: impl AsRef<Path>) -> Result<Arc<Vocabulary>> {
        let name = &*name.as_ref().to_string_lossy();
        Folder::find(name)?.vocabulary().map(Arc::new)
    }
}

impl Model {
    /// Loads a model by name, or a folder written by training. [`Loader`] has the options.
    ///
    /// | name | what it is |
    /// |---|---|
    /// | `auto` | one of the next six, by each document's language, structure and question, loaded when first needed |
    /// | `general` | any document that is neither a news article nor a paper, and several as one; no download |
    /// | `news` | MRCSum for English articles; it downloads a 91 MB encoder once |
    /// | `paper` | TSTR for English papers; no download |
    /// | `multilingual` | MRCSum for Korean and other languages; it downloads a 480 MB encoder once |
    /// | `focus` | MRCSum for questions in English; it downloads a 91 MB encoder once |
    /// | `focus-multilingual` | the same for any language; it downloads a 490 MB encoder once |
    /// | `news-large` | the best for English articles, and far slower; it downloads a 1.6 GB encoder once |
    /// | `lite` | MRCSum's head on surface features alone: no download, and far faster |
    /// | `lead`, `lexrank`, `lsa`, `textrank` | the classic baselines |
    /// | `bm25` | the baseline for questions |
    ///
    /// A folder that has one of these names is given as `./news`.
    pub fn load(name: impl AsRef<Path>) -> Result<Self> {
        Loader::new().load(name)
    }
}
