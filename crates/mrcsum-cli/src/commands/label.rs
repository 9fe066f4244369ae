use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mrcsum::Labeler;
use mrcsum::formats::Entry;
use mrcsum::oracle::Greedy;

use super::{for_each, print};
use crate::args::{InputFlags, entries};
use crate::console::Console;
use crate::stop::Outcome;

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Greedy,
}

#[derive(Args)]
pub(crate) struct Options {
    /// JSON Lines whose records have a summary; - is standard input
    corpus: PathBuf,
    /// How to pick the sentences
    #[arg(long, value_enum, default_value_t = Method::Greedy)]
    method: Method,
    /// The most sentences to pick in a document
    #[arg(long, value_name = "N", default_value = "3")]
    max_sentences: NonZeroUsize,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let labeler = match options.method {
        Method::Greedy => Greedy::new(options.max_sentences.get()),
    };
    let settings = labeler.settings();
    let work = |entry: Entry| {
        let record = entry.parse()?;
        let extract = labeler.label(record.document(), record.require_summary()?);
        Ok((record.to_labelled_json(&extract, &settings) + "\n", extract.is_empty()))
    };
    let (mut records, mut unlabelled) = (0, 0);
    let entries = entries(options.input.reader(), std::slice::from_ref(&options.corpus), console);
    for_each(entries, console, work, |(line, is_empty)| {
        records += 1;
        unlabelled += usize::from(is_empty);
        print(console, &line)
    })?;
    console.note(format_args!("records: {records}; with no label: {unlabelled}"));
    Ok(())
}
