use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mrcsum::Labeler;
use mrcsum::formats::Entry;
use mrcsum::oracle::{Beam, Greedy, IntroGuided, Soft};

use super::{for_each, print};
use crate::args::{InputFlags, entries};
use crate::console::Console;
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
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let count = |default| options.max_sentences.map_or(default, NonZeroUsize::get);
    let labeler: &dyn Labeler = match options.method {
        Method::Greedy => &Greedy::new(count(3)),
        Method::Beam => &Beam::new(count(3)),
        Method::IntroGuided => &IntroGuided::new(count(20)),
        Method::IntroGuidedRouge1 => &IntroGuided::new(count(20)).by_rouge_1(true),
        Method::Soft => &Soft::new(count(20)),
    };
    let settings = labeler.settings();
    let work = |entry: Entry| {
        let record = entry.parse()?;
        let (document, summary) = (record.document(), record.require_summary()?);
        let (extract, targets) =
            (labeler.label(document, summary), labeler.targets(document, summary));
        Ok((
            record.to_labelled_json(&extract, targets.as_deref(), &settings) + "\n",
            extract.is_empty(),
        ))
    };
    let (mut records, mut unlabelled) = (0, 0);
    let entries = entries(options.input.reader()?, std::slice::from_ref(&options.corpus), console);
    for_each(entries, console, work, |(line, is_empty)| {
        records += 1;
        unlabelled += usize::from(is_empty);
        print(console, &line)
    })?;
    console.note(format_args!("records: {records}; with no label: {unlabelled}"));
    Ok(())
}
