//! An `--output` file, which a stopped run can go on with.
//!
//! Entries that the journal vouches for are skipped. What the file holds beyond those is computed
//! again and compared, so the finished file is always what an unbroken run would have written.

use std::borrow::Cow;
use std::fs::{File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use flate2::{Compression, write::GzEncoder};
use mrcsum::formats::Entries;
use mrcsum::{Error, ErrorKind};
use sha2::{Digest, Sha256};

use crate::console::Console;
use crate::journal::{Journal, Mark, Settings, checksum, short};
use crate::stop::{Outcome, Stop};

pub(crate) struct OutputFile {
    path: PathBuf,
    file: File,
    /// How much of the file is known to be right, and how much there was to begin with.
    position: u64,
    existing: u64,
    /// Of what was written since the last mark.
    digest: Sha256,
    /// A device or a pipe has none.
    journal: Option<Journal>,
    began_journal: bool,
    is_resumed: bool,
    is_gzipped: bool,
}

pub(crate) fn is_device(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| !file.is_file() && !file.is_dir())
}

/// Opens a file that no other run is writing.
fn open(path: &Path) -> Outcome<File> {
    let file = File::options().create(true).read(true).write(true).truncate(false).open(path);
    let file = file.map_err(|error| Error::io(path, error))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => {
            Err(Stop::Usage(format!("{}: another run is writing it", path.display())))
        }
        _ => Ok(file),
    }
}

fn is_named_gz(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

/// Each text is a gzip member of its own, so that the file can be resumed after any of them.
fn encoded(text: &str, is_gzipped: bool) -> Cow<'_, [u8]> {
    if !is_gzipped {
        return text.as_bytes().into();
    }
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder
        .write_all(text.as_bytes())
        .and_then(|()| encoder.finish())
        .expect("memory takes any write")
        .into()
}

/// Locks the file at `path`, if there is one, until the result is dropped.
pub(crate) fn reserve(path: &Path) -> Outcome<Option<File>> {
    path.is_file().then(|| open(path)).transpose()
}

/// Makes `text` all of the file, unless another run is writing it.
pub(crate) fn replace(path: &Path, text: &str) -> Outcome {
    let written = emptied(path)?.write_all(&encoded(text, is_named_gz(path)));
    Ok(written.map_err(|error| Error::io(path, error))?)
}

fn emptied(path: &Path) -> Outcome<File> {
    let failed = |error| Error::io(path, error);
    if is_device(path) {
        return Ok(File::create(path).map_err(failed)?);
    }
    let file = open(path)?;
    file.set_len(0).map_err(failed)?;
    Ok(file)
}

/// A file can be writable in a folder that is not, and is then resumed by comparing.
fn begin_journal(path: &Path, settings: &Settings, console: &Console) -> Option<Journal> {
    let warn = |error: &Error| {
        console.warn(format_args!("{error}; without it, --resume computes everything again"));
    };
    Journal::create(path, settings).inspect_err(warn).ok()
}

/// Copies what `file` has from `position` on to a file beside it.
fn set_aside(path: &Path, mut file: &File, position: u64, console: &Console) -> Outcome {
    let aside = path.with_added_extension(format!("from-{position}"));
    (file.seek(SeekFrom::Start(position)))
        .and_then(|_| io::copy(&mut file, &mut File::create(&aside)?))
        .map_err(|error| Error::io(&aside, error))?;
    let (path, aside) = (path.display(), aside.display());
    console
        .warn(format_args!("{path}: what followed the last finished document is now in {aside}"));
    Ok(())
}

impl OutputFile {
    pub(crate) fn create(path: &Path, settings: &Settings, console: &Console) -> Outcome<Self> {
        let file = emptied(path)?;
        let journal = if is_device(path) { None } else { begin_journal(path, settings, console) };
        Ok(Self {
            path: path.into(),
            file,
            position: 0,
            existing: 0,
            digest: Sha256::new(),
            journal,
            began_journal: true,
            is_resumed: false,
            is_gzipped: is_named_gz(path),
        })
    }

