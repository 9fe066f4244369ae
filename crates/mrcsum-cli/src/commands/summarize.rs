use std::path::{Path, PathBuf};

use clap::Args;
use mrcsum::formats::{Entries, Entry};
use mrcsum::{Document, Loader, Progress, QueryKind, Questions, Summarizer, Summary};

use super::{for_each, print, warn_of_unused};
use crate::args::{InputFlags, LengthFlags, QueryFlags, QuestionField, setting};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::destination::{Destination, Errors, OutputFlags, Piece};
use crate::inputs::{entries, has_several};
use crate::layout::{Company, Format, LayoutFlags};
use crate::overlap::{check_apart, model_files};
use crate::stop::{Outcome, Stop};
use crate::{journal, output_file};

#[derive(Args)]
pub(crate) struct Options {
    /// Documents, corpora or folders; - is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// auto, general, news, news-large, paper, multilingual, lite, lead, lexrank, lsa, textrank, or a
    /// model folder; for questions, focus, focus-multilingual or bm25
    #[arg(long, short, default_value = "auto")]
    model: String,
    /// Summarize all inputs as one
    #[arg(
        long,
        conflicts_with_all = ["by_section", "errors", "options_field", "output_dir", "question_field", "resume"]
    )]
    merge: bool,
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
    #[command(flatten)]
    layout: LayoutFlags,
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
    let began = options.output.began_with();
    let replaced = began.as_ref().and_then(|began| journal::replaced(&options.model, began));
    let inference = options.inference.resuming(began);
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

    let (layout, downloads) = (&options.layout, console.downloads());
    let is_one = !several || options.merge;
    let progress: &dyn Progress = if is_one { console } else { &downloads };
    let company = match (&options.output_dir, is_one) {
        (Some(_), _) => Company::None,
        (None, _) if options.merge => Company::None,
        (None, true) => Company::Frame,
        (None, false) => Company::Others,
    };
    let summarize = |mut document: Document, length| {
        if let Some(question) = &options.question {
            document = document.with_question(question);
        }
        if let Some(title) = &options.title {
            document = document.with_title(title);
        }
        if let Some(counter) = &counter {
            document = document.with_token_counter(counter.clone());
        }
        let summary = match layout.by_section {
            true => model.summarize_by_section(&document, length, progress)?,
            false => model.summarize_with_progress(&document, length, progress)?,
        };
        Ok(Piece {
            id: document.id().into(),
            text: layout.render(&document, &summary, company),
            warnings: summary.warnings().to_vec(),
            notice: notice(&summary, layout.is_prose()),
        })
    };
    if options.merge {
        let summarize = |document| summarize(document, length);
        return merge(Box::new(entries), options.output.output.as_deref(), console, summarize);
    }

    let settings = || {
        let mut checksum = format!("{:.16}", loader.checksum(&options.model)?);
        if is_asked && options.model == "auto" {
            // That of `auto` covers only the models that summarize, as stored journals expect.
            for model in ["focus", "focus-multilingual"] {
                checksum += &loader.checksum(model)?[..16];
            }
        }
        if let Some(earlier) = replaced {
            let name = &options.model;
            console.warn(format_args!(
                "an earlier release's `{name}` began it, and this one's goes on"
            ));
            checksum = earlier;
        }
        let mut settings = vec![
            ("the command", "summarize".into()),
            (journal::MODEL, checksum),
            ("the length", format!("{length:?}")),
            ("--query", format!("{:?}", query.unwrap_or(QueryKind::Title))),
            ("--title", setting(&options.title)),
            ("--question", setting(&options.question)),
            ("--question-field", setting(&options.question_field.question_field)),
            ("--options-field", setting(&options.options_field)),
            ("--budget-tokenizer", options.length.tokenizer_setting()),
            ("--errors", format!("{:?}", options.errors)),
            ("--format", layout.extension().into()),
            ("--with-text", layout.with_text.to_string()),
            ("--by-section", layout.by_section.to_string()),
            ("the use of headings", (several && layout.is_prose()).to_string()),
        ];
        settings.extend(inference.settings().into_iter().chain(options.input.settings()));
        Ok(settings)
    };
    let (destination, entries) = match &options.output_dir {
        Some(folder) => (
            Destination::folder(folder, layout.extension(), &options.inputs)?,
            Box::new(entries) as _,
        ),
        None => options.output.open(settings, Box::new(entries), console)?,
    };
    destination.fill(entries, layout.frame(), options.errors, console, |entry: Entry| {
        let record = entry.parse()?;
        let own = options.options_field.as_ref().map(|name| record.length(name)).transpose()?;
        let document = match options.question {
            Some(_) => record.into_document(),
            None => model.document_of(record)?,
        };
        summarize(document, own.flatten().unwrap_or(length))
    })
}

/// Writes one summary of all `entries` that can be read. The others are reported.
fn merge(
    entries: Entries<'static>,
    output: Option<&Path>,
    console: &Console,
    summarize: impl Fn(Document) -> mrcsum::Result<Piece>,
) -> Outcome {
    let mut parts = Vec::new();
    for_each(entries, console, Entry::parse, |record| {
        parts.push(record.into_document());
        Ok(())
    })?;
    if parts.is_empty() && console.has_failed() {
        return Ok(());
    }
    let Piece { id, text, warnings, notice } = summarize(Document::join(parts).with_id("merged"))?;
    console.warn_of(&id, &warnings);
    output.map_or_else(|| print(console, &text), |path| output_file::replace(path, &text))?;
    notice.iter().for_each(|notice| console.tell_of(&id, notice));
    Ok(())
}

/// What the output cannot show. Only prose is blank where nothing was selected.
fn notice(summary: &Summary, is_prose: bool) -> Option<&'static str> {
    let is_silent = is_prose && summary.selected().next().is_none();
    match (is_silent, summary.answered(), summary.unread()) {
        (true, Some(_), 0) => Some("nothing here answers it"),
        (true, Some(_), _) => Some("nothing that was read answers it; --read-all reads the rest"),
        (true, None, _) => Some("no sentence reaches the threshold"),
        (false, _, unread) => (unread > 0).then_some("--read-all reads the rest"),
    }
}

impl Options {
    fn check(&self) -> Outcome {
        let problem = if self.title.is_some()
            && self.query.kind().is_some_and(|kind| kind != QueryKind::Title)
        {
            "--title has no effect under that --query"
        } else if self.layout.with_text && self.layout.format != Format::Json {
            "--with-text needs --format json"
        } else if self.question.as_ref().is_some_and(|question| question.trim().is_empty()) {
            "--question is empty"
        } else if self.errors == Errors::Inline
            && (self.layout.format != Format::Json || self.output_dir.is_some())
        {
            "--errors inline needs --format json, and no --output-dir"
        } else {
            return Ok(());
        };
        Err(Stop::Usage(problem.into()))
    }
}
