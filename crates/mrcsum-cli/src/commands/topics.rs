use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use mrcsum::formats::Entry;
use mrcsum::query::{Lda, Topics};

use super::{for_each, print, printable};
use crate::args::{InputFlags, PlainFormat};
use crate::console::Console;
use crate::inputs::entries;
use crate::json;
use crate::stop::{Outcome, Stop};

#[derive(Args)]
pub(crate) struct Options {
    /// Corpora, folders or files to fit the topics on; - is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The number of topics
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    topics: u16,
    /// The words to show of each
    #[arg(long, value_name = "N", default_value = "10")]
    words: NonZeroUsize,
    /// The same seed gives the same topics
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Save the topic model into this new or empty folder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
    /// Fit nothing, and show the topics that --output or train saved in this folder
    #[arg(long, short, value_name = "DIR", conflicts_with_all = ["inputs", "topics", "seed", "output"])]
    model: Option<PathBuf>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = PlainFormat::Text)]
    format: PlainFormat,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let is_taken = |folder: &&PathBuf| {
        folder.is_file() || folder.read_dir().is_ok_and(|mut files| files.next().is_some())
    };
    if let Some(folder) = options.output.as_ref().filter(is_taken) {
        return Err(Stop::Usage(format!(
            "{}: it is not an empty folder: choose another",
            folder.display()
        )));
    }
    let mut documents = Vec::new();
    let topics = match &options.model {
        Some(folder) => Topics::read(folder)?,
        None => {
            let entries = entries(options.input.reader()?, &options.inputs, console)?;
            for_each(entries, console, Entry::parse, |record| {
                documents.push(record.into_document());
                Ok(())
            })?;
            Topics::fit(Lda::new(options.topics.into(), options.seed), &documents, console)?
        }
    };
    options.output.iter().try_for_each(|folder| topics.write(folder))?;
    console.clear();
    for (topic, words) in topics.words(options.words.get(), &documents).iter().enumerate() {
        let line = match options.format {
            PlainFormat::Json => json::topic(topic, words),
            PlainFormat::Text => printable(&format!("{topic:>3}  {}\n", words.join(" "))),
        };
        print(console, &line)?;
    }
    Ok(())
}
