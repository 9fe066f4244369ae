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

fn print(console: &Console, text: &str) -> Outcome {
    Ok(console.suspend(|| std::io::stdout().write_all(text.as_bytes()))?)
}

/// `text` with no control characters but line breaks, since a document must not drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
