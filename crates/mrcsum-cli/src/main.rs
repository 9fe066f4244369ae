//! The `mrcsum` command line: flags in, text out. `docs/cli.md` is its contract.

mod args;
mod commands;
mod compute;
mod console;
mod destination;
mod hints;
mod inputs;
mod journal;
mod json;
mod output_file;
mod overlap;
mod stop;

use std::process::ExitCode;

use clap::Parser;

use crate::args::{Cli, Command};
use crate::console::Console;
use crate::stop::{Outcome, Stop};

fn main() -> ExitCode {
    keep_candle_on_our_threads();
    mrcsum::formats::silence_parser_panics();
    let cli = Cli::parse();
    let console = Console::new(cli.quiet);
    let outcome = run(cli, &console);
    console.clear();
    if outcome.is_ok() {
        console.close();
    }
    match outcome {
        Ok(()) | Err(Stop::ClosedPipe) => ExitCode::from(u8::from(console.has_failed())),
        Err(Stop::Failed(error)) => {
            console.fail(&hints::explain(&error));
            ExitCode::FAILURE
        }
        Err(Stop::Usage(message)) => {
            console.fail(&message);
            ExitCode::from(2)
        }
    }
}

/// candle's own threads, which sum gradients, spin on the cores that ours are working on.
#[allow(unsafe_code)]
fn keep_candle_on_our_threads() {
    // SAFETY: `main` calls this first, when there is no other thread to read the environment.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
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
