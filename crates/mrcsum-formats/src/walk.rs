use std::path::{Path, PathBuf};

use mrcsum_core::{Error, Result};

/// LongSumm keeps a paper and its summary in two files.
const PAPER: &str = ".paper.json";
const SUMMARY: &str = ".summary.json";

/// The files under `folder`, sorted by path. Hidden files and links to folders are passed over.
pub(crate) fn files(folder: &Path) -> Vec<Result<PathBuf>> {
    let list = |folder: &Path| {
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()
    };
    let (mut files, mut pending) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(path) = pending.pop() {
        if !path.is_dir() {
            files.push(Ok(path));
        } else if path != folder && is_page_assets(&path) {
            continue;
        } else if path == folder || !path.is_symlink() {
            match list(&path) {
                Ok(mut children) => {
                    children.retain(|child| {
                        !is_hidden(child) && sibling(child, SUMMARY, PAPER).is_none()
                    });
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
    // Word keeps a lock file beside each open document.
    name.starts_with('.') || name.starts_with("~$") || name == "thumbs.db" || name == "desktop.ini"
        // Spark's `_SUCCESS` and the like, but not a site's `_index.md` or `_posts`.
        || name.starts_with('_') && !name.contains('.') && path.is_file()
        || ["_temporary", "_delta_log", "_spark_metadata", "__macosx"].contains(&&*name)
}

/// The folder of pictures and scripts that a browser saves beside a page.
fn is_page_assets(folder: &Path) -> bool {
    [".html", ".htm"].iter().any(|page| sibling(folder, "_files", page).is_some())
}

/// The file that holds the reference summary of the paper at `path`, if there is one.
pub(crate) fn summary_of(path: &Path) -> Option<PathBuf> {
    sibling(path, PAPER, SUMMARY)
}

fn sibling(path: &Path, own: &str, other: &str) -> Option<PathBuf> {
    let stem = path.file_name()?.to_str()?.strip_suffix(own)?;
    Some(path.with_file_name(format!("{stem}{other}"))).filter(|path| path.is_file())
}
