//! The Hugging Face hub's cache, in the layout of its Python client.

#[cfg(feature = "hub")]
mod client;
#[cfg(feature = "hub")]
mod download;
#[cfg(feature = "hub")]
mod failure;

use std::env;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, ErrorKind, Progress, Result};

/// What is wanted of a repository.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Encoder,
    Tokenizer,
}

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

    pub(crate) fn locate(&self, part: Part, progress: &dyn Progress) -> Result<PathBuf> {
        let root = cache()?.join(format!("models--{}", self.id.replace('/', "--")));
        let snapshot = self.known_commit(&root).map(|commit| root.join("snapshots").join(commit));
        let is_whole = |folder: &PathBuf| {
            let files = match part {
                Part::Encoder => crate::source::files(folder),
                Part::Tokenizer => crate::tokenizer::entry(folder).map(|name| vec![name.into()]),
            };
            files.is_ok_and(|files| files.iter().all(|name| is_intact(&folder.join(name))))
        };
        if let Some(snapshot) = snapshot.filter(is_whole) {
            return Ok(snapshot);
        }
        let is_on =
            |value: String| ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str());
        let fetched = if variable("HF_HUB_OFFLINE").is_some_and(is_on) {
            Err(unavailable(format!("it is not in {}, and HF_HUB_OFFLINE is set", root.display())))
        } else {
            self.download(part, &root, progress)
        };
        fetched.map_err(|error| match error.kind() {
            ErrorKind::Cancelled => error,
            _ if part == Part::Tokenizer => {
                error.at(format_args!("cannot fetch the tokenizer of {}", self.id))
            }
            _ => error.at(format_args!("cannot fetch the encoder {}", self.id)),
        })
    }

    fn known_commit(&self, root: &Path) -> Option<String> {
        if is_hex(&self.revision, 40) {
            return Some(self.revision.clone());
        }
        let commit = std::fs::read_to_string(root.join("refs").join(&self.revision)).ok()?;
        Some(commit.trim().to_owned()).filter(|commit| is_hex(commit, 40))
    }

    #[cfg(not(feature = "hub"))]
    fn download(&self, _: Part, root: &Path, _: &dyn Progress) -> Result<PathBuf> {
        Err(unavailable(format!("it is not in {}, and the `hub` feature is off", root.display())))
    }
}

/// Whether the file is there, and not visibly cut off, as a full disk or a broken copy leaves it.
fn is_intact(path: &Path) -> bool {
    let ends_as_json = || {
        let (mut file, mut tail) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(64)))?;
        file.read_to_end(&mut tail).map(|_| tail.trim_ascii_end().ends_with(b"}"))
    };
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("json") => ends_as_json().unwrap_or(false),
        Some("safetensors" | "bin") => mrcsum_nn::WeightFile::open(path).is_ok(),
        _ => path.metadata().is_ok_and(|file| file.len() > 0),
    }
}

/// hf-hub's own lookup is not in a build without it, and takes `/tmp` for a home on Windows.
fn cache() -> Result<PathBuf> {
    (variable("HF_HUB_CACHE").map(PathBuf::from))
        .or_else(|| Some(home()?.join("hub")))
        .ok_or_else(|| unavailable("there is no home folder to keep encoders in: set HF_HOME"))
}

fn home() -> Option<PathBuf> {
    let path = |name: &str| variable(name).map(PathBuf::from);
    let user_cache = || path("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")))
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
