use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum_core::{Error, ErrorKind, Event, Labeler, Progress, Result, Silent};
use mrcsum_formats::Reader;
use mrcsum_nn::candle::DType;
use mrcsum_nn::{Backend, Encoder, Params, Pass};
use mrcsum_query::{Lda, Vocabulary};
use mrcsum_rouge::is_non_latin;
use mrcsum_train::{CHECKPOINT_FILE, Trainer};
use sha2::{Digest, Sha256};

use super::backbone::Backbone;
use super::corpus::Corpora;
use super::curves::Curves;
use super::examples::{self, Example, with_progress};
use super::objective::Objective;
use super::start;
use super::validation::{Held, RougeValidator};
use crate::Recipe;
use crate::folder::{FeatureScale, Folder, ModelConfig, ModelFiles};
use crate::pipeline::{Network, Preprocessor, build_network};

/// The cache's name within the output folder, unless one is given.
const CACHE: &str = "state-cache";

/// A training run, from corpora to a model folder.
///
/// ```no_run
/// use mrcsum::{Recipe, Training};
///
/// let recipe = Recipe::read("docs/recipes/lite.toml")?;
/// Training::new(recipe, ["train.jsonl"], ["validation.jsonl"]).run("my-model")?;
/// # Ok::<(), mrcsum::Error>(())
/// ```
pub struct Training<'a> {
    recipe: Recipe,
    train: Vec<PathBuf>,
    validation: Vec<PathBuf>,
    reader: Reader,
    resume: bool,
    backend: Backend,
    cache: Option<PathBuf>,
    encoder_folder: Option<PathBuf>,
    encoder: Option<Arc<dyn Encoder>>,
    labeler: Option<&'a dyn Labeler>,
    progress: &'a dyn Progress,
}

mrcsum_core::opaque_debug!(Training<'_>);

/// How a finished run went.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TrainingReport {
    /// The documents trained on.
    pub examples: usize,
    /// The documents left out because no sentence shares a word with their summary.
    pub unlabelled: usize,
    /// The records that could not be read. Each was reported as a warning.
    pub bad_records: usize,
    /// The steps, and which of them the model is from.
    pub outcome: mrcsum_train::Outcome,
}

impl<'a> Training<'a> {
    /// A run on these corpora. The first `validation` corpus also sets the model's free length.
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

    /// Trains. From the first validation on, `output` holds the best model so far.
    pub fn run(&self, output: impl AsRef<Path>) -> Result<TrainingReport> {
        let (output, recipe, progress) = (output.as_ref(), &self.recipe.0, self.progress);
        let backend = &self.own_backend()?;
        self.check_output(output)?;
        let init = recipe
            .init
            .as_deref()
            .map(|name| ModelFiles::read(&Folder::find(name)?))
            .transpose()?;
        let params =
            Params::new().with_seed(Some(recipe.seed)).with_trainable(true).with_backend(backend);
        let params =
            init.iter().fold(params, |params, init| params.with_file(init.weights.clone()));
        let mut config = recipe.model_config();
        start::check(init.as_ref(), &config)?;
        let encoder_params = match start::freeze_tuned(init.as_ref(), &mut config) {
            true => params.clone().with_trainable(false).with_seed(None),
            false => params.clone(),
        };
        let cache = self.cache.clone().unwrap_or_else(|| output.join(CACHE));
        let backbone = self.backbone(&mut config, &encoder_params)?;
        start::check_resumed(output, &config)?;
        let backbone = backbone.map(|backbone| backbone.cached(&cache)).transpose()?;
        let inherited = init
            .as_ref()
            .map(|init| start::inherited(init, &config, &params.variables()))
            .transpose()?;
        let train = Corpora::read(&self.train, &self.reader, progress)?;
        let validation = Corpora::read(&self.validation, &self.reader, progress)?;

        let named = recipe.data.labeler();
        let labeler = self.labeler.unwrap_or(&*named);
        let mut preprocessor = self.preprocessor(config, &train, init)?;
        preprocessor.embedder = backbone.as_ref().map(|backbone| backbone.encoders.embedder());
        let labelled = examples::label(&train, recipe, &preprocessor, labeler, progress)?;
        let sampled = labelled.len();
        let labelled: Vec<_> = labelled.into_iter().flatten().collect();
        let unlabelled = sampled - labelled.len();
        progress.report(Event::Note(&format!(
            "{} examples; {unlabelled} documents got no label",
            labelled.len()
        )))?;
        if let columns @ 1.. = preprocessor.config.feature_count() {
            let features = labelled.iter().map(|one| one.prepared.features.as_slice());
            preprocessor
                .config
                .features
                .get_or_insert_with(|| FeatureScale::fit(features, columns));
        }

        let preprocessor = &preprocessor;
        let network = &*build_network(
            preprocessor,
            backbone.as_ref().map(|backbone| backbone.encoders.clone()),
            &params,
        )?;
        let examples = with_progress("preparing", &labelled, progress, |one| {
            one.example(preprocessor, network, recipe.data.max_windows)
        })?;
        drop(labelled);
        let hold = |corpus| {
            with_progress("preparing", corpus, progress, |sample| {
                Held::new(sample, preprocessor, network)
            })
        };
        let held: Vec<_> =
            validation.samples.iter().map(|corpus| hold(corpus)).collect::<Result<_>>()?;
        let is_cached = backbone.as_ref().is_some_and(Backbone::is_frozen);
        if is_cached {
            fill_cache(network, &examples, &held, progress)?;
        }

        let run = serde_json::json!([recipe.written, recipe.init, labeler.settings()]);
        let mut digest = Sha256::new_with_prefix(run.to_string());
        // Not the sentences themselves: a better splitter must not orphan a checkpoint.
        let splitter = self.reader.splitter();
        digest.update(if splitter.is_sentence_per_line() { "lines" } else { "" });
        digest.update(if splitter.keeps_all_sections() { "sections" } else { "" });
        train.digest(&mut digest);
        validation.digest(&mut digest);
        let trainer = Trainer::new(
            recipe.training.clone(),
            recipe.seed,
            output,
            &format!("{:x}", digest.finalize()),
        )?;
        let objective = Objective { network, variables: params.variables(), backend };
        let mut validator = RougeValidator {
            config: &recipe.validation,
            preprocessor,
            objective: &objective,
            backbone: backbone.as_ref(),
            inherited: &inherited.unwrap_or_default(),
            corpora: &held,
            output,
            progress,
            latest: Vec::new(),
        };
        let curves = Curves::new(&recipe.name, output, progress);
        let outcome = trainer.run(&objective, &examples, &mut validator, &curves);
        // A run that diverged is the one whose curves are most wanted.
        let drawn = curves.draw();
        let outcome = outcome.and_then(|outcome| drawn.map(|()| outcome))?;
        if is_cached && self.cache.is_none() {
            std::fs::remove_dir_all(&cache).map_err(|error| Error::io(&cache, error))?;
        }
        let bad_records = train.bad_records + validation.bad_records;
        Ok(TrainingReport { examples: examples.len(), unlabelled, bad_records, outcome })
    }

