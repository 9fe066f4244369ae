//! The `mrcsum` command line: flags in, text out. `docs/cli.md` is its contract.
//!
//! It is a library so that the Python package can install the same command.

mod args;
mod commands;
mod compute;
mod console;
mod destination;
mod hints;
mod inputs;
mod journal;
mod json;
mod layout;
mod markdown;
mod output_file;
mod overlap;
mod stop;

use std::ffi::OsString;
use std::io::Write;

use clap::Parser;

use crate::args::{Cli, Command};
use crate::console::Console;
use crate::stop::{Outcome, Stop};

/// Runs the command with `arguments`, of which the first is its name, and returns its exit status.
/// Call it once, as a process's whole work: it sets up the global threads, and may exit.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    mrcsum::formats::silence_parser_panics();
    let cli = Cli::parse_from(arguments);
    let console = Console::new(cli.quiet);
    let outcome = run(cli, &console).and_then(|()| Ok(std::io::stdout().flush()?));
    console.clear();
    if outcome.is_ok() {
        console.close();
    }
    match outcome {
        Ok(()) | Err(Stop::ClosedPipe) => u8::from(console.has_failed()),
        Err(Stop::Failed(error)) => {
            console.fail(&hints::explain(&error));
            1
        }
        Err(Stop::Usage(message)) => {
            console.fail(&message);
            2
        }
    }
}

fn run(cli: Cli, console: &Console) -> Outcome {
    if let Some(threads) = cli.threads {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.into());
        pool.build_global()
            .map_err(|cause| Stop::Usage(format!("cannot start {threads} threads: {cause}")))?;
    }
    match cli.command {
        Command::Summarize(args) => commands::summarize::run(&args, console),
        Command::Extract(args) => commands::extract::run(&args, console),
        Command::Keywords(args) => commands::keywords::run(&args, console),
        Command::Topics(args) => commands::topics::run(&args, console),
        Command::Rouge(args) => commands::rouge::run(&args, console),
        Command::Label(args) => commands::label::run(&args, console),
        Command::Train(args) => commands::train::run(&args, console),
        Command::Fetch(args) => commands::fetch::run(&args, console),
        Command::Evaluate(args) => commands::evaluate::run(&args, console),
        Command::Completions(args) => commands::completions::run(&args, console),
    }
}
