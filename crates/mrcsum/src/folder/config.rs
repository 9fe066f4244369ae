use std::path::PathBuf;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::{Longformer, Setup, Source, Tuning, WindowPlanner};
use mrcsum_span::HeadConfig;
use mrcsum_text::{FEATURE_COUNT, FEATURE_VERSION};
use serde::{Deserialize, Serialize};

use super::damaged;

pub(crate) const FORMAT_VERSION: u64 = 1;

/// A model folder's `config.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelConfig {
    pub(crate) format_version: u64,
    pub(crate) name: String,
    pub(crate) encoder: Option<EncoderConfig>,
    pub(crate) query: QueryConfig,
    pub(crate) head: HeadConfig,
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
    pub(crate) tuning: Tuning,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) longformer: Option<Longformer>,
    /// It changes no result, so a model does not record it.
    #[serde(skip_serializing)]
    pub(crate) gradient_checkpointing: bool,
    /// Filled in by training.
    pub(crate) fingerprint: Vec<f32>,
}

/// The `[query]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct QueryConfig {
    pub(crate) use_title: bool,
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
    pub(crate) min_sentences: usize,
    pub(crate) max_sentences: usize,
}

/// What standardizes each surface feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FeatureScale {
    pub(crate) version: u32,
    pub(crate) mean: Vec<f32>,
    pub(crate) deviation: Vec<f32>,
}

impl Default for EncoderConfig {
    fn default() -> Self {
        Self {
            id: None,
            revision: "main".into(),
            folder: None,
            window: 512,
            tuning: Tuning::Frozen,
            longformer: None,
            gradient_checkpointing: false,
            fingerprint: Vec::new(),
        }
    }
}

impl Default for QueryConfig {
    fn default() -> Self {
        Self { use_title: true, keywords: 5, topics: 1, lda_topics: 65, vocabulary: 20_000 }
    }
}

impl Default for SelectionConfig {
    fn default() -> Self {
        Self { redundancy: 0.7, min_sentences: 1, max_sentences: 4 }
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
        let fits = |scale: &FeatureScale| {
            scale.version == FEATURE_VERSION
                && [scale.mean.len(), scale.deviation.len()] == [FEATURE_COUNT; 2]
        };
        if config.head.surface_features && !config.features.as_ref().is_some_and(fits) {
            return Err(damaged(format!(
                "`features` does not describe the {FEATURE_COUNT} features of version {FEATURE_VERSION}"
            )));
        }
        Ok(config)
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.head.validate(self.encoder.is_some())?;
        self.encoder.iter().try_for_each(|encoder| encoder.setup().validate())?;
        let Self { query, selection, .. } = self;
        let problem = if !(0.0..=1.0).contains(&selection.redundancy) {
            "selection.redundancy must be from 0 to 1".into()
        } else if !(1..=selection.max_sentences).contains(&selection.min_sentences) {
            "selection.min_sentences must be from 1 to selection.max_sentences".into()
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
        self.encoder.is_some() && self.query.topics > 0
    }
}

impl EncoderConfig {
    pub(crate) fn setup(&self) -> Setup {
        let mut setup = Setup::from(self.tuning);
        setup.longformer = self.longformer;
        setup.gradient_checkpointing = self.gradient_checkpointing;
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

impl FeatureScale {
    /// Measures the features of a corpus, given as matrices of rows.
    pub(crate) fn fit<'a>(matrices: impl Iterator<Item = &'a [f32]>) -> Self {
        let (mut count, mut sums) = (0.0_f64, [(0.0_f64, 0.0_f64); FEATURE_COUNT]);
        for row in matrices.flat_map(|matrix| matrix.chunks(FEATURE_COUNT)) {
            count += 1.0;
            for ((sum, squares), &value) in sums.iter_mut().zip(row) {
                *sum += f64::from(value);
                *squares += f64::from(value * value);
            }
        }
        let moments = sums.map(|(sum, squares)| (sum / count.max(1.0), squares / count.max(1.0)));
        // A feature that never varied is left at its own scale.
        let deviation = |variance: f64| if variance > 1e-6 { variance.sqrt() as f32 } else { 1.0 };
        let (mean, deviation) = moments
            .into_iter()
            .map(|(mean, square)| (mean as f32, deviation(square - mean * mean)))
            .unzip();
        Self { version: FEATURE_VERSION, mean, deviation }
    }

    /// Standardizes `features`, and bounds those far outside anything seen in training.
    pub(crate) fn apply(&self, features: &mut [f32]) {
        for row in features.chunks_mut(FEATURE_COUNT) {
            for ((value, mean), deviation) in row.iter_mut().zip(&self.mean).zip(&self.deviation) {
                *value = ((*value - mean) / deviation).clamp(-5.0, 5.0);
            }
        }
    }
}
