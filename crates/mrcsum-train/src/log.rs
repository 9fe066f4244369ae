use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, Result};

/// The name of the metrics log in a run's folder. It has a JSON line for each step and validation.
pub const METRICS_FILE: &str = "metrics.jsonl";

pub(crate) struct MetricsLog {
    path: PathBuf,
    file: File,
    pub(crate) bytes: u64,
}

impl MetricsLog {
    /// Opens the log and drops what follows its first `keep` bytes: those steps will be taken again.
    pub(crate) fn open(folder: &Path, keep: u64) -> Result<Self> {
        let path = folder.join(METRICS_FILE);
        let open = || {
            std::fs::create_dir_all(folder)?;
            let mut file = File::options().create(true).write(true).truncate(false).open(&path)?;
            file.set_len(keep.min(file.metadata()?.len()))?;
            Ok((file.seek(SeekFrom::End(0))?, file))
        };
        let (bytes, file) = open().map_err(|error| Error::io(&path, error))?;
        Ok(Self { path, file, bytes })
    }

    pub(crate) fn write(&mut self, row: &serde_json::Value) -> Result<()> {
        let line = format!("{row}\n");
        self.bytes += line.len() as u64;
        self.file.write_all(line.as_bytes()).map_err(|error| Error::io(&self.path, error))
    }
}
