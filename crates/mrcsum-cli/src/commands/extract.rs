use std::path::PathBuf;

use clap::Args;
use mrcsum::formats::Entry;

use super::{for_each, print, printable};
use crate::args::InputFlags;
use crate::console::Console;
use crate::inputs::{entries, has_several};
use crate::stop::Outcome;

#[derive(Args)]
pub(crate) struct Options {
    /// Documents, corpora or folders; - is standard input [default: -]
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let (several, entries) =
        has_several(entries(options.input.reader()?, &options.inputs, console)?, &options.inputs);
    for_each(entries, console, Entry::parse, |record| {
        let (id, document) = (printable(record.document().id()), record.document());
        console.warn_of(document.id(), document.warnings());
        // Each control character becomes as many bytes as it had, so that the offsets hold.
        let text: String = document
            .text()
            .chars()
            .map(|c| match c {
                '\u{80}'..='\u{9f}' => '¤',
                _ if c.is_control() && !c.is_ascii_whitespace() => '?',
                _ => c,
            })
            .collect();
        print(console, &if several { format!("==> {id} <==\n{text}\n\n") } else { text + "\n" })
    })
}
