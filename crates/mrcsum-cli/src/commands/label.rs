use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::{Args, ValueEnum};
use mrcsum::Labeler;
use mrcsum::formats::Entry;
use mrcsum::oracle::{Beam, Greedy, IntroGuided, Soft};

use crate::args::InputFlags;
use crate::console::Console;
use crate::destination::{Errors, OutputFlags, Piece};
use crate::inputs::entries;
use crate::overlap::check_apart;
use crate::stop::Outcome;

#[derive(Clone, Copy, ValueEnum)]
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
}

#[derive(Args)]
pub(crate) struct Options {
    /// A corpus or a folder whose records have a summary; - is standard input
    corpus: PathBuf,
    /// How to pick the sentences
    #[arg(long, value_enum, default_value_t = Method::Greedy)]
    method: Method,
    /// The most sentences to pick in a document [default: 3 for greedy and beam, else 20]
    #[arg(long, value_name = "N")]
    max_sentences: Option<NonZeroUsize>,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let count = |default| options.max_sentences.map_or(default, NonZeroUsize::get);
    let labeler: &dyn Labeler = match options.method {
        Method::Greedy => &Greedy::new(count(3)),
        Method::Beam => &Beam::new(count(3)),
        Method::IntroGuided => &IntroGuided::new(count(20)),
        Method::IntroGuidedRouge1 => &IntroGuided::new(count(20)).with_rouge1(true),
        Method::Soft => &Soft::new(count(20)),
    };
    let (settings, corpus) = (labeler.settings(), std::slice::from_ref(&options.corpus));
    options.output.output.iter().try_for_each(|output| check_apart(output, corpus))?;
    let entries = entries(options.input.reader()?, corpus, console)?;
    let command = vec![("the command", "label".into())];
    let run = || Ok([command, settings.clone(), options.input.settings()].concat());
    let (destination, entries) = options.output.open(run, entries, console)?;
    let [records, unlabelled] = [0, 0].map(AtomicUsize::new);
    destination.fill(entries, [""; 2], Errors::SkipEmpty, console, |entry: Entry| {
        let record = entry.parse()?;
        let (document, summary) = (record.document(), record.require_summary()?);
        let (extract, targets) = labeler.label_with_targets(document, summary);
        records.fetch_add(1, Ordering::Relaxed);
        unlabelled.fetch_add(extract.is_empty().into(), Ordering::Relaxed);
        let text = record.to_labelled_json(&extract, targets.as_deref(), &settings) + "\n";
        Ok(Piece { id: document.id().into(), text, warnings: Vec::new(), notice: None })
    })?;
    let [records, unlabelled] = [records, unlabelled].map(AtomicUsize::into_inner);
    console
        .note(format_args!("records labelled in this run: {records}; with no label: {unlabelled}"));
    Ok(())
}
