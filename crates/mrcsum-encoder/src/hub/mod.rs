//! The Hugging Face hub's cache, in the layout of its Python client.

#[cfg(feature = "hub")]
mod client;

use std::env;
use std::path::PathBuf;

use mrcsum_core::{Error, ErrorKind, Progress, Result};

#[derive(Clone, Debug)]
pub(crate) struct Repository {
    id: String,
    revision: String,
}

impl Repository {
    pub(crate) fn new(id: &str, revision: &str) -> Result<Self> {
        if id.split('/').count() > 2
            || !id.split('/').all(is_plain_name)
            || !is_plain_name(revision)
        {
            let cause = format!(
                "`{id}` at `{revision}` is not a folder, nor a hub model such as owner/name"
            );
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        Ok(Self { id: id.into(), revision: revision.into() })
    }

    pub(crate) fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn locate(&self, progress: &dyn Progress) -> Result<PathBuf> {
        let root = cache()?.join(format!("models--{}", self.id.replace('/', "--")));
        let snapshot = self.known_commit(&root).map(|commit| root.join("snapshots").join(commit));
        let is_whole = |folder: &PathBuf| {
            crate::source::files(folder)
                .is_ok_and(|files| files.iter().all(|name| folder.join(name).is_file()))
        };
        if let Some(snapshot) = snapshot.filter(is_whole) {
            return Ok(snapshot);
        }
        let is_on =
            |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        let fetched = if variable("HF_HUB_OFFLINE").is_some_and(is_on) {
            Err(unavailable(format!("it is not in {}, and HF_HUB_OFFLINE is set", root.display())))
        } else {
            self.download(&root, progress)
        };
        fetched.map_err(|error| match error.kind() {
            ErrorKind::Cancelled => error,
            _ => unavailable(error).at(format_args!("cannot fetch the encoder {}", self.id)),
        })
    }

    fn known_commit(&self, root: &std::path::Path) -> Option<String> {
        if is_hex(&self.revision, 40) {
            return Some(self.revision.clone());
        }
        let commit = std::fs::read_to_string(root.join("refs").join(&self.revision)).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_hex(commit, 40))
    }

    #[cfg(feature = "hub")]
    fn download(&self, root: &std::path::Path, progress: &dyn Progress) -> Result<PathBuf> {
        use crate::{checkpoint, config, tokenizer};

        let client = client::Client::from_environment();
        let commit = match self.known_commit(root) {
            Some(commit) => commit,
            None => {
                let commit = client.commit(&self.id, &self.revision)?;
                mrcsum_core::write_bytes_atomically(
                    &root.join("refs").join(&self.revision),
                    commit.as_bytes(),
                )?;
                commit
            }
        };
        let snapshot = root.join("snapshots").join(&commit);
        let remote = format!("{}/resolve/{commit}", self.id);
        let fetch = |name: &str| match snapshot.join(name).is_file() {
            true => Ok(()),
            false => client.download(&remote, name, &snapshot, progress),
        };
        fetch(config::FILE)?;
        fetch(tokenizer::FILE)?;
        let entry = checkpoint::entry(&snapshot)
            .or_else(|_| client.first_present(&remote, &checkpoint::ENTRY_FILES))?;
        fetch(entry)?;
        checkpoint::shards(&snapshot, entry)?.iter().try_for_each(|name| fetch(name))?;
        Ok(snapshot)
    }

    #[cfg(not(feature = "hub"))]
    fn download(&self, root: &std::path::Path, _: &dyn Progress) -> Result<PathBuf> {
        Err(unavailable(format!("it is not in {}, and the `hub` feature is off", root.display())))
    }
}

fn cache() -> Result<PathBuf> {
    let path = |name: &str| variable(name).map(PathBuf::from);
    let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    path("HF_HUB_CACHE")
        .or_else(|| {
            Some(path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")))?.join("hub"))
        })
        .ok_or_else(|| unavailable("there is no home folder to keep encoders in: set HF_HOME"))
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// Whether `name` is safe as one part of a path and of an address.
pub(crate) fn is_plain_name(name: &str) -> bool {
    !name.is_empty()
        && !name.starts_with('.')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn unavailable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Download, cause)
}
