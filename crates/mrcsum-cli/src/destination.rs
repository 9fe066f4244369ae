//! Where `summarize` writes: standard output, one file, or a file for each document.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use mrcsum::Error;

use crate::stop::{Outcome, Stop};

pub(crate) enum Destination {
    Standard,
    File { path: PathBuf, file: File },
    Folder { path: PathBuf, extension: &'static str, taken: HashSet<String> },
}

/// The documents that a stopped run had written: how many of each id.
pub(crate) type Finished = HashMap<String, usize>;

impl Destination {
    pub(crate) fn create(path: &Path) -> Outcome<Self> {
        Ok(Self::File {
            path: path.into(),
            file: File::create(path).map_err(|error| Error::io(path, error))?,
        })
    }

    /// Opens JSON output to add to it, dropping a last line that was cut off.
    pub(crate) fn resume(path: &Path, model: &str) -> Outcome<(Self, Finished)> {
        let failed = |error| Error::io(path, error);
        let file =
            File::options().create(true).read(true).append(true).open(path).map_err(failed)?;
        let (mut reader, mut line) = (BufReader::new(&file), Vec::new());
        let (mut finished, mut whole) = (Finished::new(), 0);
        for number in 1.. {
            line.clear();
            reader.read_until(b'\n', &mut line).map_err(failed)?;
            let opening = br#"{"id":"#;
            if !line.ends_with(b"\n") && (line.starts_with(opening) || opening.starts_with(&line)) {
                break;
            }
            let row: serde_json::Value = serde_json::from_slice(&line).unwrap_or_default();
            let Some(id) = row["id"].as_str().filter(|_| model == "auto" || row["model"] == model)
            else {
                return Err(Stop::Usage(format!(
                    "{}:{number}: not JSON output of the model {model}, so it cannot be resumed",
                    path.display()
                )));
            };
            *finished.entry(id.into()).or_default() += 1;
            whole += line.len() as u64;
        }
        file.set_len(whole).map_err(failed)?;
        Ok((Self::File { path: path.into(), file }, finished))
    }

    pub(crate) fn folder(path: &Path, extension: &'static str) -> Outcome<Self> {
        std::fs::create_dir_all(path).map_err(|error| Error::io(path, error))?;
        Ok(Self::Folder { path: path.into(), extension, taken: HashSet::new() })
    }

    /// Writes `text`, which is about the document `id`.
    pub(crate) fn write(&mut self, id: &str, text: &str) -> Outcome {
        match self {
            Self::Standard => std::io::stdout().write_all(text.as_bytes())?,
            Self::File { path, file } => {
                file.write_all(text.as_bytes()).map_err(|error| Error::io(path, error))?
            }
            Self::Folder { path, extension, taken } => {
                let stem = file_stem(id);
                let mut name = stem.clone();
                // In lower case, since some file systems do not tell the cases apart.
                for copy in 2.. {
                    if taken.insert(name.to_lowercase()) {
                        break;
                    }
                    name = format!("{stem}-{copy}");
                }
                let path = path.join(format!("{name}.summary.{extension}"));
                std::fs::write(&path, text).map_err(|error| Error::io(&path, error))?;
            }
        }
        Ok(())
    }
}

/// A name that is safe on any file system and cannot leave its folder.
fn file_stem(id: &str) -> String {
    let name = id.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or(id);
    let name = name.strip_suffix(".txt").unwrap_or(name).trim_start_matches(['.', '-']);
    let name = &name[..name.floor_char_boundary(150)];
    let safe = name.replace(|c: char| !c.is_alphanumeric() && !"-_. ".contains(c), "_");
    if safe.is_empty() { "document".into() } else { safe }
}

/// Refuses an output that is one of the inputs, or that they would take in.
pub(crate) fn check_apart(output: &Path, inputs: &[PathBuf]) -> Outcome {
    let absolute = std::path::absolute(output).unwrap_or_else(|_| output.into());
    let Some(resolved) = absolute
        .ancestors()
        .find_map(|path| path.canonicalize().ok().map(|real| (real, path == absolute)))
    else {
        return Ok(());
    };
    let overlaps = |input: &&PathBuf| {
        input
            .canonicalize()
            .is_ok_and(|input| resolved.0.starts_with(&input) && (resolved.1 || input.is_dir()))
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
