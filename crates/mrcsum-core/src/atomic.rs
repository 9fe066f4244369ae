use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::{Error, Result};

/// Creates or replaces the file at `path` with what `write` writes, making its folder if need be.
///
/// A reader sees the old file or all of the new one, even if the process is killed meanwhile.
pub fn write_atomically(path: &Path, write: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    static WRITES: AtomicUsize = AtomicUsize::new(0);
    let failed = |error| Error::io(path, error);
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder).map_err(|error| Error::io(folder, error))?;
    }
    let unique =
        format!("{}-{}.partial", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let partial = path.with_added_extension(unique);
    let result = File::create(&partial).map_err(failed).and_then(|mut file| {
        write(&mut file)?;
        file.sync_all().map_err(failed)?;
        drop(file);
        fs::rename(&partial, path).map_err(failed)
    });
    if result.is_err() {
        // The first failure is the one worth reporting.
        let _ = fs::remove_file(&partial);
    }
    result
}

/// [`write_atomically`] for bytes that are at hand.
pub fn write_bytes_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically(path, |file| file.write_all(bytes).map_err(|error| Error::io(path, error)))
}
