use std::path::PathBuf;

use clap::Args;
use mrcsum::Loader;

use super::print;
use crate::console::Console;
use crate::stop::Outcome;

#[derive(Args)]
pub(crate) struct Options {
    /// Model names or folders
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<String>,
    /// Also copy the encoder into this folder, for use with --encoder
    #[arg(long, short, value_name = "DIR")]
    output: Option<PathBuf>,
}

pub(crate) fn run(options: &Options, console: &Console) -> Outcome {
    let loader = Loader::new().progress(console);
    for model in &options.models {
        match loader.fetch(model, options.output.as_deref()) {
            Ok(Some(folder)) => print(console, &format!("{}\n", folder.display()))?,
            Ok(None) => console.note(format_args!("{model} needs no download")),
            Err(error) => console.fail(&error),
        }
    }
    Ok(())
}