    /// Opens the file to go on with it, and takes from `entries` those that are done.
    pub(crate) fn resume(
        path: &Path,
        settings: &Settings,
        entries: Entries<'static>,
        console: &Console,
    ) -> Outcome<(Self, Entries<'static>)> {
        if is_device(path) {
            return Err(Stop::Usage(format!("{}: only a file can be resumed", path.display())));
        }
        let (failed, mut file) = (|error| Error::io(path, error), open(path)?);
        let mut existing = file.metadata().map_err(failed)?.len();
        // An earlier release began such a file as plain text, and it goes on as that.
        let mut first = [0x1f];
        file.read(&mut first).and_then(|_| file.rewind()).map_err(failed)?;
        let is_gzipped = is_named_gz(path) && first == [0x1f];
        let (mut entries, mut position, mut skipped) = (entries.peekable(), 0, 0);
        let (is_empty, mut written) = (existing == 0, io::BufReader::new(&file));
        let is_done = |mark: Mark| {
            let (mut digest, length) = (Sha256::new(), mark.end.saturating_sub(position));
            let read = io::copy(&mut written.by_ref().take(length), &mut digest);
            let is_there = read.is_ok_and(|read| read == length) && short(digest) == mark.output;
            let is_next = |next: &&mrcsum::Result<_>| checksum(next.as_ref().ok()) == mark.input;
            let Some(next) = entries.peek().filter(is_next).filter(|_| is_there) else {
                return false;
            };
            // It may succeed now, and its output belongs before all that followed.
            if mark.retry && next.is_ok() {
                existing = position;
                return false;
            }
            console.count(
                mark.error.as_ref().map(|message| Error::new(ErrorKind::Input, message)).as_ref(),
            );
            (position, skipped) = (mark.end, skipped + 1);
            entries.next();
            true
        };
        let journal = if is_empty { None } else { Journal::reopen(path, settings, is_done)? };
        // The entry that an earlier release was stopped in need not come out the same.
        if journal.as_ref().is_some_and(Journal::ends_earlier_run)
            && entries.peek().is_some()
            && position < existing
        {
            set_aside(path, &file, position, console)?;
            existing = position;
        }
        if skipped > 0 {
            console.note(format_args!("resuming after {skipped} documents"));
        }
        let began_journal = journal.is_none();
        let journal = journal.or_else(|| begin_journal(path, settings, console));
        file.set_len(existing)
            .and_then(|()| file.seek(SeekFrom::Start(position)))
            .map_err(failed)?;
        let output = Self {
            path: path.into(),
            file,
            position,
            existing,
            digest: Sha256::new(),
            journal,
            began_journal,
            is_resumed: true,
            is_gzipped,
        };
        Ok((output, Box::new(entries)))
    }

    /// Writes the opening of a `frame` unless that is done, and makes way where its end is there.
    pub(crate) fn begin(&mut self, [opening, end]: [&str; 2]) -> Outcome {
        let end = encoded(end, self.is_gzipped);
        let last = self.existing.checked_sub(end.len() as u64);
        if let Some(last) = last.filter(|&last| !end.is_empty() && last >= self.position) {
            let (mut found, mut file) = (vec![0; end.len()], &self.file);
            (file.seek(SeekFrom::Start(last)).and_then(|_| file.read_exact(&mut found)))
                .and_then(|()| file.seek(SeekFrom::Start(self.position)))
                .map_err(|error| self.failed(error))?;
            if found == *end {
                self.existing = last;
            }
        }
        if self.position == 0 { self.write(opening) } else { Ok(()) }
    }

    pub(crate) fn write(&mut self, text: &str) -> Outcome {
        let text = encoded(text, self.is_gzipped);
        let overlap = self.existing.saturating_sub(self.position).min(text.len() as u64);
        let (old, new) = text.split_at(overlap as usize);
        let mut found = vec![0; old.len()];
        self.file.read_exact(&mut found).map_err(|error| self.failed(error))?;
        if found != old {
            return Err(self.foreign());
        }
        self.file.write_all(new).map_err(|error| self.failed(error))?;
        self.digest.update(&text);
        self.position += text.len() as u64;
        Ok(())
    }

    /// Notes that the entry with this checksum is done, or has failed.
    pub(crate) fn mark(&mut self, input: String, error: Option<&Error>) -> Outcome {
        let mark = Mark::new(input, self.position, std::mem::take(&mut self.digest), error);
        Ok(self.journal.as_mut().map_or(Ok(()), |journal| journal.write(&mark))?)
    }

    /// The journal stays if `--resume` was given, so that the same command can be run again, or if
    /// there are failures to try again.
    pub(crate) fn finish(mut self, has_failures: bool) -> Outcome {
        if self.position < self.existing {
            return Err(self.foreign());
        }
        let journal = self.journal.take().filter(|_| !self.is_resumed && !has_failures);
        journal.map_or(Ok(()), Journal::remove)
    }

    fn failed(&self, error: io::Error) -> Stop {
        let hint = match error.kind() {
            io::ErrorKind::StorageFull => "; make room, and run the same command with --resume",
            _ => "",
        };
        let cause = io::Error::new(error.kind(), format!("{error}{hint}"));
        Error::io(&self.path, cause).into()
    }

    /// The journal may be this run's own, and would then refuse the right options.
    fn foreign(&mut self) -> Stop {
        if let Some(journal) = self.journal.take().filter(|_| self.began_journal) {
            // The refusal matters more than a failure here.
            let _ = journal.remove();
        }
        Stop::Usage(format!(
            "{}: cannot resume it: from byte {} on it is not what this model, these options and this input give",
            self.path.display(),
            self.position
        ))
    }
}
