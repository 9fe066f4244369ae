//! No output may be written over what the run reads.

use std::path::{Path, PathBuf};

use crate::output_file::is_device;
use crate::stop::{Outcome, Stop};

/// The files that a model's or an encoder's `folder` consists of. Others may be written beside them.
pub(crate) fn model_files(folder: impl AsRef<Path>) -> impl Iterator<Item = PathBuf> {
    const ENDINGS: [&str; 7] = [
        ".safetensors",
        ".bin",
        "config.json",
        "vocabulary.json",
        "tokenizer.json",
        "vocab.txt",
        "metrics.jsonl",
    ];
    let files =
        folder.as_ref().read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    files.filter(|path| ENDINGS.iter().any(|ending| path.to_string_lossy().ends_with(ending)))
}

/// Refuses an output that is one of the inputs, or that they would take in.
pub(crate) fn check_apart(output: &Path, inputs: &[PathBuf]) -> Outcome {
    if is_device(output) {
        return Ok(());
    }
    let absolute = std::path::absolute(output).unwrap_or_else(|_| output.into());
    let Some(resolved) = absolute
        .ancestors()
        .find_map(|path| path.canonicalize().ok().map(|real| (real, path == absolute)))
    else {
        return Ok(());
    };
    let overlaps = |input: &&PathBuf| {
        let holds =
            |input: PathBuf| resolved.0.starts_with(&input) && (resolved.1 || input.is_dir());
        // A hard link is the same file by another name.
        input.canonicalize().is_ok_and(holds)
            || input.is_file() && same_file::is_same_file(input, output).unwrap_or(false)
    };
    // Standard input may be a file too, and on Unix this is its name.
    let standard = PathBuf::from("/dev/stdin");
    match inputs.iter().chain([&standard]).find(overlaps) {
        Some(input) => Err(Stop::Usage(format!(
            "the output {} would be read as the input {}: choose another",
            output.display(),
            input.display()
        ))),
        None => Ok(()),
    }
}
