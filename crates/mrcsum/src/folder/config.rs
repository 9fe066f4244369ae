use mrcsum_baselines::{MatchSumConfig, SideNetConfig};
use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::{Tuning, WindowPlanner};
use mrcsum_span::HeadConfig;
use mrcsum_text::FeatureSet;
use mrcsum_tstr::{Architecture, TstrConfig};
use serde::{Deserialize, Serialize};

use super::{EncoderConfig, FeatureScale, QueryConfig, SelectionConfig, damaged};
use crate::QueryKind;

pub(crate) const FORMAT_VERSION: u64 = 1;

/// A model folder's `config.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ModelConfig {
    pub(crate) format_version: u64,
    pub(crate) name: String,
    pub(crate) encoder: Option<EncoderConfig>,
    pub(crate) query: QueryConfig,
    /// MRCSum's head. A model has this, `tstr` or `sidenet`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) head: Option<HeadConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tstr: Option<TstrConfig>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sidenet: Option<SideNetConfig>,
    /// What reranks the sentences that `tstr`, a BertSumExt, scores highest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) matchsum: Option<MatchSumConfig>,
    pub(crate) selection: SelectionConfig,
    /// Whether the training documents were in the Latin script.
    pub(crate) latin_only: bool,
    pub(crate) features: Option<FeatureScale>,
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
        if config.features.as_ref().is_some_and(|scale| scale.version > FeatureSet::VERSION) {
            return Err(damaged("its features are newer than this mrcsum knows: upgrade mrcsum"));
        }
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
        self.validate_head()?;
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
        } else if query.generator == QueryKind::Title {
            "query.generator stands in for a title: choose textrank, keybert or question".into()
        } else if query.generator == QueryKind::KeyBert
            && (self.encoder.is_none() || query.keywords > 20)
        {
            "a KeyBERT query needs a model with an encoder, and has at most 20 keywords".into()
        } else if self.tstr.is_some() && !self.is_bertsumext() && self.max_windows().is_some() {
            "encoder.max_windows is a setting of MRCSum, SideNet and BertSumExt, not of TSTR".into()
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

    fn validate_head(&self) -> Result<()> {
        let refuse = |cause| Err(Error::new(ErrorKind::Setting, cause));
        match (&self.head, &self.tstr, &self.sidenet) {
            (Some(head), None, None) => head.validate(self.encoder.is_some())?,
            (None, Some(tstr), None) => tstr.validate(self.encoder.is_some())?,
            (None, None, Some(_)) if self.encoder.is_none() => {
                return refuse("`sidenet` needs an encoder");
            }
            (None, None, Some(sidenet)) => sidenet.validate()?,
            _ => return refuse("give only one of `head` for MRCSum, `tstr` and `sidenet`"),
        }
        let Some(matchsum) = &self.matchsum else { return Ok(()) };
        let SelectionConfig { redundancy, centrality, trigram_blocking, .. } = self.selection;
        match &self.encoder {
            Some(encoder) if encoder.tuning == Tuning::Frozen && matchsum.adapter.is_none() => {
                refuse("over a frozen encoder, `matchsum` has nothing to train but an `adapter`")
            }
            Some(_) if redundancy > 0.0 || centrality > 0.0 || trigram_blocking => refuse(
                "`matchsum` chooses whole summaries: set selection.redundancy = 0, and no other penalty",
            ),
            Some(_) if self.is_bertsumext() => matchsum.validate(),
            _ => refuse("`matchsum` needs an encoder, and tstr.architecture = \"bertsumext\""),
        }
    }

    fn is_bertsumext(&self) -> bool {
        self.tstr.as_ref().is_some_and(|tstr| tstr.architecture == Architecture::Bertsumext)
    }

    /// A topic is a vector among the encoder's, so a model without an encoder has none.
    pub(crate) fn uses_topics(&self) -> bool {
        self.head.is_some() && self.encoder.is_some() && self.query.topics > 0
    }

    pub(crate) fn max_windows(&self) -> Option<usize> {
        Some(self.encoder.as_ref()?.max_windows?.get())
    }

    /// The scope of a second encoder's weights, if fine-tuning would make it differ from the first.
    pub(crate) fn second_encoder(&self) -> Option<&'static str> {
        let tstr = self.tstr.as_ref()?;
        let is_apart = tstr.architecture == Architecture::Tstr && !tstr.shared_encoder;
        self.matchsum.as_ref().map(|_| "matcher").or(is_apart.then_some("introduction"))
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
