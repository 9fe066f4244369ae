use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use mrcsum::formats::{Entry, Reader};
use mrcsum::rouge::{Estimate, Scores, is_non_latin};

use super::{for_each, print};
use crate::args::{PlainFormat, RougeFlags};
use crate::console::Console;
use crate::inputs::entries;
use crate::json;
use crate::stop::Outcome;

#[derive(Args)]
pub(crate) struct Options {
    /// JSON Lines of {id, reference, candidate}, a sentence a line in each text; - is standard input
    pairs: PathBuf,
    /// Text gives the means; JSON gives every pair
    #[arg(long, value_enum, default_value_t = PlainFormat::Text)]
    format: PlainFormat,
    #[command(flatten)]
    rouge: RougeFlags,
    /// The largest text to accept
    #[arg(long, value_name = "N", default_value_t = Reader::MAX_BYTES)]
    max_bytes: usize,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let rouge = options.rouge.scorer();
    let work = |entry: Entry| {
        entry.parse_pair().map(|pair| (rouge.score(&pair.reference, &pair.candidate), pair))
    };
    let (mut all, mut tokenizers) = (Vec::new(), BTreeSet::new());
    let entries = entries(
        Reader::new().with_max_bytes(options.max_bytes),
        std::slice::from_ref(&options.pairs),
        console,
    )?;
    for_each(entries, console, work, |(scores, pair)| {
        if options.rouge.is_ascii_only()
            && (is_non_latin(&pair.reference) || is_non_latin(&pair.candidate))
        {
            console.warn(format_args!(
                "{}: the compatible tokenizer drops text that is not Latin",
                pair.id
            ));
        }
        let tokenizer = rouge.tokenizer(&pair.reference, &pair.candidate).name();
        if options.format == PlainFormat::Json {
            return print(console, &json::rouge(&pair.id, &scores, tokenizer, rouge.stems()));
        }
        tokenizers.insert(tokenizer);
        all.push(scores.all());
        Ok(())
    })?;
    if all.is_empty() {
        return Ok(());
    }

    let mut table =
        format!("{:<9} {:>9} {:>7} {:>7}   95% interval of F1\n", "", "precision", "recall", "F1");
    for (metric, name) in Scores::NAMES.into_iter().enumerate() {
        let column = |part: fn(&mrcsum::rouge::Score) -> f64| {
            all.iter().map(move |scores| 100.0 * part(&scores[metric]))
        };
        let [precision, recall] = [column(|score| score.precision), column(|score| score.recall)]
            .map(|column| column.sum::<f64>() / all.len() as f64);
        let Estimate { mean, low, high, .. } =
            Estimate::of(&column(|score| score.f1).collect::<Vec<_>>(), 0);
        table += &format!(
            "{name:<9} {precision:>9.2} {recall:>7.2} {mean:>7.2}   {low:.2} to {high:.2}\n"
        );
    }
    let stemming = if rouge.stems() { "stemmed" } else { "not stemmed" };
    print(
        console,
        &format!(
            "{table}pairs: {}; tokenizer: {}; {stemming}\n",
            all.len(),
            Vec::from_iter(tokenizers).join(" and ")
        ),
    )
}
