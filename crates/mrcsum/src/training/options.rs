use std::path::PathBuf;
use std::sync::Arc;

use mrcsum_core::{Labeler, Progress, Silent};
use mrcsum_formats::Reader;
use mrcsum_head::{Blueprint, Head};
use mrcsum_nn::{Backend, Encoder};

use crate::Recipe;

/// A training run, from corpora to a model folder.
///
/// ```no_run
/// use mrcsum::{Recipe, Training};
///
/// Training::new(Recipe::for_model("news")?, ["mine.jsonl"], []).run("my-model")?;
/// # Ok::<(), mrcsum::Error>(())
/// ```
#[derive(Clone)]
pub struct Training<'a> {
    pub(super) recipe: Recipe,
    pub(super) train: Vec<PathBuf>,
    pub(super) validation: Vec<PathBuf>,
    pub(super) reader: Reader,
    pub(super) resume: bool,
    pub(super) backend: Backend,
    pub(super) cache: Option<PathBuf>,
    pub(super) encoder_folder: Option<PathBuf>,
    pub(super) encoder: Option<Arc<dyn Encoder>>,
    pub(super) head: Option<Blueprint>,
    pub(super) labeler: Option<&'a dyn Labeler>,
    pub(super) progress: &'a dyn Progress,
}

mrcsum_core::opaque_debug!(Training<'_>);

impl<'a> Training<'a> {
    /// A run on these corpora. The first `validation` corpus also sets the model's free length.
    /// Without one, a fifth of the training documents, up to 300, is held out.
    pub fn new<P: Into<PathBuf>>(
        recipe: Recipe,
        train: impl IntoIterator<Item = P>,
        validation: impl IntoIterator<Item = P>,
    ) -> Self {
        Self {
            recipe,
            train: train.into_iter().map(Into::into).collect(),
            validation: validation.into_iter().map(Into::into).collect(),
            reader: Reader::new(),
            resume: false,
            backend: Backend::default(),
            cache: None,
            encoder_folder: None,
            encoder: None,
            head: None,
            labeler: None,
            progress: &Silent,
        }
    }

    /// Sets how the corpora are read.
    #[must_use]
    pub fn with_reader(self, reader: Reader) -> Self {
        Self { reader, ..self }
    }

    /// Goes on with the run in the output folder, if there is one, to the weights that it would
    /// have reached unbroken.
    #[must_use]
    pub fn with_resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Keeps a frozen encoder's states in `folder`, for other runs to use too. Otherwise they are
    /// kept in the output folder until the run ends.
    #[must_use]
    pub fn with_cache(self, folder: impl Into<PathBuf>) -> Self {
        Self { cache: Some(folder.into()), ..self }
    }

    /// Reads the recipe's encoder from `folder`, and not from the hub.
    #[must_use]
    pub fn with_encoder_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { encoder_folder: Some(folder.into()), ..self }
    }

    /// Trains over your own frozen encoder. The recipe needs an `[encoder]` table, which may be empty.
    #[must_use]
    pub fn with_encoder(self, encoder: Arc<dyn Encoder>) -> Self {
        Self { encoder: Some(encoder), ..self }
    }

    /// Trains your own head with these `settings`, in place of the recipe's. To keep them in the
    /// recipe instead, see [`Recipe::parse_for`]. [`Loader::with_head`](crate::Loader::with_head) loads the model.
    #[must_use]
    pub fn with_head<H: Head>(mut self, settings: H::Settings) -> Self {
        self.recipe.0.heads = self.recipe.0.heads.with::<H>();
        Self { head: Some(Blueprint::new::<H>(settings)), ..self }
    }

    /// Sets where and how to compute. Without it the CPU does. A run can be resumed on another.
    #[must_use]
    pub fn with_backend(self, backend: Backend) -> Self {
        Self { backend, ..self }
    }

    /// Labels the records that have no `extract` with `labeler`, in place of the recipe's.
    #[must_use]
    pub fn with_labeler(self, labeler: &'a dyn Labeler) -> Self {
        Self { labeler: Some(labeler), ..self }
    }

    /// Reports each stage and step to `progress`.
    #[must_use]
    pub fn with_progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }
}
