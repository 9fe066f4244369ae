//! Recipes: reading and checking them.

mod short;

use std::num::NonZeroUsize;
use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Labeler, Result};
use mrcsum_head::{Blueprint, Head, Tables};
use mrcsum_oracle::{Beam, Greedy, IntroGuided, Soft};
use mrcsum_train::Settings;
use serde::Deserialize;

use crate::folder::{
    Design, EncoderConfig, FORMAT_VERSION, ModelConfig, QueryConfig, SelectionConfig,
};
use crate::heads::Heads;

macro_rules! built_in {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../recipes/", $name, ".toml")))),*] };
}

/// Those of the shipped models. A packed crate cannot reach `docs/recipes`, so these are copies.
const BUILT_IN: [(&str, &str); 8] = built_in!(
    "general",
    "news",
    "lite",
    "multilingual",
    "paper",
    "news-large",
    "focus",
    "focus-multilingual"
);

/// What to train and how, checked. `docs/training.md` lists the settings.
///
/// ```
/// let recipe: mrcsum::Recipe = "
///     name = 'tiny'
///     [head]
///     width = 16
///     surface_features = true
/// ".parse()?;
/// # Ok::<(), mrcsum::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Recipe(pub(crate) Contents);

#[derive(Clone, Debug, Deserialize)]
pub(crate) struct Contents {
    /// Without one, the model is named after its folder.
    #[serde(default)]
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) seed: u64,
    pub(crate) init: Option<String>,
    pub(crate) encoder: Option<EncoderConfig>,
    #[serde(default)]
    pub(crate) data: DataConfig,
    #[serde(default)]
    pub(crate) query: QueryConfig,
    /// Whatever else it has, which must be its head's.
    #[serde(flatten)]
    head: Tables,
    #[serde(skip)]
    pub(crate) heads: Heads,
    #[serde(default)]
    pub(crate) training: Settings,
    #[serde(default)]
    pub(crate) validation: ValidationConfig,
    #[serde(default)]
    pub(crate) selection: SelectionConfig,
    /// The settings as they were written, without comments or layout. Unlike the fields above, it
    /// stays the same when a release adds a setting, so it is what a checkpoint is tied to.
    #[serde(skip)]
    pub(crate) written: serde_json::Value,
    /// Whether it left the model to its `init`, and so the summaries' length to the data.
    #[serde(skip)]
    pub(crate) is_short: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DataConfig {
    /// The size of a seeded sample to train the network on. Topics are fitted on all documents.
    pub(crate) max_documents: Option<usize>,
    /// The windows of a document that are trained on. In use and in validation, all are read.
    pub(crate) max_windows: Option<NonZeroUsize>,
    labeler: LabelerName,
    /// A model whose scores take the place of the labeler's labels.
    pub(crate) teacher: Option<String>,
    temperature: f64,
    pub(crate) oracle_sentences: usize,
    /// The share of titled documents that are trained with their title-like query.
    pub(crate) title_dropout: f64,
    /// The share of questions that are trained as if their text had none of their words.
    pub(crate) overlap_dropout: f64,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ValidationConfig {
    pub(crate) sentences: usize,
    pub(crate) metric: Metric,
    /// The share of questions for which the free length is to keep a sentence of evidence.
    pub(crate) recall: f64,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum LabelerName {
    Greedy,
    Beam,
    IntroGuided,
    IntroGuidedRouge1,
    Soft,
}

/// What checkpoints and the free length are chosen by.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) enum Metric {
    #[serde(rename = "rouge1")]
    Rouge1,
    #[serde(rename = "rouge2")]
    Rouge2,
    #[serde(rename = "rouge1+rouge2")]
    Sum,
}

impl DataConfig {
    pub(crate) fn labeler(&self) -> Box<dyn Labeler> {
        let count = self.oracle_sentences;
        match self.labeler {
            LabelerName::Greedy => Box::new(Greedy::new(count)),
            LabelerName::Beam => Box::new(Beam::new(count).with_temperature(self.temperature)),
            LabelerName::IntroGuided => Box::new(IntroGuided::new(count)),
            LabelerName::IntroGuidedRouge1 => Box::new(IntroGuided::new(count).with_rouge1(true)),
            LabelerName::Soft => Box::new(Soft::new(count)),
        }
    }
}

impl Default for DataConfig {
    fn default() -> Self {
        Self {
            max_documents: None,
            max_windows: None,
            labeler: LabelerName::Greedy,
            teacher: None,
            temperature: Beam::TEMPERATURE,
            oracle_sentences: 3,
            title_dropout: 0.0,
            overlap_dropout: 0.0,
        }
    }
}

impl Default for ValidationConfig {
    fn default() -> Self {
        Self { sentences: 3, metric: Metric::Sum, recall: 0.9 }
    }
}

impl Recipe {
    /// Reads a TOML file, or else takes the recipe of the shipped model of that name. A relative
    /// `encoder.folder` in a file is taken from the file's own folder.
    ///
    /// A recipe with an `init` that describes no model of its own takes what it lacks from that one.
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), None)
    }

    /// [`Recipe::read`] and [`Recipe::with_init`] at once, for a recipe that relies on `init` for its model.
    pub fn read_with_init(path: impl AsRef<Path>, init: impl AsRef<Path>) -> Result<Self> {
        Self::open(path.as_ref(), Some(init.as_ref()))
    }

    /// Trains the head of the model `init`, shipped or a folder, further. Its encoder stays as it is,
    /// and the length of its summaries follows the training data's.
    pub fn for_model(init: impl AsRef<Path>) -> Result<Self> {
        Self::parse("", Heads::default(), Some(init.as_ref()))
    }

    fn open(path: &Path, init: Option<&Path>) -> Result<Self> {
        let text = match BUILT_IN.iter().find(|(name, _)| path == Path::new(name)) {
            Some(&(_, text)) if !path.is_file() => text.into(),
            _ => std::fs::read_to_string(path).map_err(|error| Error::io(path, error))?,
        };
        let mut recipe =
            Self::parse(&text, Heads::default(), init).map_err(|error| error.at(path.display()))?;
        if let Some(folder) = recipe.0.encoder.as_mut().and_then(|encoder| encoder.folder.as_mut())
        {
            *folder = path.with_file_name("").join(&folder);
        }
        Ok(recipe)
    }

    /// Starts from the model `name`, shipped or a folder, in place of the recipe's own `init`.
    #[must_use]
    pub fn with_init(self, name: impl AsRef<Path>) -> Self {
        Self(Contents { init: Some(name.as_ref().to_string_lossy().into()), ..self.0 })
    }

    /// Parses a recipe that may have a table for your own head, named [`Head::NAME`].
    pub fn parse_for<H: Head>(text: &str) -> Result<Self> {
        Self::parse(text, Heads::default().with::<H>(), None)
    }

    fn parse(text: &str, heads: Heads, init: Option<&Path>) -> Result<Self> {
        let invalid = |cause: &str| Error::new(ErrorKind::Setting, cause.trim_end());
        let unreadable = |cause: toml::de::Error| invalid(&cause.to_string()).with_source(cause);
        let written = toml::from_str(text).map_err(unreadable)?;
        let mut tables = Contents { written, heads, ..toml::from_str(text).map_err(unreadable)? };
        tables.init = init.map(|name| name.to_string_lossy().into()).or(tables.init);
        if let Some(name) =
            tables.head.names().find(|&name| tables.heads.names().all(|head| head != name))
        {
            let heads = Vec::from_iter(tables.heads.names()).join(", ");
            return Err(invalid(&format!(
                "unknown field `{name}`, expected one of name, seed, init, encoder, data, query, training, validation, selection, {heads}"
            )));
        }
        let tables = tables.completed()?;
        if tables.design(None)?.needs.question && tables.data.teacher.is_some() {
            return Err(invalid("data.teacher labels summaries, not answers"));
        }
        tables.training.validate()?;
        let Contents { data, validation, .. } = &tables;
        let shares = [
            ("data.title_dropout", data.title_dropout),
            ("data.overlap_dropout", data.overlap_dropout),
            ("data.temperature", data.temperature),
            ("validation.recall", validation.recall),
        ];
        if let Some((name, _)) = shares.iter().find(|(_, share)| !(0.0..=1.0).contains(share)) {
            return Err(invalid(&format!("{name} must be from 0 to 1")));
        }
        if data.max_windows.is_some() && tables.encoder.is_none() {
            return Err(invalid("data.max_windows is a setting of a model with an encoder"));
        }
        if data.oracle_sentences == 0 || data.max_documents == Some(0) || validation.sentences == 0
        {
            return Err(invalid(
                "data.oracle_sentences, data.max_documents and validation.sentences must be at least 1",
            ));
        }
        Ok(Self(tables))
    }
}

impl std::str::FromStr for Recipe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text, Heads::default(), None)
    }
}

impl Contents {
    /// The model, but for what is measured on the training data. A `head` takes its own's place.
    pub(crate) fn design(&self, head: Option<Blueprint>) -> Result<Design> {
        let head = match head {
            Some(head) => head,
            None => self.heads.find(&self.head)?.map_or_else(Heads::standard, Ok)?,
        };
        let config = ModelConfig {
            format_version: FORMAT_VERSION,
            name: self.name.clone(),
            encoder: self.encoder.clone(),
            query: self.query.clone(),
            head: Tables::default(),
            selection: self.selection.clone(),
            latin_only: false,
            features: None,
        };
        let mut design = Design::new(config, head, self.data.max_windows.is_some())?;
        design.config.set_version().map(|()| design)
    }
}
