use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::Instant;

use flate2::read::MultiGzDecoder;
use mrcsum::formats::Reader;
use mrcsum::{Backend, Evaluation, Length, Loader, Model, Precision, Recipe, Training};

use crate::Result;
use crate::table::Row;

pub const SEEDS: u64 = 5;
pub const BART_SEEDS: u64 = 3;

/// A frozen encoder: its lines of a recipe, and its precision if the CPU has that.
pub struct Encoder(&'static str, Precision);

/// The cached states are rounded to 16 bits in any case.
pub const MINILM: Encoder = Encoder(
    "encoder.id = 'sentence-transformers/all-MiniLM-L6-v2'
    encoder.revision = '1110a243fdf4706b3f48f1d95db1a4f5529b4d41'",
    Precision::Bf16,
);

/// As `news-large` reads it, so that the two can share their states.
pub const BART: Encoder = Encoder(
    "encoder.id = 'facebook/bart-large-cnn'
    encoder.revision = '37f520fa929c961707657b28798b30c003dd100b'
    encoder.window = 1024
    encoder.running_text = true",
    Precision::Auto,
);

/// What every system of a study shares: a frozen encoder, the data, the steps and the length.
pub struct Study {
    pub test: PathBuf,
    pub length: Length,
    folder: PathBuf,
    cache: PathBuf,
    backend: Backend,
    /// The recipe's top-level lines, in TOML's dotted keys, which a system adds its own to.
    shared: String,
}

impl Study {
    /// A study of `corpus` that trains and validates on the first `sizes` records of those splits.
    pub fn new(
        corpus: &Path,
        output: &Path,
        sizes: [usize; 2],
        sentences: usize,
        Encoder(encoder, precision): Encoder,
        settings: &str,
    ) -> Result<Self> {
        let folder = output.join(corpus.file_name().ok_or("the corpus has no name")?);
        fs::create_dir_all(&folder)?;
        for (split, size) in ["train", "validation"].into_iter().zip(sizes) {
            let path = corpus.join(format!("{split}.jsonl.gz"));
            let file = File::open(&path).map_err(|error| mrcsum::Error::io(&path, error))?;
            let lines = BufReader::new(MultiGzDecoder::new(file)).lines().take(size);
            let lines: Vec<String> = lines.collect::<std::io::Result<_>>()?;
            fs::write(folder.join(format!("{split}.jsonl")), lines.join("\n"))?;
        }
        let shared = format!(
            "{encoder}
             training.weight_decay = 0.05
             training.clip = 5.0
             training.checkpoint_every = 1000
             validation.sentences = {sentences}
             selection.redundancy = 0.0
             selection.stand_alone = false
             {settings}"
        );
        let (test, cache) = (corpus.join("test.jsonl.gz"), output.join("states"));
        let backend = Backend::default().with_precision(precision).unwrap_or_default();
        Ok(Self { test, length: Length::Sentences(sentences), folder, cache, backend, shared })
    }

    /// The folder of a system's run.
    pub fn path(&self, name: &str, seed: u64) -> String {
        self.folder.join(format!("{name}-{seed}")).display().to_string()
    }

    /// Trains a system with each seed from 1 to `seeds`, unless that was done.
    pub fn train(
        &self,
        name: &str,
        own: &str,
        seeds: u64,
        init: Option<&str>,
    ) -> Result<Vec<Model>> {
        let run = |seed| {
            let text = format!("name = '{name}'\nseed = {seed}\n{}\n{own}\n", self.shared);
            let text: String = text.lines().flat_map(|line| [line.trim(), "\n"]).collect();
            let (path, started) = (self.path(name, seed), Instant::now());
            // Written last, so it also marks the run as finished.
            let record = Path::new(&path).join("recipe.toml");
            if fs::read_to_string(&record).ok().as_ref() != Some(&text) {
                let recipe = init.into_iter().fold(text.parse::<Recipe>()?, Recipe::with_init);
                let split = |name: &str| [self.folder.join(name)];
                let report = Training::new(recipe, split("train.jsonl"), split("validation.jsonl"))
                    .with_cache(&self.cache)
                    .with_backend(self.backend.clone())
                    .with_resume(true)
                    .run(&path)?;
                fs::write(record, text)?;
                let (score, seconds) = (report.outcome.best_score, started.elapsed().as_secs());
                eprintln!("{path}: {score:.2} on validation, in {seconds} s");
            }
            Ok(Loader::new()
                .with_cache(&self.cache)
                .with_backend(self.backend.clone())
                .load(&path)?)
        };
        (1..=seeds).map(run).collect()
    }

    /// Scores the `runs` of one system on the test split.
    pub fn score(&self, label: &str, runs: Vec<Model>) -> Result<Row> {
        let add = |evaluation: Evaluation<'static>, run| evaluation.with_model(label, run);
        self.evaluate(label, &runs.into_iter().fold(Evaluation::new(self.length), add))
    }

    pub fn trained(&self, label: &str, name: &str, own: &str) -> Result<Row> {
        self.score(label, self.train(name, own, SEEDS, None)?)
    }

    pub fn baseline(&self, label: &str) -> Result<Row> {
        self.score(label, vec![Model::load(label.to_lowercase())?])
    }

    pub fn oracle(&self) -> Result<Row> {
        self.evaluate("Oracle", &Evaluation::new(self.length).with_oracle())
    }

    fn evaluate(&self, label: &str, evaluation: &Evaluation<'_>) -> Result<Row> {
        Ok(Row::new(label, &evaluation.run(Reader::new().open(&self.test), |scored| scored)?))
    }
}
