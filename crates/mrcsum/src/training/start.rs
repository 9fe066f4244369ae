//! What a run starts from: its recipe's design, an earlier model, and the encoders.

use std::path::Path;
use std::sync::Arc;

use mrcsum_core::{Error, ErrorKind, Progress, Result};
use mrcsum_encoder::{Encoders, Tuning};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Backend, Params, Variables};
use mrcsum_query::{Lda, Vocabulary};
use mrcsum_rouge::is_non_latin;

use super::backbone::Backbone;
use super::corpus::Corpora;
use super::options::Training;
use super::output;
use crate::folder::{Design, Folder, ModelFiles};
use crate::pipeline::Preprocessor;

pub(super) struct Start {
    design: Design,
    init: Option<ModelFiles>,
    /// All weights: those of `init`, or else fresh ones.
    pub(super) params: Params,
    pub(super) backbone: Option<Backbone>,
    /// Weights to save beside those being trained.
    pub(super) inherited: Vec<(String, Tensor)>,
}

impl Start {
    pub(super) fn new(
        training: &Training<'_>,
        backend: &Backend,
        output: &Path,
        cache: &Path,
    ) -> Result<Self> {
        let recipe = &training.recipe.0;
        let read = |name| ModelFiles::read(&Folder::find(name)?, &recipe.heads);
        let init = recipe.init.as_deref().map(read).transpose()?;
        let mut params =
            Params::new().with_seed(Some(recipe.seed)).with_trainable(true).with_backend(backend);
        if let Some(init) = &init {
            params = params.with_file(init.weights.clone());
        }
        let (old, mut design) =
            (init.as_ref().map(|init| &init.design), recipe.design(training.head.clone())?);
        check(old, &design)?;

        let encoder_params = match freeze_tuned(old, &mut design) {
            true => params.clone().with_trainable(false).with_seed(None),
            false => params.clone(),
        };
        let backbone = match &training.encoder {
            Some(encoder) => Some(Backbone::given(encoder.clone(), &design)?),
            None => Backbone::load(
                &mut design,
                training.encoder_folder.as_deref(),
                &encoder_params,
                training.progress,
            )?,
        };
        output::check_resumed(output, &design.config)?;
        let backbone = backbone.map(|backbone| backbone.cached(cache)).transpose()?;
        let inherited = init.as_ref().map(|init| inherited(init, &design, &params.variables()));
        Ok(Self {
            inherited: inherited.transpose()?.unwrap_or_default(),
            design,
            init,
            params,
            backbone,
        })
    }

    pub(super) fn encoders(&self) -> Option<Encoders> {
        Some(self.backbone.as_ref()?.encoders.clone())
    }

    pub(super) fn is_cached(&self) -> bool {
        self.backbone.as_ref().is_some_and(Backbone::is_frozen)
    }

    /// Fits the vocabulary and the topics on the training documents, or keeps those of `init`,
    /// whose weights depend on them.
    pub(super) fn fit_preprocessor(
        &self,
        train: &Corpora,
        seed: u64,
        progress: &dyn Progress,
    ) -> Result<Preprocessor> {
        let mut design = self.design.clone();
        let corpus: Vec<_> =
            train.iter().map(|sample| (&sample.document, sample.reference.as_str())).collect();
        let non_latin =
            || corpus.iter().filter(|(document, _)| is_non_latin(document.text())).count();
        design.config.latin_only = !design.needs.any_language && 100 * non_latin() < corpus.len();
        let (vocabulary, mut topics) = match &self.init {
            Some(init) => {
                let scale = init.design.config.features.clone();
                design.config.features = scale.filter(|scale| scale.fits(design.feature_count()));
                (init.vocabulary.clone(), init.topics.clone().filter(|_| design.uses_topics()))
            }
            None => (Arc::new(Vocabulary::fit(&corpus, design.config.query.vocabulary)), None),
        };
        if design.uses_topics() && topics.is_none() {
            let documents: Vec<_> = corpus.iter().map(|&(document, _)| document).collect();
            let lda = Lda::new(design.config.query.lda_topics, seed);
            topics = Some(Arc::new(lda.fit(&vocabulary, &documents, progress)?));
        }
        let embedder = self.encoders().as_ref().map(Encoders::embedder);
        Ok(Preprocessor { design, vocabulary, topics, embedder })
    }
}

fn tuning(design: &Design) -> Option<Tuning> {
    Some(design.config.encoder.as_ref()?.tuning)
}

/// Where `new` asks for a frozen encoder and that of `old` was tuned, loads it as `old` does.
/// Returns whether it did, since the tuned weights must then stay as they are.
fn freeze_tuned(old: Option<&Design>, new: &mut Design) -> bool {
    match (old.and_then(tuning), &mut new.config.encoder) {
        (Some(old), Some(encoder))
            if old != Tuning::Frozen
                && encoder.tuning == Tuning::Frozen
                && new.needs.reranks.is_none() =>
        {
            encoder.tuning = old;
            true
        }
        _ => false,
    }
}

/// Fails unless a model of the `new` design can start from one of the `old`, or from nothing.
fn check(old: Option<&Design>, new: &Design) -> Result<()> {
    let (name, tables) = (new.head.name(), &new.config.head);
    let is_base = |old: &Design| {
        let table = |design: &Design, name| design.config.head.get::<serde_json::Value>(name).ok();
        let mut shared = tables.names().filter(|&other| other != name);
        tuning(old) == tuning(new) && shared.all(|name| table(old, name) == table(new, name))
    };
    let problem = match old {
        Some(old) if !tables.names().any(|name| old.config.head.has(name)) => {
            format!("models with `{}` and `{name}` cannot start from each other", old.head.name())
        }
        _ if new.needs.reranks.is_some() && !old.is_some_and(is_base) => {
            let shared = Vec::from_iter(tables.names().filter(|&other| other != name)).join("], [");
            format!(
                "`{name}` needs an `init`: a trained model with the same [{shared}] and encoder.tuning"
            )
        }
        _ => return Ok(()),
    };
    Err(Error::new(ErrorKind::Setting, problem))
}

/// The weights of `init` that the new run uses without training them: a fine-tuned encoder's, and
/// those of the head that a reranker builds on. The new model must store them too.
fn inherited(
    init: &ModelFiles,
    design: &Design,
    trained: &Variables,
) -> Result<Vec<(String, Tensor)>> {
    let (Some(old), Some(new)) = (&init.design.config.encoder, &design.config.encoder) else {
        return Ok(Vec::new());
    };
    let refuse = |cause: &str| {
        Err(Error::new(ErrorKind::Setting, cause)
            .at(format_args!("cannot start from {}", init.design.config.name)))
    };
    if old.check_fingerprint(&new.fingerprint).is_err() {
        return refuse("it was trained over another encoder");
    }
    if matches!(old.tuning, Tuning::Lora { .. }) && old.tuning != new.tuning {
        return refuse("its LoRA weights need the same encoder.tuning, or \"frozen\"");
    }
    if old.tuning != Tuning::Frozen && old.longformer != new.longformer {
        return refuse("its fine-tuned weights need the same encoder.longformer");
    }
    let scope = design.needs.reranks.and(design.needs.second_encoder);
    let own = scope.map_or("head.".into(), |scope| format!("head.{scope}."));
    let is_kept =
        |name: &&str| !name.starts_with(&own) && trained.iter().all(|(other, _)| other != *name);
    init.weights
        .names()
        .filter(is_kept)
        .map(|name| Ok((name.into(), init.weights.tensor(name)?)))
        .collect()
}
