use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mrcsum::formats::Entry;
use mrcsum::query::{Choice, KeyBert, TextRank};
use mrcsum::{Document, KeywordExtractor};

use super::{for_each, print, printable, warn_of_unused};
use crate::args::{InputFlags, PlainFormat};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::inputs::{entries, has_several};
use crate::json;
use crate::stop::{Outcome, Stop};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Words that occur with many others; no download
    Textrank,
    /// Words that mean most nearly what the document does
    Keybert,
}

#[derive(Args)]
pub(crate) struct Options {
    /// Documents, corpora or folders; - is standard input [default: -]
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
    /// The model whose encoder KeyBERT uses [default: auto], or whose vocabulary TextRank does [default: lite]
    #[arg(long, short)]
    model: Option<String>,
    /// KeyBERT: also take phrases of up to N words
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    phrase_words: Option<u8>,
    /// KeyBERT: prefer keywords unlike each other by this weight, from 0 to 1 (MMR)
    #[arg(long, value_name = "D")]
    diversity: Option<f32>,
    /// KeyBERT: take the keywords that together are closest to the document
    #[arg(long, conflicts_with = "diversity")]
    combination: bool,
    #[command(flatten)]
    inference: InferenceFlags,
    #[command(flatten)]
    input: InputFlags,
}

type Extract<'a> = Box<dyn Fn(&Document) -> mrcsum::Result<Vec<mrcsum::Keyword>> + Sync + 'a>;

fn extractor<'a>(options: &'a Options, console: &'a Console) -> Outcome<Extract<'a>> {
    let (loader, count) = (options.inference.loader(console)?, options.count.get());
    let choice = options
        .diversity
        .map(Choice::Diverse)
        .or(options.combination.then_some(Choice::Combination));
    if options.method == Method::Textrank {
        if choice.is_some() || options.phrase_words.is_some() {
            return Err(Stop::Usage(
                "--phrase-words, --diversity and --combination need --method keybert".into(),
            ));
        }
        warn_of_unused(options.inference.given(), &[], console);
        let name = options.model.as_deref().filter(|&name| name != "auto").unwrap_or("lite");
        let textrank = TextRank::new().with_vocabulary(loader.vocabulary(name)?);
        return Ok(Box::new(move |document| textrank.keywords(document, count)));
    }
    let choice = choice.unwrap_or_default().validate(count)?;
    let name = options.model.as_deref().unwrap_or("auto");
    let model = loader.load(name)?;
    if name != "auto" {
        // One without an encoder is wrong usage, not a failure of each document.
        model.embedder(&mrcsum::text::parse(""), console)?;
    }
    Ok(Box::new(move |document| {
        KeyBert::new(model.embedder(document, console)?)
            .with_phrases(options.phrase_words.map_or(1, usize::from))
            .with_choice(choice)
            .keywords(document, count)
    }))
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let extract = extractor(options, console)?;
    let (several, entries) =
        has_several(entries(options.input.reader()?, &options.inputs, console)?, &options.inputs);
    let work = |entry: Entry| {
        let document = entry.parse()?.into_document();
        let keywords = extract(&document)?;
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
