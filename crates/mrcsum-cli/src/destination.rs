//! Where a command writes: standard output, one file, or a file for each document.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use mrcsum::Error;
use mrcsum::formats::{Entries, Entry};

use crate::console::Console;
use crate::journal::{Settings, checksum};
use crate::json;
use crate::output_file::{OutputFile, is_device};
use crate::stop::{Outcome, Stop};

#[derive(Args)]
pub(crate) struct OutputFlags {
    /// Write to this file
    #[arg(long, short, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
    /// Go on with the --output of a run that was stopped
    #[arg(long, requires = "output")]
    resume: bool,
}

impl OutputFlags {
    /// The destination, and those of `entries` that it does not have yet.
    pub(crate) fn open(
        &self,
        settings: impl FnOnce() -> Outcome<Vec<(&'static str, String)>>,
        entries: Entries<'static>,
        console: &Console,
    ) -> Outcome<(Destination, Entries<'static>)> {
        let Some(path) = &self.output else { return Ok((Destination::Standard, entries)) };
        let mut entries = entries.peekable();
        let unread: Vec<_> = std::iter::from_fn(|| entries.next_if(Result::is_err)).collect();
        // Mistyped names should not empty the file.
        if entries.peek().is_none() {
            return Ok((Destination::Nowhere, Box::new(unread.into_iter())));
        }
        let entries: Entries<'static> = Box::new(unread.into_iter().chain(entries));
        let named = settings()?.into_iter().map(|(name, value)| (name.into(), value));
        let settings: Settings = named.collect();
        let (file, entries) = match self.resume {
            true => OutputFile::resume(path, &settings, entries, console)?,
            false => (OutputFile::create(path, &settings, console)?, entries),
        };
        Ok((Destination::File(file), entries))
    }
}

pub(crate) enum Destination {
    Nowhere,
    Standard,
    File(OutputFile),
    Folder { path: PathBuf, extension: &'static str, taken: HashSet<String> },
}

/// What is written about one document.
pub(crate) struct Piece {
    pub(crate) id: String,
    pub(crate) text: String,
    pub(crate) warnings: Vec<String>,
    /// A result that its text cannot show.
    pub(crate) notice: Option<&'static str>,
}

/// Where the error of a failed entry goes.
#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Errors {
    /// To standard error
    Stderr,
    /// Also into the output, as a line {id, error} in the record's place
    Inline,
}

impl Destination {
    pub(crate) fn folder(path: &Path, extension: &'static str) -> Outcome<Self> {
        std::fs::create_dir_all(path).map_err(|error| Error::io(path, error))?;
        Ok(Self::Folder { path: path.into(), extension, taken: HashSet::new() })
    }

    /// Writes what `work` makes of each entry, in order. One stream has the `frame` around it all. A
    /// failed entry is reported, and the rest go on.
    pub(crate) fn fill(
        mut self,
        entries: Entries<'static>,
        frame: [&str; 2],
        errors: Errors,
        console: &Console,
        work: impl Fn(Entry) -> mrcsum::Result<Piece> + Sync,
    ) -> Outcome {
        let is_file = matches!(self, Self::File(_));
        match &mut self {
            Self::Standard => self.write("", frame[0])?,
            Self::File(file) => file.begin(frame)?,
            Self::Folder { .. } | Self::Nowhere => {}
        }
        let work = |entry: Entry| {
            let (input, copy) = (
                checksum(is_file.then_some(&entry)),
                (errors == Errors::Inline).then(|| entry.clone()),
            );
            let piece = work(entry);
            Ok((input, copy.filter(|_| piece.is_err()).map(|entry| entry.id()), piece))
        };
        for result in mrcsum::map_in_order(entries, work) {
            let (input, id, piece) =
                result.unwrap_or_else(|error| (checksum(None), None, Err(error)));
            match &piece {
                Ok(Piece { id, text, warnings, notice }) => {
                    console.warn_of(id, warnings);
                    self.show(id, text, console)?;
                    notice.iter().for_each(|notice| console.tell_of(id, notice));
                }
                Err(error) if errors == Errors::Inline => {
                    self.show("", &json::failure(id.as_deref(), error), console)?
                }
                Err(_) => {}
            }
            if let Self::File(file) = &mut self {
                file.mark(input, piece.as_ref().err())?;
            }
            console.count(piece.as_ref().err());
        }
        match self {
            Self::Standard => console.suspend(|| self.write("", frame[1])),
            Self::File(mut file) => {
                file.write(frame[1]).and_then(|()| file.finish(console.has_failed()))
            }
            Self::Folder { .. } | Self::Nowhere => Ok(()),
        }
    }

    /// [`Destination::write`], with any bar out of the way.
    fn show(&mut self, id: &str, text: &str, console: &Console) -> Outcome {
        match self {
            Self::Standard => console.suspend(|| self.write(id, text)),
            _ => self.write(id, text),
        }
    }

    /// Writes `text`, which is about the document `id`.
    fn write(&mut self, id: &str, text: &str) -> Outcome {
        match self {
            Self::Nowhere => {}
            Self::Standard => std::io::stdout().write_all(text.as_bytes())?,
            Self::File(file) => file.write(text)?,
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
