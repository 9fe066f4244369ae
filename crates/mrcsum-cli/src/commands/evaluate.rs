use std::path::PathBuf;

use clap::Args;
use mrcsum::eval::{Comparison, Measurement, Report, html};
use mrcsum::formats::Entry;
use mrcsum::rouge::{Estimate, Scores};
use mrcsum::{Loader, Summarizer};

use super::{for_each, print};
use crate::args::{Format, InputFlags, LengthFlags, QueryFlags, RougeFlags, entries};
use crate::compute::InferenceFlags;
use crate::console::Console;
use crate::json;
use crate::stop::Outcome;

#[derive(Args)]
pub(crate) struct Options {
    /// A corpus or a folder whose records have a summary; - is standard input
    corpus: PathBuf,
    /// A model to measure; repeat it to compare others with the first
    #[arg(long = "model", short, value_name = "MODEL", required = true)]
    models: Vec<String>,
    #[command(flatten)]
    length: LengthFlags,
    #[command(flatten)]
    query: QueryFlags,
    #[command(flatten)]
    rouge: RougeFlags,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    #[command(flatten)]
    inference: InferenceFlags,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let (length, loader) = (options.length.length()?, options.inference.loader(console)?);
    let loader = options.query.kind().into_iter().fold(loader, Loader::query);
    let (rouge, downloads) = (options.rouge.scorer(), console.downloads());
    let models =
        options.models.iter().map(|name| loader.load(name)).collect::<Result<Vec<_>, _>>()?;
    let work = |entry: Entry| {
        let record = entry.parse()?;
        let (reference, extract) = (record.require_summary()?, record.extract()?);
        let measure = |model: &mrcsum::Model| {
            let summary = model.summarize_with_progress(record.document(), length, &downloads)?;
            Ok(Measurement::new(&summary, &rouge, reference, extract.as_deref()))
        };
        models.iter().map(measure).collect()
    };
    let mut comparison = Comparison::new(&options.models);
    let entries = entries(options.input.reader()?, std::slice::from_ref(&options.corpus), console);
    for_each(entries, console, work, |row: Vec<_>| {
        comparison.add(&row);
        Ok(())
    })?;
    let reports = comparison.reports();
    if reports[0].documents == 0 {
        return Ok(());
    }
    let method = options.rouge.method();
    let text = match options.format {
        Format::Text => table(&reports, &method),
        Format::Json => reports.iter().map(json::report).collect(),
        Format::Html => {
            let table = html::comparison(&options.corpus.to_string_lossy(), &reports, &method);
            [html::START, &table, html::END].concat()
        }
    };
    print(console, &text)
}

fn table(reports: &[Report], method: &str) -> String {
    let minus = format!("  minus {}", reports[0].model);
    let names = reports.iter().map(|report| &report.model).chain([&minus]);
    let width = names.map(|name| name.chars().count()).max().unwrap_or(0);
    let row = |name: &str, cells: &mut dyn Iterator<Item = String>| {
        format!("{name:<width$}{}", cells.map(|cell| format!("{cell:>15}")).collect::<String>())
    };
    let margin = |estimate: &Estimate| (estimate.high - estimate.low) / 2.0;
    let headings = Scores::NAMES.into_iter().chain(reports[0].extract_f1.map(|_| "extract F1"));
    let mut table = row("model", &mut headings.map(String::from)) + "  sentences  words\n";
    for report in reports {
        let scores = report.scores.iter().chain(&report.extract_f1);
        table += &row(
            &report.model,
            &mut scores.map(|score| format!("{:.2} ± {:.2}", score.mean, margin(score))),
        );
        table += &format!("{:>11.1}{:>7.1}\n", report.sentences, report.words);
        if let Some(difference) = &report.difference {
            let gaps = difference.iter().chain(&report.extract_difference);
            table += &(row(
                &minus,
                &mut gaps.map(|gap| format!("{:+.2} ± {:.2}", gap.mean, margin(gap))),
            ) + "\n");
        }
    }
    let documents = reports[0].documents;
    table + &format!("documents: {documents}; mean F1, {method}, with 95% bootstrap intervals\n")
}
