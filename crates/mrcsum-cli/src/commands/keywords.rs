use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mrcsum::formats::Entry;
use mrcsum::query::TextRank;
use mrcsum::{KeywordExtractor, Loader};

use super::{for_each, has_several, print, printable};
use crate::args::{InputFlags, PlainFormat, entries};
use crate::console::Console;
use crate::json;
use crate::stop::Outcome;

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    Textrank,
}

#[derive(Args)]
pub(crate) struct Options {
    /// Text files, JSON Lines corpora or folders; - is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// How to find them
    #[arg(long, value_enum, default_value_t = Method::Textrank)]
    method: Method,
    /// The most keywords for a document
    #[arg(long, value_name = "N", default_value = "5")]
    count: NonZeroUsize,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = PlainFormat::Text)]
    format: PlainFormat,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let extractor = match options.method {
        Method::Textrank => TextRank::with_vocabulary(Loader::new().vocabulary("lite")?),
    };
    let (several, entries) = has_several(entries(options.input.reader(), &options.inputs, console));
    let work = |entry: Entry| {
        let document = entry.parse()?.into_document();
        let keywords = extractor.keywords(&document, options.count.get())?;
        let lines: String = keywords.iter().flat_map(|keyword| [keyword.text(), "\n"]).collect();
        Ok(match options.format {
            PlainFormat::Json => json::keywords(document.id(), &keywords),
            PlainFormat::Text if several => {
                printable(&format!("==> {} <==\n{lines}\n", document.id()))
            }
            PlainFormat::Text => lines,
        })
    };
    for_each(entries, console, work, |text| print(console, &text))
}
