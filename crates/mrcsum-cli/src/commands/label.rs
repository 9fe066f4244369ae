use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{Args, ValueEnum};
use mrcsum::formats::{Entry, Record};
use mrcsum::{Labeler, Length, Model, Questions, ScoredSentence, Summarizer};

use super::warn_of_unused;
use crate::args::InputFlags;
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::destination::{Errors, OutputFlags, Piece};
use crate::inputs::entries;
use crate::overlap::{check_apart, model_files};
use crate::stop::{Outcome, Stop};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// BertSum's: add the sentence that most raises ROUGE
    Greedy,
    /// The best of many oracles, and as targets each sentence's share of the good ones
    Beam,
    /// TSTR's: from the introduction, then the details that each pick points to
    IntroGuided,
    /// The same, by ROUGE-1 in place of ROUGE-L
    IntroGuidedRouge1,
    /// Also give each sentence a target: its precision against the summary
    Soft,
    /// What --model picks, and as targets its scores. It needs no summaries
    Model,
}

#[derive(Args)]
pub(crate) struct Options {
    /// A corpus or a folder whose records have a summary, unless a model labels them; - is standard input
    corpus: PathBuf,
    /// How to pick the sentences
    #[arg(long, value_enum, default_value_t = Method::Greedy)]
    method: Method,
    /// The model that labels under --method model [default: news-large]
    #[arg(long, short)]
    model: Option<String>,
    /// The most sentences to pick in a document [default: 3 for greedy, beam and model, else 20]
    #[arg(long, value_name = "N")]
    max_sentences: Option<NonZeroUsize>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    inference: InferenceFlags,
    #[command(flatten)]
    input: InputFlags,
}

/// What finds a record's labels.
enum Source {
    Oracle(Box<dyn Labeler>),
    Model(Model, usize),
}

type Settings = Vec<(&'static str, String)>;

/// The extract, any soft targets, and warnings.
type Found = (Vec<usize>, Option<Vec<f32>>, Vec<String>);

impl Source {
    fn label(&self, record: &Record) -> mrcsum::Result<Found> {
        match self {
            Self::Oracle(labeler) => {
                let (extract, targets) =
                    labeler.label_with_targets(record.document(), record.require_summary()?);
                Ok((extract, targets, Vec::new()))
            }
            Self::Model(model, count) => {
                let summary = model.summarize(record.document(), Length::Sentences(*count))?;
                let scores = summary.sentences().iter().map(ScoredSentence::score);
                Ok((summary.indices(), Some(scores.collect()), summary.warnings().to_vec()))
            }
        }
    }
}

impl Options {
    fn source(&self, console: &Console) -> Outcome<(Source, Settings)> {
        let (method, most) = (self.method.to_possible_value(), self.max_sentences.map(usize::from));
        let Some(labeler) = method.and_then(|name| mrcsum::oracle::named(name.get_name(), most))
        else {
            return self.model(most.unwrap_or(3), console);
        };
        if let Some(flag) =
            self.model.as_ref().and(Some("--model")).or(self.inference.given().next())
        {
            return Err(Stop::Usage(format!("{flag} needs --method model")));
        }
        let settings = labeler.settings();
        Ok((Source::Oracle(labeler), settings))
    }

    fn model(&self, count: usize, console: &Console) -> Outcome<(Source, Settings)> {
        let (name, loader) =
            (self.model.as_deref().unwrap_or("news-large"), self.inference.loader(console)?);
        let model = loader.load(name)?;
        if model.questions() == Questions::Required {
            return Err(Stop::Usage(format!(
                "`{name}` answers questions, and labels no summaries"
            )));
        }
        warn_of_unused(self.inference.given(), &[model.uses()], console);
        let settings = vec![
            ("method", "model".into()),
            ("max_sentences", count.to_string()),
            ("model", model.name().into()),
            ("checksum", format!("{:.16}", loader.checksum(name)?)),
        ];
        Ok((Source::Model(model, count), settings))
    }
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let corpus = std::slice::from_ref(&options.corpus);
    let models = options.model.iter().flat_map(model_files).chain(options.inference.files());
    let read = Vec::from_iter(models.chain(corpus.to_vec()));
    options.output.output.iter().try_for_each(|output| check_apart(output, &read))?;
    // A mistyped name should not cost a download.
    if options.corpus.as_os_str() != "-" && options.method == Method::Model {
        options.corpus.metadata().map_err(|error| mrcsum::Error::io(&options.corpus, error))?;
    }
    let entries = entries(options.input.reader()?, corpus, console)?;
    let (source, settings) = options.source(console)?;
    let run = || {
        let mut run = vec![("the command", "label".into())];
        run.extend(settings.iter().cloned().chain(options.input.settings()));
        if options.method == Method::Model {
            run.extend(options.inference.settings());
        }
        Ok(run)
    };
    let (destination, entries) = options.output.open(run, entries, console)?;
    let [records, unlabelled] = [0, 0].map(AtomicUsize::new);
    destination.fill(entries, [""; 2], Errors::SkipEmpty, console, |entry: Entry| {
        let record = entry.parse()?;
        let (extract, targets, warnings) = source.label(&record)?;
        records.fetch_add(1, Ordering::Relaxed);
        unlabelled.fetch_add(extract.is_empty().into(), Ordering::Relaxed);
        let text = record.to_labelled_json(&extract, targets.as_deref(), &settings) + "\n";
        Ok(Piece { id: record.document().id().into(), text, warnings, notice: None })
    })?;
    let [records, unlabelled] = [records, unlabelled].map(AtomicUsize::into_inner);
    console
        .note(format_args!("records labelled in this run: {records}; with no label: {unlabelled}"));
    Ok(())
}
