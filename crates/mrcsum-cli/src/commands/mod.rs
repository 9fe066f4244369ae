//! One module for each subcommand: its flags, and what it prints.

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
    entries: Entries<'_>,
    console: &Console,
    work: impl Fn(Entry) -> mrcsum::Result<T> + Sync,
    mut emit: impl FnMut(T) -> Outcome,
) -> Outcome {
    let mut done = 0;
    mrcsum::map_in_order(entries, work, |result| {
        match result {
            Ok(value) => emit(value)?,
            Err(error) => console.fail(&error),
        }
        done += 1;
        console.count(done);
        Ok(())
    })
}

/// Whether there are two or more entries, and the entries again.
fn has_several(mut entries: Entries<'_>) -> (bool, Entries<'_>) {
    let first: Vec<_> = entries.by_ref().take(2).collect();
    (first.len() > 1, Box::new(first.into_iter().chain(entries)))
}

fn print(console: &Console, text: &str) -> Outcome {
    Ok(console.suspend(|| std::io::stdout().write_all(text.as_bytes()))?)
}

/// `text` with no control characters but line breaks, since a document must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
}
