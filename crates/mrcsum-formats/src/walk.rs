use std::path::{Path, PathBuf};

use mrcsum_core::{Error, Result};

/// The files under `folder`, sorted by path. Hidden files and links to folders are passed over.
pub(crate) fn files(folder: &Path) -> Vec<Result<PathBuf>> {
    let list = |folder: &Path| {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    };
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            files.push(Ok(path));
        } else if path == folder || !path.is_symlink() {
            match list(&path) {
                Ok(mut children) => {
                    children.retain(|child| !is_hidden(child));
                    children.sort();
                    pending.extend(children.into_iter().rev());
                }
                Err(error) => files.push(Err(Error::io(&path, error))),
            }
        }
    }
    files
}

fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with('.') || name == "thumbs.db" || name == "desktop.ini"
}
