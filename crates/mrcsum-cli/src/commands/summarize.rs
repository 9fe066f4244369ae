use std::path::PathBuf;

use clap::Args;
use mrcsum::eval::html;
use mrcsum::formats::{Entries, Entry};
use mrcsum::{Document, Loader, Progress, QueryKind, Summarizer, Summary};

use super::{for_each, has_several, printable};
use crate::args::{Format, InputFlags, LengthFlags, QueryFlags, entries};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::destination::{Destination, Finished, check_apart};
use crate::json;
use crate::stop::{Outcome, Stop};

#[derive(Args)]
pub(crate) struct Options {
    /// Documents, corpora or folders; - is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// auto, news, paper, multilingual, lite, lead, lexrank, lsa, textrank, or a model folder
    #[arg(long, short, default_value = "auto")]
    model: String,
    /// The title that guides the summary, in place of the document's own
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    query: QueryFlags,
    #[command(flatten)]
    length: LengthFlags,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Add to the JSON each document's `text`, which the offsets refer to
    #[arg(long)]
    with_text: bool,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Skip the documents that the JSON in --output already has
    #[arg(long, requires = "output")]
    resume: bool,
    /// Write a file for each document into this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["output", "resume"])]
    output_dir: Option<PathBuf>,
    #[command(flatten)]
    inference: InferenceFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let length = options.length.length()?;
    let query = options.query.kind();
    let loader = query.into_iter().fold(options.inference.loader(console)?, Loader::query);
    if options.title.is_some() && query.is_some_and(|kind| kind != QueryKind::Title) {
        return Err(Stop::Usage("--title has no effect under that --query".into()));
    }
    if (options.resume || options.with_text) && options.format != Format::Json {
        let flag = if options.resume { "--resume" } else { "--with-text" };
        return Err(Stop::Usage(format!("{flag} needs --format json")));
    }
    options
        .output
        .iter()
        .chain(&options.output_dir)
        .try_for_each(|output| check_apart(output, &options.inputs))?;
    let (several, entries) =
        has_several(entries(options.input.reader()?, &options.inputs, console));
    let mut entries = entries.peekable();
    // A mistyped name should not cost a download, nor empty the output file.
    if let Some(Err(error)) = entries.next_if(|entry| !several && entry.is_err()) {
        return Err(error.into());
    }
    let model = loader.load(&options.model)?;
    console.clear();
    let (mut destination, finished) = options.destination(model.name())?;

    let downloads = console.downloads();
    let progress: &dyn Progress = if several { &downloads } else { console };
    let work = |entry: Entry| {
        let document = entry.parse()?.into_document();
        let document =
            options.title.iter().fold(document, |document, title| document.with_title(title));
        let summary = model.summarize_with_progress(&document, length, progress)?;
        Ok((
            document.id().to_owned(),
            options.render(&document, &summary, several),
            summary.warnings().to_vec(),
        ))
    };
    let is_one_page = options.format == Format::Html && options.output_dir.is_none();
    if is_one_page {
        destination.write("", html::START)?;
    }
    for_each(unfinished(Box::new(entries), finished), console, work, |(id, text, warnings)| {
        warnings
            .iter()
            .for_each(|warning| console.warn(format_args!("{}: {warning}", printable(&id))));
        console.suspend(|| destination.write(&id, &text))
    })?;
    if is_one_page {
        console.suspend(|| destination.write("", html::END))?;
    }
    Ok(())
}

impl Options {
    fn destination(&self, model: &str) -> Outcome<(Destination, Finished)> {
        let extension = match self.format {
            Format::Text => "txt",
            Format::Json => "json",
            Format::Html => "html",
        };
        let destination = match (&self.output, &self.output_dir) {
            (Some(file), _) if self.resume => return Destination::resume(file, model),
            (Some(file), _) => Destination::create(file)?,
            (None, Some(folder)) => Destination::folder(folder, extension)?,
            (None, None) => Destination::Standard,
        };
        Ok((destination, Finished::new()))
    }

    fn render(&self, document: &Document, summary: &Summary, several: bool) -> String {
        let has_own_file = self.output_dir.is_some();
        match self.format {
            Format::Json => json::summary(document, summary, self.with_text),
            Format::Html if has_own_file => {
                [html::START, &html::summary(document, summary), html::END].concat()
            }
            Format::Html => html::summary(document, summary),
            Format::Text if several && !has_own_file => {
                printable(&format!("==> {} <==\n{summary}\n\n", document.id()))
            }
            Format::Text => printable(&format!("{summary}\n")),
        }
    }
}

/// Leaves out the entries that are `finished`.
fn unfinished(entries: Entries<'_>, mut finished: Finished) -> Entries<'_> {
    Box::new(entries.filter(move |entry| {
        let record = entry
            .as_ref()
            .ok()
            .filter(|_| !finished.is_empty())
            .and_then(|entry| entry.clone().parse().ok());
        let Some(id) = record.as_ref().map(|record| record.document().id()) else { return true };
        match finished.remove(id) {
            Some(left @ 2..) => finished.insert(id.into(), left - 1).is_some(),
            found => found.is_none(),
        }
    }))
}
