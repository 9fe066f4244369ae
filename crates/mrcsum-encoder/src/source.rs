use std::fmt;
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, ErrorKind, Progress, Result};

use crate::hub::{Part, Repository};
use crate::{checkpoint, config, tokenizer};

/// The files that make up the encoder in `folder`. The config is last, to vouch for a whole copy.
pub(crate) fn files(folder: &Path) -> Result<Vec<String>> {
    let entry = checkpoint::entry(folder)?;
    let tokens = tokenizer::entry(folder)?;
    let has_options = tokens == tokenizer::VOCABULARY && folder.join(tokenizer::OPTIONS).is_file();
    let others = has_options
        .then_some(tokenizer::OPTIONS)
        .into_iter()
        .chain([entry, tokens, config::FILE])
        .map(String::from);
    Ok(checkpoint::shards(folder, entry)?.into_iter().chain(others).collect())
}

/// Where an encoder's files are: on the Hugging Face hub or in a folder.
#[derive(Clone, Debug)]
pub struct Source(Place);

#[derive(Clone, Debug)]
enum Place {
    Hub(Repository),
    Folder(PathBuf),
}

impl Source {
    /// The hub's model `id` at `revision`, a branch, a tag or a commit.
    pub fn hub(id: &str, revision: &str) -> Result<Self> {
        Repository::new(id, revision).map(Place::Hub).map(Self)
    }

    /// A folder with `config.json`, a tokenizer and the weights.
    pub fn folder(path: impl Into<PathBuf>) -> Self {
        Self(Place::Folder(path.into()))
    }

    /// The folder that holds the files. For a hub model, it is named after the commit.
    ///
    /// A hub model is looked for in the cache shared with Python's clients, and the network is used
    /// only if it is not there. Their `HF_*` variables and saved token are honoured. It blocks, and may
    /// be called inside an async runtime.
    pub fn locate(&self, progress: &dyn Progress) -> Result<PathBuf> {
        match &self.0 {
            Place::Hub(repository) => repository.locate(Part::Encoder, progress),
            Place::Folder(path) if path.is_dir() => Ok(path.clone()),
            Place::Folder(path) => {
                Err(Error::new(ErrorKind::Model, "there is no such encoder folder")
                    .at(path.display()))
            }
        }
    }

    /// Copies the files into `target`, for use as a [`Source::folder`] on another machine.
    pub fn copy_to(&self, target: impl AsRef<Path>, progress: &dyn Progress) -> Result<()> {
        let target = target.as_ref();
        let folder = self.locate(progress)?;
        let existing = target.join(config::FILE);
        if existing.exists()
            && std::fs::read(&existing).ok() != std::fs::read(folder.join(config::FILE)).ok()
        {
            return Err(Error::new(
                ErrorKind::Setting,
                "it holds another model: choose an empty folder",
            )
            .at(target.display()));
        }
        for name in &files(&folder)? {
            let path = folder.join(name);
            let mut file = std::fs::File::open(&path).map_err(|error| Error::io(&path, error))?;
            let path = target.join(name);
            mrcsum_core::write_atomically(&path, |out| {
                std::io::copy(&mut file, out).map(drop).map_err(|error| Error::io(&path, error))
            })?;
        }
        Ok(())
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Place::Hub(repository) => f.write_str(repository.id()),
            Place::Folder(path) => path.display().fmt(f),
        }
    }
}
