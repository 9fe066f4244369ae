use clap::{Args, CommandFactory};
use clap_complete::Shell;

use super::print;
use crate::args::Cli;
use crate::console::Console;
use crate::stop::Outcome;

#[derive(Args)]
pub(crate) struct Options {
    /// The shell
    shell: Shell,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(options.shell, &mut Cli::command(), "mrcsum", &mut script);
    print(console, &String::from_utf8_lossy(&script))
}
