use mrcsum_core::{Document, Error, ErrorKind, Result};
use mrcsum_head::{Blueprint, Context, Needs};
use mrcsum_text::FeatureSet;

use super::{ModelConfig, SelectionConfig, damaged, unreadable};
use crate::heads::Heads;

/// A model's config, with its head found and checked against the rest.
#[derive(Clone, Debug)]
pub(crate) struct Design {
    pub(crate) config: ModelConfig,
    pub(crate) head: Blueprint,
    pub(crate) needs: Needs,
}

impl Design {
    /// `config` with `head`. A run that `trains_on_fewer_windows` than use reads must suit it too.
    pub(crate) fn new(
        mut config: ModelConfig,
        head: Blueprint,
        trains_on_fewer_windows: bool,
    ) -> Result<Self> {
        let mut context = Context::default();
        context.encoder = config.encoder.as_ref().map(|encoder| encoder.tuning);
        context.limits_windows = trains_on_fewer_windows
            || config.encoder.as_ref().is_some_and(|encoder| encoder.max_windows.is_some());
        context.running_text = config.encoder.as_ref().is_some_and(|encoder| encoder.running_text);
        let needs = head.needs(&context)?;
        config.validate()?;

        config.head = Default::default();
        let (common, name) = (serde_json::to_value(&config).map_err(unreadable)?, head.name());
        let SelectionConfig { redundancy, centrality, trigram_blocking, coverage, .. } =
            config.selection;
        let problem = if common.get(name).is_some() {
            format!("a head cannot be named `{name}`, which every model's config has")
        } else if needs.reranks.is_some()
            && (redundancy > 0.0 || centrality > 0.0 || trigram_blocking || coverage)
        {
            format!(
                "`{name}` chooses whole summaries: set selection.redundancy = 0, and no other penalty"
            )
        } else {
            return Ok(Self {
                config: ModelConfig { head: head.tables()?, ..config },
                head,
                needs,
            });
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }

    /// That of a stored `config`.
    pub(super) fn stored(config: ModelConfig, heads: &Heads) -> Result<Self> {
        let Some(head) = heads.find(&config.head).map_err(unreadable)? else {
            let found = Vec::from_iter(config.head.names()).join(", ");
            return Err(damaged(format!(
                "this program has no head for [{found}]: load the model with its own, through `Loader::with_head`"
            )));
        };
        let design = Self::new(config, head, false).map_err(unreadable)?;
        let count = design.feature_count();
        if count > 0 && !design.config.features.as_ref().is_some_and(|scale| scale.fits(count)) {
            return Err(damaged(format!(
                "`features` does not describe the {count} features of version {}",
                FeatureSet::VERSION
            )));
        }
        Ok(design)
    }

    /// Whether `document` is several, which are each scored alone and then weighed against each other.
    pub(crate) fn merges(&self, document: &Document) -> bool {
        document.passages().len() > 1 && !self.needs.question && self.needs.reranks.is_none()
    }

    pub(crate) fn uses_topics(&self) -> bool {
        self.needs.topics && self.config.query.topics > 0
    }

    pub(crate) fn feature_count(&self) -> usize {
        self.needs.features.map_or(0, FeatureSet::count)
    }
}
