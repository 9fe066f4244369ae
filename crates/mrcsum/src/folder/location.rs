use std::borrow::Cow;
use std::path::{Path, PathBuf};

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::WeightFile;
use mrcsum_query::{TopicModel, Vocabulary};
use sha2::{Digest, Sha256};

use super::{CONFIG, ModelConfig, TOPICS, VOCABULARY, WEIGHTS, damaged, unreadable};
use crate::classic;

type Embedded = &'static [(&'static str, &'static [u8])];

/// The embedded models.
static SHIPPED: &[(&str, Embedded)] = &[
    #[cfg(feature = "general")]
    ("general", mrcsum_model_general::FILES),
    #[cfg(feature = "news")]
    ("news", mrcsum_model_news::FILES),
    #[cfg(feature = "lite")]
    ("lite", mrcsum_model_lite::FILES),
    #[cfg(feature = "multilingual")]
    ("multilingual", mrcsum_model_multilingual::FILES),
    #[cfg(feature = "paper")]
    ("paper", mrcsum_model_paper::FILES),
    #[cfg(feature = "news-large")]
    ("news-large", mrcsum_model_news_large::FILES),
    #[cfg(feature = "focus")]
    ("focus", mrcsum_model_focus::FILES),
    #[cfg(feature = "focus-multilingual")]
    ("focus-multilingual", mrcsum_model_focus_multilingual::FILES),
];

/// Where a trained model's files are. Each is read when asked for, and its errors name it.
pub(crate) enum Folder {
    Shipped(&'static str, Embedded),
    Disk(PathBuf),
}

impl Folder {
    /// The shipped model called `name`, or else the folder at that path.
    pub(crate) fn find(name: &str) -> Result<Self> {
        if let Some(&(name, files)) = SHIPPED.iter().find(|(shipped, _)| name == *shipped) {
            return Ok(Self::Shipped(name, files));
        }
        if Path::new(name).is_dir() {
            return Ok(Self::Disk(name.into()));
        }
        let shipped: String = SHIPPED.iter().map(|(name, _)| format!("{name}, ")).collect();
        let cause = if name == "auto" || classic::named(name).is_some() {
            format!("`{name}` is not one trained model: give {shipped}or a model folder")
        } else {
            let classic = classic::all().map(|baseline| baseline.name().to_owned()).join(", ");
            format!("`{name}` is not a model folder, nor one of auto, {shipped}{classic}")
        };
        Err(Error::new(ErrorKind::Setting, cause))
    }

    pub(crate) fn is_shipped(name: &str) -> bool {
        SHIPPED.iter().any(|(shipped, _)| name == *shipped)
    }

    pub(super) fn place(&self, file: &str) -> String {
        match self {
            Self::Shipped(name, _) => format!("{name}/{file}"),
            Self::Disk(folder) => folder.join(file).display().to_string(),
        }
    }

    fn parse<T>(&self, file: &str, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        self.bytes(file).and_then(|bytes| parse(&bytes).map_err(|error| error.at(self.place(file))))
    }

    fn bytes(&self, file: &str) -> Result<Cow<'static, [u8]>> {
        let bytes = match self {
            Self::Shipped(_, files) => files
                .iter()
                .find(|(name, _)| *name == file)
                .map(|&(_, bytes)| bytes.into())
                .ok_or_else(|| damaged("it is not embedded")),
            Self::Disk(folder) => {
                std::fs::read(folder.join(file)).map(Cow::from).map_err(unreadable)
            }
        };
        bytes.map_err(|error| error.at(self.place(file)))
    }

    /// Feeds `digest` the files that training changes whenever it changes any.
    pub(crate) fn digest(&self, digest: &mut Sha256) -> Result<()> {
        [CONFIG, WEIGHTS].iter().try_for_each(|file| self.bytes(file).map(|all| digest.update(all)))
    }

    pub(crate) fn config(&self) -> Result<ModelConfig> {
        self.parse(CONFIG, ModelConfig::parse)
    }

    pub(crate) fn vocabulary(&self) -> Result<Vocabulary> {
        self.parse(VOCABULARY, Vocabulary::from_json)
    }

    pub(crate) fn topics(&self) -> Result<TopicModel> {
        self.parse(TOPICS, TopicModel::from_bytes)
    }

    pub(crate) fn weights(&self) -> Result<WeightFile> {
        match self {
            Self::Shipped(..) => WeightFile::from_bytes(&self.place(WEIGHTS), self.bytes(WEIGHTS)?),
            Self::Disk(folder) => WeightFile::open(folder.join(WEIGHTS)),
        }
    }
}
