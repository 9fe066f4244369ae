//! Which files of a repository make an encoder, and fetching them while other processes wait.

use std::fs::File;
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, Event, Progress, Result, write_bytes_atomically};

use super::client::Client;
use super::{Part, Repository, is_intact, unavailable};
use crate::{checkpoint, config, tokenizer};

/// Sizes that are known before the hub is asked.
const MEGABYTES: [(&str, u32); 5] = [
    ("sentence-transformers/all-MiniLM-L6-v2", 91),
    ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 480),
    ("cross-encoder/ms-marco-MiniLM-L6-v2", 91),
    ("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", 490),
    ("facebook/bart-large-cnn", 1630),
];

impl Repository {
    pub(super) fn download(
        &self,
        part: Part,
        root: &Path,
        progress: &dyn Progress,
    ) -> Result<PathBuf> {
        let size = MEGABYTES.iter().find(|&&(id, _)| id == self.id && part == Part::Encoder);
        let size = size.map(|(_, size)| format!(" ({size} MB)")).unwrap_or_default();
        let notice = format!("fetching {}{size}, once, into {}", self.id, root.display());
        progress.report(Event::Note(&notice))?;
        let client = Client::new(&self.id, progress)?;
        let _turn = take_turn(root, progress)?;
        let commit = match self.known_commit(root) {
            Some(commit) => commit,
            None => {
                let commit = client.commit(&self.revision)?;
                write_bytes_atomically(&root.join("refs").join(&self.revision), commit.as_bytes())?;
                commit
            }
        };
        let snapshot = root.join("snapshots").join(&commit);
        let fetch = |name: &str| {
            Ok::<_, Error>(
                is_intact(&snapshot.join(name)) || client.download(&commit, name, &snapshot)?,
            )
        };
        let fetch_first = |names: &[&str]| {
            for &name in names {
                if fetch(name)? {
                    return Ok(name.to_owned());
                }
            }
            Err(unavailable(format!("the hub has no {} for it (404)", names.join(" or "))))
        };
        if part == Part::Encoder {
            fetch_first(&[config::FILE])?;
        }
        if !fetch(tokenizer::JSON)? {
            // First, since the vocabulary alone passes for a whole tokenizer.
            fetch(tokenizer::OPTIONS)?;
            fetch_first(&[tokenizer::VOCABULARY, tokenizer::JSON])?;
        }
        if part == Part::Tokenizer {
            return Ok(snapshot);
        }
        let entry = match checkpoint::entry(&snapshot) {
            Ok(entry) => fetch_first(&[entry])?,
            Err(_) => fetch_first(&checkpoint::ENTRY_FILES)?,
        };
        for shard in checkpoint::shards(&snapshot, &entry)? {
            fetch_first(&[&shard])?;
        }
        Ok(snapshot)
    }
}

/// Waits until no other process is downloading into `root`, and clears away what a killed one left.
/// The turn ends when the file is closed.
fn take_turn(root: &Path, progress: &dyn Progress) -> Result<File> {
    let path = root.join(".mrcsum.lock");
    let lock = std::fs::create_dir_all(root).and_then(|()| File::create(&path));
    let lock = lock.map_err(|error| Error::io(&path, error))?;
    match lock.try_lock() {
        Ok(()) => {}
        Err(std::fs::TryLockError::WouldBlock) => {
            progress.report(Event::Note("waiting for another download of the encoder"))?;
            lock.lock().map_err(|error| Error::io(&path, error))?;
        }
        // Without locks each process downloads for itself, and files are still replaced whole.
        Err(std::fs::TryLockError::Error(_)) => return Ok(lock),
    }
    let list =
        |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|one| one.path());
    for path in list(root.join("snapshots")).flat_map(list) {
        if path.extension().is_some_and(|extension| extension == "partial") {
            // One that stays only takes up room.
            let _ = std::fs::remove_dir_all(&path).or_else(|_| std::fs::remove_file(&path));
        }
    }
    Ok(lock)
}
