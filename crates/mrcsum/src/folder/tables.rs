//! The tables that a recipe and a model's config share.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::{Longformer, Setup, Source, Tuning};
use serde::{Deserialize, Serialize};

use super::damaged;
use crate::QueryKind;

/// The `[encoder]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct EncoderConfig {
    pub(crate) id: Option<String>,
    pub(crate) revision: String,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) window: usize,
    /// The windows that are read of a document. Without it, all are.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) max_windows: Option<NonZeroUsize>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) running_text: bool,
    pub(crate) tuning: Tuning,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) longformer: Option<Longformer>,
    /// It changes no result, so a model does not record it.
    #[serde(skip_serializing)]
    pub(crate) gradient_checkpointing: bool,
    /// Only training uses it.
    #[serde(skip_serializing)]
    pub(crate) dropout: Option<f32>,
    /// Filled in by training.
    pub(crate) fingerprint: Vec<f32>,
}

/// The `[query]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct QueryConfig {
    pub(crate) use_title: bool,
    /// What stands in for a title.
    pub(crate) generator: QueryKind,
    pub(crate) keywords: usize,
    /// How many of a document's likeliest topics enter its query.
    pub(crate) topics: usize,
    pub(crate) lda_topics: usize,
    pub(crate) vocabulary: usize,
}

impl Default for EncoderConfig {
    fn default() -> Self {
        Self {
            id: None,
            revision: "main".into(),
            folder: None,
            window: 512,
            max_windows: None,
            running_text: false,
            tuning: Tuning::Frozen,
            longformer: None,
            gradient_checkpointing: false,
            dropout: None,
            fingerprint: Vec::new(),
        }
    }
}

impl Default for QueryConfig {
    fn default() -> Self {
        Self {
            use_title: true,
            generator: QueryKind::TextRank,
            keywords: 5,
            topics: 1,
            lda_topics: 65,
            vocabulary: 20_000,
        }
    }
}

impl QueryConfig {
    pub(crate) fn ask_for(&mut self, kind: QueryKind) {
        self.use_title = kind == QueryKind::Title;
        if !self.use_title {
            self.generator = kind;
        }
    }
}

impl EncoderConfig {
    pub(crate) fn setup(&self) -> Setup {
        let mut setup = Setup::from(self.tuning);
        setup.longformer = self.longformer;
        setup.gradient_checkpointing = self.gradient_checkpointing;
        setup.dropout = self.dropout;
        setup
    }

    /// Whether it is neither tuned nor lengthened, as an encoder of the user's own must be.
    pub(crate) fn is_plain(&self) -> bool {
        self.setup() == Setup::default()
    }

    pub(crate) fn source(&self) -> Result<Source> {
        match (&self.folder, &self.id) {
            (Some(folder), _) => Ok(Source::folder(folder)),
            (None, Some(id)) => Source::hub(id, &self.revision),
            (None, None) => Err(Error::new(
                ErrorKind::Setting,
                "the encoder has neither an `id` nor a `folder`, and none was given in their place",
            )),
        }
    }

    /// Its place within a `folder` that holds several encoders.
    pub(crate) fn subfolder(&self, folder: &Path) -> Option<PathBuf> {
        Some(folder.join(Path::new(self.id.as_ref()?).file_name()?))
    }

    /// Another encoder of the same size would load without complaint, and give nonsense.
    pub(crate) fn check_fingerprint(&self, found: &[f32]) -> Result<()> {
        // Loose enough for a copy in bf16.
        if self.fingerprint.iter().zip(found).all(|(a, b)| (a - b).abs() <= 0.01 * a.abs() + 1e-6) {
            return Ok(());
        }
        Err(damaged(format!(
            "these are not the weights of {}, which the model was trained over",
            self.source()?
        )))
    }
}