    fn own_backend(&self) -> Result<Backend> {
        if self.backend.dtype() == DType::F16 {
            let cause = "small gradients vanish in f16: train with `--precision bf16`";
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        Ok(match self.recipe.0.encoder {
            Some(_) => self.backend.clone(),
            None => self.backend.for_head(false),
        })
    }

    /// Refuses, before any work, to write over anything but the run being resumed.
    fn check_output(&self, output: &Path) -> Result<()> {
        if self.train.is_empty() || self.validation.is_empty() {
            return Err(Error::new(
                ErrorKind::Setting,
                "training needs a training corpus and a validation corpus",
            ));
        }
        let list = || {
            output
                .read_dir()?
                .map(|entry| Ok(entry?.file_name()))
                .collect::<std::io::Result<Vec<_>>>()
        };
        let names = std::fs::create_dir_all(output)
            .and_then(|()| list())
            .map_err(|error| Error::io(output, error))?;
        // A run killed before its first checkpoint leaves only its cache, or half a checkpoint.
        let is_leftover = |name: &std::ffi::OsString| {
            name == CACHE || name.to_string_lossy().ends_with(".partial")
        };
        let problem = match names.iter().any(|name| name == CHECKPOINT_FILE) {
            true if !self.resume => {
                "it holds a run: pass --resume to go on with it, or choose another folder"
            }
            false if !names.iter().all(is_leftover) => {
                "it is not empty and has no checkpoint: choose another folder"
            }
            false if self.resume => {
                return self.progress.report(Event::Note(
                    "there is no checkpoint to resume, so the run starts from its beginning",
                ));
            }
            _ => return Ok(()),
        };
        Err(Error::new(ErrorKind::Setting, problem).at(output.display()))
    }

    fn backbone(&self, config: &mut ModelConfig, params: &Params) -> Result<Option<Backbone>> {
        match &self.encoder {
            Some(encoder) => Backbone::given(encoder.clone(), config).map(Some),
            None => Backbone::load(config, self.encoder_folder.as_deref(), params, self.progress),
        }
    }

    /// Fits the vocabulary and the topics on the training documents, or keeps those of `init`,
    /// whose weights depend on them.
    fn preprocessor(
        &self,
        mut config: ModelConfig,
        train: &Corpora,
        init: Option<ModelFiles>,
    ) -> Result<Preprocessor> {
        let corpus: Vec<_> =
            train.iter().map(|sample| (&sample.document, sample.reference.as_str())).collect();
        config.latin_only = !config.head.as_ref().is_some_and(|head| head.any_language)
            && 100 * corpus.iter().filter(|(document, _)| is_non_latin(document.text())).count()
                < corpus.len();
        let (vocabulary, mut topics) = match init {
            Some(init) => {
                config.features =
                    init.config.features.filter(|scale| scale.fits(config.feature_count()));
                (init.vocabulary, init.topics.filter(|_| config.uses_topics()))
            }
            None => (Arc::new(Vocabulary::fit(&corpus, config.query.vocabulary)), None),
        };
        if config.uses_topics() && topics.is_none() {
            let documents: Vec<_> = corpus.iter().map(|&(document, _)| document).collect();
            let lda = Lda::new(config.query.lda_topics, self.recipe.0.seed);
            topics = Some(Arc::new(lda.fit(&vocabulary, &documents, self.progress)?));
        }
        Ok(Preprocessor { config, vocabulary, topics, embedder: None })
    }
}

/// Encodes every window once, so that the steps' pace is steady from the first.
fn fill_cache(
    network: &dyn Network,
    examples: &[Example],
    held: &[Vec<Held<'_>>],
    progress: &dyn Progress,
) -> Result<()> {
    let training = examples.iter().flat_map(|example| &example.blocks);
    let blocks: Vec<_> =
        training.chain(held.iter().flatten().flat_map(|held| &held.blocks)).collect();
    with_progress("encoding", &blocks, progress, |block| {
        network.inputs(block)?.iter().try_for_each(|input| input.encode(Pass::INFERENCE).map(drop))
    })
    .map(drop)
}
