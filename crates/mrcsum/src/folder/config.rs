use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::WindowPlanner;
use mrcsum_head::Tables;
use mrcsum_text::FeatureSet;
use serde::{Deserialize, Serialize};

use super::{EncoderConfig, FeatureScale, QueryConfig, SelectionConfig, damaged, unreadable};
use crate::QueryKind;

pub(crate) const FORMAT_VERSION: u64 = 3;
/// The settings that are written only where they are used, and the version that first had each.
const LATER_SETTINGS: [(&str, u64); 7] = [
    ("/encoder/running_text", 2),
    ("/head/query_width", 2),
    ("/selection/words_factor", 2),
    ("/selection/coverage", 2),
    ("/head/structure", 3),
    ("/selection/proportional", 3),
    ("/selection/stand_alone", 3),
];

/// A model folder's `config.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelConfig {
    pub(crate) format_version: u64,
    pub(crate) name: String,
    pub(crate) encoder: Option<EncoderConfig>,
    pub(crate) query: QueryConfig,
    /// Whatever else it has: the head's own part.
    #[serde(flatten)]
    pub(crate) head: Tables,
    pub(crate) selection: SelectionConfig,
    /// Whether the training documents were in the Latin script.
    pub(crate) latin_only: bool,
    pub(crate) features: Option<FeatureScale>,
}

impl ModelConfig {
    /// Gives it the oldest version that has its settings, so that older releases open all that they can.
    pub(crate) fn set_version(&mut self) -> Result<()> {
        let written = serde_json::to_value(&*self).map_err(unreadable)?;
        let used = LATER_SETTINGS.iter().filter(|(setting, _)| written.pointer(setting).is_some());
        self.format_version = used.map(|&(_, version)| version).max().unwrap_or(1);
        Ok(())
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let value: serde_json::Value = serde_json::from_slice(bytes).map_err(unreadable)?;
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
        let config: Self = serde_json::from_value(value).map_err(unreadable)?;
        config.validate().map_err(unreadable)?;
        if config.features.as_ref().is_some_and(|scale| scale.version > FeatureSet::VERSION) {
            return Err(damaged("its features are newer than this mrcsum knows: upgrade mrcsum"));
        }
        Ok(config)
    }

    pub(crate) fn validate(&self) -> Result<()> {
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
        } else if selection.words_factor.is_some_and(|factor| !(0.0..=100.0).contains(&factor)) {
            "selection.words_factor must be from 0 to 100".into()
        } else if query.generator == QueryKind::Title {
            "query.generator stands in for a title: choose textrank, keybert or question".into()
        } else if query.generator == QueryKind::KeyBert
            && (self.encoder.is_none() || query.keywords > 20)
        {
            "a KeyBERT query needs a model with an encoder, and has at most 20 keywords".into()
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
}
