use std::path::PathBuf;

use clap::Args;
use mrcsum::eval::html;
use mrcsum::formats::Entry;
use mrcsum::{
    Document, Loader, Progress, QueryKind, Questions, ScoredSentence, Summarizer, Summary,
};

use super::{printable, warn_of_unused};
use crate::args::{Format, InputFlags, LengthFlags, QueryFlags, QuestionField, setting};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::destination::{Destination, Errors, OutputFlags, Piece};
use crate::inputs::{entries, has_several};
use crate::json;
use crate::overlap::{check_apart, model_files};
use crate::stop::{Outcome, Stop};

#[derive(Args)]
pub(crate) struct Options {
    /// Documents, corpora or folders; - is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// auto, news, paper, multilingual, lite, lead, lexrank, lsa, textrank, or a model folder; for
    /// questions, focus, focus-multilingual or bm25
    #[arg(long, short, default_value = "auto")]
    model: String,
    /// The title that guides the summary, in place of the document's own
    #[arg(long)]
    title: Option<String>,
    #[command(flatten)]
    query: QueryFlags,
    /// Keep the sentences that answer this
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["question_field", "query"])]
    question: Option<String>,
    #[command(flatten)]
    question_field: QuestionField,
    #[command(flatten)]
    length: LengthFlags,
    /// The key of an object in each record with its own sentences, words, tokens, ratio or threshold
    #[arg(long, value_name = "NAME")]
    options_field: Option<String>,
    /// Where a failed record's error goes
    #[arg(long, value_enum, default_value_t = Errors::Stderr)]
    errors: Errors,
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
    let inference = options.inference.resuming(options.output.began_with());
    let loader = query.into_iter().fold(inference.loader(console)?, Loader::with_query);
    options.check()?;
    let read = Vec::from_iter(
        model_files(&options.model)
            .chain(options.inference.files())
            .chain(options.length.tokenizer_file())
            .chain(options.inputs.clone()),
    );
    (options.output.output.iter().chain(&options.output_dir))
        .try_for_each(|output| check_apart(output, &read))?;
    let reader = options.question_field.add_to(options.input.reader()?);
    let (several, entries) =
        has_several(entries(reader, &options.inputs, console)?, &options.inputs);
    let mut entries = entries.peekable();
    // A mistyped name should not cost a download, nor empty the output file.
    let is_fatal = !several && options.errors == Errors::Stderr;
    if let Some(Err(error)) = entries.next_if(|entry| is_fatal && entry.is_err()) {
        return Err(error.into());
    }
    let model = loader.load(&options.model)?;
    let is_asked = options.question.is_some() || options.question_field.question_field.is_some();
    if is_asked && model.questions() == Questions::Never {
        let cause =
            "cannot take a question: leave out --model, or give one that answers, such as bm25";
        return Err(Stop::Usage(format!("`{}` {cause}", options.model)));
    }
    let given = options.inference.given().chain(query.and(Some("--query")));
    warn_of_unused(
        given.chain(options.title.as_ref().and(Some("--title"))),
        &[model.uses()],
        console,
    );
    let counter = options.length.token_counter(options.options_field.is_some(), console)?;
    console.clear();
    let settings = || {
        let mut checksum = format!("{:.16}", loader.checksum(&options.model)?);
        if is_asked && options.model == "auto" {
            // That of `auto` covers only the models that summarize, as stored journals expect.
            for model in ["focus", "focus-multilingual"] {
                checksum += &loader.checksum(model)?[..16];
            }
        }
        let mut settings = vec![
            ("the command", "summarize".into()),
            ("the checksum of --model", checksum),
            ("the length", format!("{length:?}")),
            ("--query", format!("{:?}", query.unwrap_or(QueryKind::Title))),
            ("--title", setting(&options.title)),
            ("--question", setting(&options.question)),
            ("--question-field", setting(&options.question_field.question_field)),
            ("--options-field", setting(&options.options_field)),
            ("--budget-tokenizer", options.length.tokenizer_setting()),
            ("--errors", format!("{:?}", options.errors)),
            ("--format", options.extension().into()),
            ("--with-text", options.with_text.to_string()),
            ("the use of headings", (several && options.format == Format::Text).to_string()),
        ];
        settings.extend(inference.settings().into_iter().chain(options.input.settings()));
        Ok(settings)
    };
    let (destination, entries) = match &options.output_dir {
        Some(folder) => (
            Destination::folder(folder, options.extension(), &options.inputs)?,
            Box::new(entries) as _,
        ),
        None => options.output.open(settings, Box::new(entries), console)?,
    };

    let downloads = console.downloads();
    let progress: &dyn Progress = if several { &downloads } else { console };
    let frame = if options.format == Format::Html { [html::START, html::END] } else { [""; 2] };
    destination.fill(entries, frame, options.errors, console, |entry: Entry| {
        let record = entry.parse()?;
        let own = options.options_field.as_ref().map(|name| record.length(name)).transpose()?;
        let mut document = match &options.question {
            Some(question) => record.into_document().with_question(question),
            None => model.document_of(record)?,
        };
        if let Some(title) = &options.title {
            document = document.with_title(title);
        }
        if let Some(counter) = &counter {
            document = document.with_token_counter(counter.clone());
        }
        let summary =
            model.summarize_with_progress(&document, own.flatten().unwrap_or(length), progress)?;
        let is_silent = options.format == Format::Text && summary.selected().next().is_none();
        Ok(Piece {
            id: document.id().into(),
            text: options.render(&document, &summary, several),
            warnings: summary.warnings().to_vec(),
            notice: match (is_silent, summary.answered(), summary.unread()) {
                (true, Some(_), 0) => Some("nothing here answers it"),
                (true, Some(_), _) => {
                    Some("nothing that was read answers it; --read-all reads the rest")
                }
                (true, None, _) => Some("no sentence reaches the threshold"),
                (false, _, unread) => (unread > 0).then_some("--read-all reads the rest"),
            },
        })
    })
}

/// A sentence a line, each after its passage's id and its speaker's name if it has those.
fn lines(summary: &Summary) -> String {
    let line = |sentence: &ScoredSentence| {
        let source = sentence.source().map(|source| format!("[{source}] ")).unwrap_or_default();
        let speaker = sentence.speaker().map(|name| format!("{name}: ")).unwrap_or_default();
        format!("{source}{speaker}{}\n", sentence.text())
    };
    summary.selected().map(line).collect()
}

impl Options {
    fn check(&self) -> Outcome {
        let problem = if self.title.is_some()
            && self.query.kind().is_some_and(|kind| kind != QueryKind::Title)
        {
            "--title has no effect under that --query"
        } else if self.with_text && self.format != Format::Json {
            "--with-text needs --format json"
        } else if self.question.as_ref().is_some_and(|question| question.trim().is_empty()) {
            "--question is empty"
        } else if self.errors == Errors::Inline
            && (self.format != Format::Json || self.output_dir.is_some())
        {
            "--errors inline needs --format json, and no --output-dir"
        } else {
            return Ok(());
        };
        Err(Stop::Usage(problem.into()))
    }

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
                printable(&format!("==> {} <==\n{}\n", document.id(), lines(summary)))
            }
            Format::Text => printable(&lines(summary)),
        }
    }
}
