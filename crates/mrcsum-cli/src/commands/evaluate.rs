use std::path::PathBuf;

use clap::Args;
use mrcsum::eval::{Comparison, Measurement, Report, html};
use mrcsum::formats::Entry;
use mrcsum::rouge::{Estimate, Scores};

use super::{for_each, print};
use crate::args::{Format, InferenceFlags, InputFlags, LengthFlags, entries};
use crate::console::Console;
use crate::json;
use crate::stop::Outcome;

#[derive(Args)]
pub(crate) struct Options {
    /// JSON Lines whose records have a summary; - is standard input
    corpus: PathBuf,
    /// A model to measure; repeat it to compare others with the first
    #[arg(long = "model", short, value_name = "MODEL", required = true)]
    models: Vec<String>,
    #[command(flatten)]
    length: LengthFlags,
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
    let models =
        options.models.iter().map(|name| loader.load(name)).collect::<Result<Vec<_>, _>>()?;
    let work = |entry: Entry| {
        let record = entry.parse()?;
        let reference = record.require_summary()?;
        models
            .iter()
            .map(|model| Measurement::take(model, record.document(), reference, length))
            .collect()
    };
    let mut comparison = Comparison::new(&options.models);
    let entries = entries(options.input.reader(), std::slice::from_ref(&options.corpus), console);
    for_each(entries, console, work, |row: Vec<_>| {
        comparison.add(&row);
        Ok(())
    })?;
    let reports = comparison.reports();
    if reports[0].documents == 0 {
        return Ok(());
    }
    let text = match options.format {
        Format::Text => table(&reports),
        Format::Json => reports.iter().map(json::report).collect(),
        Format::Html => {
            [html::START, &html::comparison(&options.corpus.to_string_lossy(), &reports), html::END]
                .concat()
        }
    };
    print(console, &text)
}

fn table(reports: &[Report]) -> String {
    let minus = format!("  minus {}", reports[0].model);
    let width = reports
        .iter()
        .map(|report| report.model.chars().count())
        .chain([minus.chars().count()])
        .max()
        .unwrap_or(0);
    let row = |name: &str, cells: [String; 4]| {
        format!("{name:<width$}{}", cells.map(|cell| format!("{cell:>15}")).concat())
    };
    let margin = |estimate: &Estimate| (estimate.high - estimate.low) / 2.0;
    let mut table = row("model", Scores::NAMES.map(String::from)) + "  sentences  words\n";
    for report in reports {
        table += &row(
            &report.model,
            report.scores.map(|score| format!("{:.2} ± {:.2}", score.mean, margin(&score))),
        );
        table += &format!("{:>11.1}{:>7.1}\n", report.sentences, report.words);
        if let Some(difference) = report.difference {
            table += &(row(
                &minus,
                difference.map(|gap| format!("{:+.2} ± {:.2}", gap.mean, margin(&gap))),
            ) + "\n");
        }
    }
    table
        + &format!(
            "documents: {}; mean F1, stemmed, with 95% bootstrap intervals\n",
            reports[0].documents
        )
}
