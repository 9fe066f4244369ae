//! What a run may find in its output folder.

use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Event, Progress, Remedy, Result};
use mrcsum_train::CHECKPOINT_FILE;

use crate::folder::{Folder, ModelConfig};

/// The cache's name within the output folder, unless one is given.
pub(super) const CACHE: &str = "state-cache";

/// Refuses, before any work, to write over anything but the run being resumed.
pub(super) fn claim(output: &Path, resume: bool, progress: &dyn Progress) -> Result<()> {
    let list = || {
        output.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()
    };
    let names = std::fs::create_dir_all(output)
        .and_then(|()| list())
        .map_err(|error| Error::io(output, error))?;
    // A run killed before its first checkpoint leaves only its cache, or half a checkpoint.
    let is_leftover =
        |name: &std::ffi::OsString| name == CACHE || name.to_string_lossy().ends_with(".partial");

    let refuse = |cause| Error::new(ErrorKind::Setting, cause).at(output.display());
    match names.iter().any(|name| name == CHECKPOINT_FILE) {
        true if !resume => {
            Err(refuse("it holds a run, so a new one needs another folder")
                .with_remedy(Remedy::Resume))
        }
        false if !names.iter().all(is_leftover) => {
            Err(refuse("it is not empty and has no checkpoint: choose another folder"))
        }
        false if resume => progress.report(Event::Note(
            "there is no checkpoint to resume, so the run starts from its beginning",
        )),
        _ => Ok(()),
    }
}

/// The name of the folder, which exists.
pub(super) fn name(output: &Path) -> Result<String> {
    let whole = output.canonicalize().map_err(|error| Error::io(output, error))?;
    Ok(whole.file_name().unwrap_or_default().to_string_lossy().into())
}

/// Fails if the run in `output` has kept a model over another encoder than that of `config`.
pub(super) fn check_resumed(output: &Path, config: &ModelConfig) -> Result<()> {
    let kept = Folder::Disk(output.into()).config().ok().and_then(|kept| kept.encoder);
    match kept.zip(config.encoder.as_ref()) {
        Some((old, new)) if old.check_fingerprint(&new.fingerprint).is_err() => {
            let cause = "cannot resume it: it was begun over another encoder";
            Err(Error::new(ErrorKind::Setting, cause).at(output.display()))
        }
        _ => Ok(()),
    }
}

/// Fails unless `output` holds a model. A resumed run writes none unless it beats the one that it kept.
pub(super) fn check_whole(output: &Path) -> Result<()> {
    let folder = Folder::Disk(output.into());
    (folder.config().and(folder.vocabulary()).and(folder.weights()).map(drop)).map_err(|error| {
        error.at("the run's best model is lost, so it must be trained anew in another folder")
    })
}

pub(super) fn remove_cache(output: &Path) -> Result<()> {
    let cache = output.join(CACHE);
    // A run that read no window with a frozen encoder left none.
    if cache.exists() {
        std::fs::remove_dir_all(&cache).map_err(|error| Error::io(&cache, error))?;
    }
    Ok(())
}
