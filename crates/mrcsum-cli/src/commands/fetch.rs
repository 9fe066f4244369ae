use std::path::PathBuf;

use clap::Args;
use mrcsum::{ErrorKind, Loader};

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
    let loader = Loader::new().with_progress(console);
    for model in &options.models {
        match loader.fetch(model, options.output.as_deref()) {
            Ok(folders) if folders.is_empty() => {
                console.note(format_args!("{model} needs no download"))
            }
            Ok(folders) => folders
                .iter()
                .try_for_each(|folder| print(console, &format!("{}\n", folder.display())))?,
            Err(error) if error.kind() == ErrorKind::Setting => return Err(error.into()),
            Err(error) => console.fail(&crate::hints::explain(&error)),
        }
    }
    Ok(())
}
