//! Where a command writes: standard output, one file, or a file for each document.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use mrcsum::Error;
use mrcsum::formats::{Entries, Entry};

use crate::console::Console;
use crate::journal::{Journal, Settings, checksum};
use crate::json;
use crate::output_file::OutputFile;
use crate::stop::Outcome;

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
    /// The settings of the run that is to be resumed.
    pub(crate) fn began_with(&self) -> Option<Settings> {
        self.output.as_deref().filter(|_| self.resume).and_then(Journal::settings)
    }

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
        // Mistyped names should not cost the journal its marks.
        if self.resume && entries.peek().is_none() {
            return Ok((Destination::Nowhere, Box::new(unread.into_iter())));
        }
        let entries: Entries<'static> = Box::new(unread.into_iter().chain(entries));
        let named = settings()?.into_iter().map(|(name, value)| (name.into(), value));
        let settings: Settings = named.collect();
        if !self.resume {
            return Ok((
                Destination::Unopened { path: path.clone(), settings, failed: Vec::new() },
                entries,
            ));
        }
        let (file, entries) = OutputFile::resume(path, &settings, entries, console)?;
        Ok((Destination::File(file), entries))
    }
}

pub(crate) enum Destination {
    Nowhere,
    Standard,
    /// A file that stays as it is until an entry succeeds, so that a mistyped name or flag costs nothing.
    /// It holds the checksum, the output and the error of each entry so far.
    Unopened {
        path: PathBuf,
        settings: Settings,
        failed: Vec<(String, String, Option<Error>)>,
    },
    File(OutputFile),
    Folder {
        path: PathBuf,
        extension: &'static str,
        taken: HashSet<String>,
        inputs: HashSet<PathBuf>,
    },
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
    /// To standard error, and an empty document is none
    #[value(skip)]
    SkipEmpty,
}

impl Destination {
    pub(crate) fn folder(
        path: &Path,
        extension: &'static str,
        inputs: &[PathBuf],
    ) -> Outcome<Self> {
        std::fs::create_dir_all(path).map_err(|error| Error::io(path, error))?;
        let inputs = inputs.iter().flat_map(|input| input.canonicalize()).collect();
        Ok(Self::Folder { path: path.into(), extension, taken: HashSet::new(), inputs })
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
        let is_file = matches!(self, Self::File(_) | Self::Unopened { .. });
        match &mut self {
            Self::Standard => self.write("", frame[0])?,
            Self::File(file) => file.begin(frame)?,
            _ => {}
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
            let failure = match piece.as_ref().err() {
                Some(error) if errors == Errors::SkipEmpty => console.unless_empty(error),
                failure => failure,
            };
            let inline = |error: &Error| match errors {
                Errors::Inline => json::failure(id.as_deref(), error),
                _ => String::new(),
            };
            match (&piece, &mut self) {
                (Ok(Piece { id, text, warnings, notice }), _) => {
                    self.open(frame, console)?;
                    console.warn_of(id, warnings);
                    self.show(id, text, console)?;
                    notice.iter().for_each(|notice| console.tell_of(id, notice));
                }
                (Err(error), Self::Unopened { failed, .. }) => {
                    failed.push((input.clone(), inline(error), failure.cloned()))
                }
                (Err(error), _) if errors == Errors::Inline => {
                    self.show("", &inline(error), console)?
                }
                (Err(_), _) => {}
            }
            if let Self::File(file) = &mut self {
                file.mark(input, failure)?;
            }
            console.count(failure);
        }
        if matches!(&self, Self::Unopened { path, .. } if errors == Errors::Inline && !path.is_file())
        {
            self.open(frame, console)?;
        }
        match self {
            Self::Standard => console.suspend(|| self.write("", frame[1])),
            Self::File(mut file) => {
                file.write(frame[1]).and_then(|()| file.finish(console.has_failed()))
            }
            _ => Ok(()),
        }
    }

    fn open(&mut self, frame: [&str; 2], console: &Console) -> Outcome {
        if let Self::Unopened { path, settings, failed } = self {
            let mut file = OutputFile::create(path, settings, console)?;
            file.begin(frame)?;
            for (input, text, error) in failed.drain(..) {
                if !text.is_empty() {
                    file.write(&text)?;
                }
                file.mark(input, error.as_ref())?;
            }
            *self = Self::File(file);
        }
        Ok(())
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
            Self::Nowhere | Self::Unopened { .. } => {}
            Self::Standard => std::io::stdout().write_all(text.as_bytes())?,
            Self::File(file) => file.write(text)?,
            Self::Folder { path, extension, taken, inputs } => {
                let stem = file_stem(id);
                let mut name = stem.clone();
                let file = |name: &str| path.join(format!("{name}.summary.{extension}"));
                // In lower case, since some file systems do not tell the cases apart.
                for copy in 2.. {
                    let is_input =
                        file(&name).canonicalize().is_ok_and(|file| inputs.contains(&file));
                    if taken.insert(name.to_lowercase()) && !is_input {
                        break;
                    }
                    name = format!("{stem}-{copy}");
                }
                let path = file(&name);
                // It may be a link to a file that is not ours.
                let _ = std::fs::remove_file(&path);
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
