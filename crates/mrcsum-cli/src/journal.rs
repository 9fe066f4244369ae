//! What a run has written to its output file, kept beside that file so that the run can be resumed.
//!
//! The first line has the settings, and each further line one entry of the input. `docs/stored.md`
//! describes it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mrcsum::formats::Entry;
use mrcsum::{Error, ErrorKind};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::stop::{Outcome, Stop};

const FORMAT_VERSION: u64 = 1;

/// All that decides a run's output but its input, by the flags that set it.
pub(crate) type Settings = BTreeMap<String, String>;

/// The name of a setting.
pub(crate) const MODEL: &str = "the checksum of --model";

/// The checksums that earlier releases gave shipped models which have since been replaced.
const REPLACED: [(&str, &str); 2] = [("auto", "4caafc6e7ea717ab"), ("news", "41730ca3ce0ba4c4")];

/// The checksum of an earlier release's `model`, if a run `began` with that. No flag can bring it
/// back, so the run goes on with today's.
pub(crate) fn replaced(model: &str, began: &Settings) -> Option<String> {
    began.get(MODEL).filter(|checksum| REPLACED.contains(&(model, checksum.as_str()))).cloned()
}

#[derive(Serialize, Deserialize)]
struct Header {
    format_version: u64,
    settings: Settings,
}

/// One entry of the input.
#[derive(Serialize, Deserialize)]
pub(crate) struct Mark {
    /// See [`checksum`].
    pub(crate) input: String,
    /// The length of the output after it, and the checksum of what it added.
    pub(crate) end: u64,
    pub(crate) output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
    /// Whether the failure was not the entry's own, so that it may succeed another time.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) retry: bool,
}

impl Mark {
    pub(crate) fn new(input: String, end: u64, output: Sha256, error: Option<&Error>) -> Self {
        let is_passing = |error: &Error| {
            use ErrorKind::{EmptyDocument, Input, NothingFits, TooLarge};
            !matches!(error.kind(), Input | EmptyDocument | NothingFits | TooLarge)
        };
        Self {
            input,
            end,
            output: short(output),
            error: error.map(crate::hints::explain),
            retry: error.is_some_and(is_passing),
        }
    }
}

/// Tells an entry from a changed one. It is empty for one that could not be read.
pub(crate) fn checksum(entry: Option<&Entry>) -> String {
    let Some(entry) = entry else { return String::new() };
    let mut digest = Sha256::new();
    entry.contents(|bytes| digest.update(bytes));
    short(digest)
}

pub(crate) fn short(digest: Sha256) -> String {
    format!("{:.16x}", digest.finalize())
}

pub(crate) struct Journal {
    path: PathBuf,
    file: File,
    /// The length to cut it to, once there is something to add. A refused run leaves it whole.
    kept: Option<u64>,
    ends_earlier_run: bool,
}

impl Journal {
    /// `.out.jsonl.resume` for `out.jsonl`. It is hidden, so a folder of outputs can be an input.
    fn path(output: &Path) -> PathBuf {
        let output = output.canonicalize().unwrap_or_else(|_| output.into());
        let name = output.file_name().unwrap_or_default().to_string_lossy();
        output.with_file_name(format!(".{name}.resume"))
    }

    pub(crate) fn create(output: &Path, settings: &Settings) -> mrcsum::Result<Self> {
        let path = Self::path(output);
        let file = File::create(&path).map_err(|error| Error::io(&path, error))?;
        let mut journal = Self { path, file, kept: None, ends_earlier_run: false };
        journal.write(&Header { format_version: FORMAT_VERSION, settings: settings.clone() })?;
        Ok(journal)
    }

    /// Those in the journal of `output`, if it has one. [`Journal::reopen`] reports any fault in it.
    pub(crate) fn settings(output: &Path) -> Option<Settings> {
        let file = File::open(Self::path(output))
            .ok()
            .filter(|_| output.metadata().is_ok_and(|file| file.len() > 0))?;
        Some(read::<Header>(&mut BufReader::new(file)).ok()??.0.settings)
    }

    /// Whether an earlier release began it, and all of its marks are kept.
    pub(crate) fn ends_earlier_run(&self) -> bool {
        self.ends_earlier_run
    }

    /// Opens the journal of `output`, if there is one, to go on from the first mark that is not
    /// `kept`. Other `settings` than it has are refused.
    pub(crate) fn reopen(
        output: &Path,
        settings: &Settings,
        mut kept: impl FnMut(Mark) -> bool,
    ) -> Outcome<Option<Self>> {
        let path = Self::path(output);
        let failed = |error| Error::io(&path, error);
        // Not for appending: Windows cannot shorten a file that is opened so.
        let file = match File::options().read(true).write(true).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            file => file.map_err(failed)?,
        };
        let mut reader = BufReader::new(&file);
        let Some((header, mut length)) = read::<Header>(&mut reader).map_err(failed)? else {
            return Ok(None);
        };
        header
            .check(settings)
            .map_err(|cause| Stop::Usage(format!("{}: {cause}", output.display())))?;
        let mut ends_earlier_run = settings.keys().any(|name| !header.settings.contains_key(name));
        while let Some((mark, bytes)) = read(&mut reader).map_err(failed)? {
            if !kept(mark) {
                ends_earlier_run = false;
                break;
            }
            length += bytes;
        }
        Ok(Some(Self { path, file, kept: Some(length), ends_earlier_run }))
    }

    pub(crate) fn write(&mut self, row: &impl Serialize) -> mrcsum::Result<()> {
        let mut cut = |length| {
            self.file.set_len(length).and_then(|()| self.file.seek(SeekFrom::Start(length)))
        };
        (self.kept.take().map_or(Ok(0), &mut cut))
            .and_then(|_| self.file.write_all(crate::json::line(row).as_bytes()))
            .map_err(|error| Error::io(&self.path, error))
    }

    pub(crate) fn remove(self) -> Outcome {
        drop(self.file);
        Ok(std::fs::remove_file(&self.path).map_err(|error| Error::io(&self.path, error))?)
    }
}

impl Header {
    fn check(&self, settings: &Settings) -> Result<(), String> {
        if self.format_version > FORMAT_VERSION {
            return Err("a newer mrcsum began it: upgrade mrcsum to resume it".into());
        }
        // A setting that one release lacks is not a difference.
        let differs =
            |(name, was): &(&String, &String)| settings.get(*name).is_some_and(|is| is != *was);
        match self.settings.iter().find(differs) {
            Some((name, was)) => Err(format!(
                "cannot resume it under other options: {name} was {was}, and is now {}",
                settings[name]
            )),
            None => Ok(()),
        }
    }
}

/// The next line and its length, unless it was cut off.
fn read<T: DeserializeOwned>(reader: &mut impl BufRead) -> io::Result<Option<(T, u64)>> {
    let mut line = Vec::new();
    reader.read_until(b'\n', &mut line)?;
    let row = serde_json::from_slice(&line).ok().filter(|_| line.ends_with(b"\n"));
    Ok(row.map(|row| (row, line.len() as u64)))
}
