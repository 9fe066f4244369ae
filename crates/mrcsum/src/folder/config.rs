use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::{Longformer, Setup, Source, Tuning, WindowPlanner};
use mrcsum_span::HeadConfig;
use mrcsum_text::FeatureSet;
use mrcsum_tstr::{Architecture, TstrConfig};
use serde::{Deserialize, Serialize};

use super::{FeatureScale, damaged};
use crate::QueryKind;

pub(crate) const FORMAT_VERSION: u64 = 1;

/// A model folder's `config.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelConfig {
    pub(crate) format_version: u64,
    pub(crate) name: String,
    pub(crate) encoder: Option<EncoderConfig>,
    pub(crate) query: QueryConfig,
    /// MRCSum's head. A model has this or `tstr`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) head: Option<HeadConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tstr: Option<TstrConfig>,
    pub(crate) selection: SelectionConfig,
    /// Whether the training documents were in the Latin script.
    pub(crate) latin_only: bool,
    pub(crate) features: Option<FeatureScale>,
}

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

/// The `[selection]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct SelectionConfig {
    pub(crate) redundancy: f32,
    /// The share of a score that is the sentence's centrality. A model that learned from abstracts
    /// has little to say about the thirtieth best sentence.
    pub(crate) centrality: f32,
    pub(crate) min_sentences: usize,
    pub(crate) max_sentences: usize,
    pub(crate) min_words: Option<usize>,
    pub(crate) max_words: Option<usize>,
    pub(crate) trigram_blocking: bool,
}

impl Default for EncoderConfig {
    fn default() -> Self {
        Self {
            id: None,
            revision: "main".into(),
            folder: None,
            window: 512,
            max_windows: None,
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

impl Default for SelectionConfig {
    fn default() -> Self {
        Self {
            redundancy: 0.7,
            centrality: 0.0,
            min_sentences: 1,
            max_sentences: 4,
            min_words: None,
            max_words: None,
            trigram_blocking: false,
        }
    }
}

impl ModelConfig {
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let value: serde_json::Value = serde_json::from_slice(bytes).map_err(damaged)?;
        match value["format_version"].as_u64() {
            Some(..=FORMAT_VERSION) => {}
            Some(version) => {
                return Err(damaged(format!(
                    "format version {version} is newer than this mrcsum reads ({FORMAT_VERSION}): upgrade mrcsum"
                )));
            }
            None => {
                return Err(damaged(
                    "it has no format_version, so `mrcsum train` did not write it",
                ));
            }
        }
        let config: Self = serde_json::from_value(value).map_err(damaged)?;
        config.validate().map_err(damaged)?;
        let count = config.feature_count();
        if count > 0 && !config.features.as_ref().is_some_and(|scale| scale.fits(count)) {
            return Err(damaged(format!(
                "`features` does not describe the {count} features of version {}",
                FeatureSet::VERSION
            )));
        }
        Ok(config)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        match (&self.head, &self.tstr) {
            (Some(head), None) => head.validate(self.encoder.is_some())?,
            (None, Some(tstr)) => tstr.validate(self.encoder.is_some())?,
            _ => {
                return Err(Error::new(
                    ErrorKind::Setting,
                    "give `head` for MRCSum or `tstr`, not both",
                ));
            }
        }
        self.encoder.iter().try_for_each(|encoder| encoder.setup().validate())?;
        let Self { query, selection, .. } = self;
        let problem = if ![selection.redundancy, selection.centrality]
            .iter()
            .all(|share| (0.0..=1.0).contains(share))
        {
            "selection.redundancy and selection.centrality must be from 0 to 1".into()
        } else if !(1..=selection.max_sentences).contains(&selection.min_sentences) {
            "selection.min_sentences must be from 1 to selection.max_sentences".into()
        } else if selection.max_words.is_some_and(|most| most < selection.min_words.unwrap_or(1)) {
            "selection.max_words must be at least selection.min_words".into()
        } else if query.generator == QueryKind::KeyBert
            && (self.encoder.is_none() || query.keywords > 20)
        {
            "a KeyBERT query needs a model with an encoder, and has at most 20 keywords".into()
        } else if self.tstr.is_some() && self.max_windows().is_some() {
            "encoder.max_windows is a setting of MRCSum, not of TSTR".into()
        } else if query.topics > query.lda_topics || query.lda_topics > 1000 {
            "query.lda_topics must be from query.topics to 1000".into()
        } else if self
            .encoder
            .as_ref()
            .is_some_and(|encoder| encoder.window < WindowPlanner::MIN_SIZE)
        {
            format!("encoder.window must be at least {}", WindowPlanner::MIN_SIZE)
        } else if self
            .encoder
            .as_ref()
            .is_some_and(|encoder| encoder.id.is_some() && encoder.folder.is_some())
        {
            "give encoder.id or encoder.folder, not both".into()
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }

    /// A topic is a vector among the encoder's, so a model without an encoder has none.
    pub(crate) fn uses_topics(&self) -> bool {
        self.head.is_some() && self.encoder.is_some() && self.query.topics > 0
    }

    pub(crate) fn max_windows(&self) -> Option<usize> {
        Some(self.encoder.as_ref()?.max_windows?.get())
    }

    pub(crate) fn separates_encoders(&self) -> bool {
        self.tstr
            .as_ref()
            .is_some_and(|tstr| tstr.architecture == Architecture::Tstr && !tstr.shared_encoder)
    }

    pub(crate) fn feature_set(&self) -> Option<FeatureSet> {
        match (&self.head, &self.tstr) {
            (_, Some(tstr)) => tstr.surface_features.then_some(FeatureSet::Paper),
            (Some(head), None) if head.any_language => {
                head.surface_features.then_some(FeatureSet::AnyLanguage)
            }
            (head, None) => head.as_ref()?.surface_features.then_some(FeatureSet::Article),
        }
    }

    pub(crate) fn feature_count(&self) -> usize {
        self.feature_set().map_or(0, FeatureSet::count)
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
