//! One module for each subcommand: its flags, and what it prints.

pub(crate) mod completions;
pub(crate) mod evaluate;
pub(crate) mod extract;
pub(crate) mod fetch;
pub(crate) mod keywords;
pub(crate) mod label;
pub(crate) mod rouge;
pub(crate) mod summarize;
pub(crate) mod topics;
pub(crate) mod train;

use std::io::Write;

use mrcsum::Uses;
use mrcsum::formats::{Entries, Entry};

use crate::console::Console;
use crate::stop::Outcome;

/// Runs `work` on every entry and `emit` on its results, in order. A failed entry is reported, and
/// the rest go on.
fn for_each<T: Send>(
    entries: Entries<'static>,
    console: &Console,
    work: impl Fn(Entry) -> mrcsum::Result<T> + Sync,
    mut emit: impl FnMut(T) -> Outcome,
) -> Outcome {
    for result in mrcsum::map_in_order(entries, work) {
        match result {
            Ok(value) => emit(value).map(|()| console.count(None))?,
            Err(error) => console.count(Some(&error)),
        }
    }
    Ok(())
}

/// Warns of the `flags` that none of the `models` has a use for.
fn warn_of_unused<'a>(flags: impl Iterator<Item = &'a str>, models: &[Uses], console: &Console) {
    for flag in flags {
        let (lacked, is_used): (_, fn(&Uses) -> bool) = match flag {
            "--query" => ("takes no query", |uses| uses.query),
            "--title" => ("does not read the title", |uses| uses.title),
            _ => ("has no encoder", |uses| uses.encoder),
        };
        if !models.iter().any(is_used) {
            console.warn(format_args!("{flag} has no effect on the result: the model {lacked}"));
        }
    }
}

fn print(console: &Console, text: &str) -> Outcome {
    Ok(console.suspend(|| std::io::stdout().write_all(text.as_bytes()))?)
}

/// `text` with no control characters but line breaks, since a document must not drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
