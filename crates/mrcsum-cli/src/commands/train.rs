use std::path::PathBuf;

use clap::{ArgGroup, Args};
use mrcsum::{Recipe, Training, TrainingReport};

use crate::args::{InputFlags, QuestionField};
use crate::compute::EncoderFlags;
use crate::console::Console;
use crate::stop::Outcome;

#[derive(Args)]
#[command(group = ArgGroup::new("start").args(["recipe", "init"]).multiple(true).required(true))]
pub(crate) struct Options {
    /// A TOML recipe, or the name of a shipped model for its own, such as lite [default: train the
    /// head of --init further]
    recipe: Option<PathBuf>,
    /// The corpora to learn from
    #[arg(long, value_name = "CORPUS", required = true, num_args = 1..)]
    train: Vec<PathBuf>,
    /// The corpora that choose the checkpoint; the first also sets the free length [default: a fifth
    /// of --train, up to 300 documents]
    #[arg(long, value_name = "CORPUS", num_args = 1..)]
    validation: Vec<PathBuf>,
    /// The folder for the model, its checkpoint and its metrics
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Go on with the run in --output
    #[arg(long)]
    resume: bool,
    /// Start from this model, such as news, general or a folder, in place of the recipe's init
    #[arg(long, value_name = "MODEL")]
    init: Option<String>,
    /// Keep a frozen encoder's states here, for later runs to reuse
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    question: QuestionField,
    #[command(flatten)]
    encoder: EncoderFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let recipe = match (&options.recipe, &options.init) {
        (Some(recipe), Some(init)) => Recipe::read_with_init(recipe, init)?,
        (Some(recipe), None) => Recipe::read(recipe)?,
        (None, init) => Recipe::for_model(init.as_ref().expect("clap requires one of the two"))?,
    };
    let training = Training::new(recipe, &options.train, &options.validation)
        .with_reader(options.question.add_to(options.input.reader()?))
        .with_backend(options.encoder.backend()?)
        .with_resume(options.resume)
        .with_progress(console);
    let training = options.cache.iter().fold(training, Training::with_cache);
    let training = options.encoder.folder.iter().fold(training, Training::with_encoder_folder);
    let TrainingReport { outcome, bad_records, .. } = training.run(&options.output)?;
    console.note(format_args!(
        "{} holds the model of step {} of {}, and the curves in curves.html",
        options.output.display(),
        outcome.best_step,
        outcome.steps
    ));
    if let Some(first) = outcome.first_score {
        console.note(verdict(first, outcome.best_score));
    }
    if bad_records > 0 {
        console.fail(&format_args!("bad records left out: {bad_records}"));
    }
    Ok(())
}

fn verdict(first: f64, best: f64) -> String {
    match best > first {
        true => format!("training helped: the validation score rose from {first:.2} to {best:.2}"),
        false => format!(
            "training did not help: no step beat the validation score at the start, {first:.2}. Try more examples, or a lower training.learning_rate"
        ),
    }
}
