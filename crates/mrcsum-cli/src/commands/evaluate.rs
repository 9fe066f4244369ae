use std::path::{Path, PathBuf};

use clap::Args;
use mrcsum::eval::{Answers, Comparison, Difference, Report, html};
use mrcsum::rouge::{Estimate, Scores};
use mrcsum::{Evaluation, Loader};

use super::{print, printable, warn_of_unused};
use crate::args::{Format, InputFlags, LengthFlags, QueryFlags, QuestionField, RougeFlags};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::inputs::entries;
use crate::overlap::check_apart;
use crate::stop::Outcome;
use crate::{json, output_file};

#[derive(Args)]
pub(crate) struct Options {
    /// A corpus or a folder whose records have a summary, or a question and its extract; - is standard input
    corpus: PathBuf,
    /// A model, `oracle`, or a file of another system's summaries; repeat it to compare others with the first
    #[arg(long = "model", short, visible_alias = "outputs", value_name = "MODEL", required = true)]
    models: Vec<String>,
    #[command(flatten)]
    length: LengthFlags,
    #[command(flatten)]
    query: QueryFlags,
    #[command(flatten)]
    question: QuestionField,
    #[command(flatten)]
    rouge: RougeFlags,
    /// The seed of the intervals and the tests
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Keep the encoder's states here, for other lengths, other heads or a stopped run to reuse
    #[arg(long, value_name = "DIR")]
    cache: Option<PathBuf>,
    #[command(flatten)]
    inference: InferenceFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let (length, reader) =
        (options.length.length()?, options.question.add_to(options.input.reader()?));
    let read: Vec<_> = options
        .models
        .iter()
        .map(PathBuf::from)
        .chain(options.inference.files())
        .chain(options.length.tokenizer_file())
        .chain([options.corpus.clone()])
        .collect();
    options.output.iter().try_for_each(|output| check_apart(output, &read))?;
    let reserved = options.output.as_deref().map(output_file::reserve).transpose()?;
    let loader = options.cache.iter().fold(options.inference.loader(console)?, Loader::with_cache);
    let loader = options.query.kind().into_iter().fold(loader, Loader::with_query);
    let downloads = console.downloads();
    let mut evaluation =
        Evaluation::new(length).with_rouge(options.rouge.scorer()).with_progress(&downloads);
    if let Some(counter) = options.length.token_counter(false, console)? {
        evaluation = evaluation.with_token_counter(counter);
    }
    let mut uses = Vec::new();
    for name in &options.models {
        // A built-in name has no dot, and comes before a file of that name.
        let is_file = name.contains(['.', '/', '\\']) && Path::new(name).is_file();
        evaluation = match name.as_str() {
            "oracle" => evaluation.with_oracle(),
            _ if is_file => evaluation.with_outputs(name, reader.outputs(name)?),
            _ => evaluation
                .with_model(name, loader.load(name).inspect(|model| uses.push(model.uses()))?),
        };
    }
    let given = options.inference.given().chain(options.query.kind().and(Some("--query")));
    warn_of_unused(given.chain(options.cache.as_ref().and(Some("--cache"))), &uses, console);
    let entries = entries(reader, std::slice::from_ref(&options.corpus), console)?;
    let comparison = evaluation.run(entries, |scored| {
        console.count(scored.as_ref().err().and_then(|error| console.unless_empty(error)));
        Ok(())
    });
    let comparison = comparison?.with_seed(options.seed);
    if comparison.measurements().all(<[_]>::is_empty) {
        return Ok(());
    }
    let text = match options.format {
        Format::Text => printable(&(answers(&comparison) + &table(&comparison))),
        Format::Json => {
            let method = comparison.method();
            comparison.reports().iter().map(|report| json::report(report, &method)).collect()
        }
        Format::Html => {
            html::page(&html::comparison(&options.corpus.to_string_lossy(), &comparison))
        }
    };
    drop(reserved);
    match &options.output {
        Some(path) => output_file::replace(path, &text),
        None => print(console, &text),
    }
}

/// The table for a corpus of questions, and nothing for another.
fn answers(comparison: &Comparison) -> String {
    let reports = comparison.reports();
    let rows: Vec<(&str, Answers)> =
        reports.iter().filter_map(|report| Some((&*report.model, report.answers?))).collect();
    let Some((_, first)) = rows.first() else { return String::new() };
    let width = rows.iter().map(|(name, _)| name.chars().count()).fold("model".len(), usize::max);
    let row = |name: &str, cells: [String; 6]| {
        format!("{name:<width$}{}\n", cells.map(|cell| format!("{cell:>15}")).concat())
    };
    let mut table = row("model", first.cells().map(|(heading, _)| heading.into()));
    table.extend(
        rows.iter().map(|(name, answers)| row(name, answers.cells().map(|(_, cell)| cell))),
    );
    table
        + &format!(
            "questions: {} with an answer, {} without\n\n",
            first.answerable, first.unanswerable
        )
}

fn table(comparison: &Comparison) -> String {
    let reports = comparison.reports();
    let minus = format!("  minus {}", reports[0].model);
    let names = reports.iter().map(|report| &report.model).chain([&minus]);
    let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
    let has_extracts = reports.iter().any(|report| report.extract_f1.is_some());
    let row = |name: &str, mut cells: Vec<String>| {
        cells.resize(Scores::NAMES.len() + usize::from(has_extracts), String::new());
        format!(
            "{name:<width$}{}",
            cells.iter().map(|cell| format!("{cell:>15}")).collect::<String>()
        )
    };
    let margin = |estimate: &Estimate| (estimate.high - estimate.low) / 2.0;
    let headings = Scores::NAMES.into_iter().chain(["extract F1"]).map(String::from);
    let mut table = row("model", headings.collect()) + "  sentences  words    docs/s\n";
    for report in &reports {
        let Report { sentences, words, .. } = report;
        let scores = report.scores.iter().chain(&report.extract_f1);
        let scores = scores.map(|score| format!("{:.2} ± {:.2}", score.mean, margin(score)));
        let speed = report.documents_per_second.map(|speed| format!("{speed:>10.1}"));
        table += &row(&report.model, scores.collect());
        table += &format!("{sentences:>11.1}{words:>7.1}{}\n", speed.unwrap_or_default());
        if let Some(difference) = &report.difference {
            let gaps = || difference.iter().chain(&report.extract_difference);
            let gap = |Difference { estimate, .. }: &Difference| {
                format!("{:+.2} ± {:.2}", estimate.mean, margin(estimate))
            };
            table += &(row(&minus, gaps().map(gap).collect()) + "\n");
            table +=
                &(row("  p", gaps().map(|gap| format!("{:.4}", gap.p_value)).collect()) + "\n");
        }
    }
    table + &format!("documents: {}; {}\n", reports[0].documents, comparison.method())
}
