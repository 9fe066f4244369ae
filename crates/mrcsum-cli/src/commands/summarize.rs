use std::path::PathBuf;

use clap::Args;
use mrcsum::eval::html;
use mrcsum::formats::Entry;
use mrcsum::{Document, Loader, Progress, QueryKind, Summarizer, Summary};

use super::printable;
use crate::args::{Format, InputFlags, LengthFlags, QueryFlags, setting};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::destination::{Destination, OutputFlags, Piece, check_apart};
use crate::inputs::{entries, has_several};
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
    #[command(flatten)]
    output: OutputFlags,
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
    let loader = query.into_iter().fold(options.inference.loader(console)?, Loader::with_query);
    if options.title.is_some() && query.is_some_and(|kind| kind != QueryKind::Title) {
        return Err(Stop::Usage("--title has no effect under that --query".into()));
    }
    if options.with_text && options.format != Format::Json {
        return Err(Stop::Usage("--with-text needs --format json".into()));
    }
    (options.output.output.iter().chain(&options.output_dir))
        .try_for_each(|output| check_apart(output, &options.inputs))?;
    let (several, entries) =
        has_several(entries(options.input.reader()?, &options.inputs, console), &options.inputs);
    let mut entries = entries.peekable();
    // A mistyped name should not cost a download, nor empty the output file.
    if let Some(Err(error)) = entries.next_if(|entry| !several && entry.is_err()) {
        return Err(error.into());
    }
    let model = loader.load(&options.model)?;
    console.clear();
    let settings = || {
        let mut settings = vec![
            ("the command", "summarize".into()),
            ("the checksum of --model", format!("{:.16}", loader.checksum(&options.model)?)),
            ("the length", format!("{length:?}")),
            ("--query", format!("{:?}", query.unwrap_or(QueryKind::Title))),
            ("--title", setting(&options.title)),
            ("--format", options.extension().into()),
            ("--with-text", options.with_text.to_string()),
            ("the arithmetic", options.inference.arithmetic()),
            ("the use of headings", (several && options.format == Format::Text).to_string()),
        ];
        settings.extend(options.input.settings());
        Ok(settings)
    };
    let (destination, entries) = match &options.output_dir {
        Some(folder) => (Destination::folder(folder, options.extension())?, Box::new(entries) as _),
        None => options.output.open(settings, Box::new(entries), console)?,
    };

    let downloads = console.downloads();
    let progress: &dyn Progress = if several { &downloads } else { console };
    let frame = if options.format == Format::Html { [html::START, html::END] } else { [""; 2] };
    destination.fill(entries, frame, console, |entry: Entry| {
        let document = entry.parse()?.into_document();
        let document =
            options.title.iter().fold(document, |document, title| document.with_title(title));
        let summary = model.summarize_with_progress(&document, length, progress)?;
        Ok(Piece {
            id: document.id().into(),
            text: options.render(&document, &summary, several),
            warnings: summary.warnings().to_vec(),
        })
    })
}

impl Options {
    fn extension(&self) -> &'static str {
        match self.format {
            Format::Text => "txt",
            Format::Json => "json",
            Format::Html => "html",
        }
    }

    fn render(&self, document: &Document, summary: &Summary, several: bool) -> String {
        let has_own_file = self.output_dir.is_some();
        match self.format {
            Format::Json => json::summary(document, summary, self.with_text),
            Format::Html if has_own_file => html::page(&html::summary(document, summary)),
            Format::Html => html::summary(document, summary),
            Format::Text if several && !has_own_file => {
                printable(&format!("==> {} <==\n{summary}\n\n", document.id()))
            }
            Format::Text => printable(&format!("{summary}\n")),
        }
    }
}
