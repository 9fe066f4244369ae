//! Model folders: their files, on disk or embedded. `docs/stored.md` describes them.

mod calibration;
mod config;
mod design;
mod feature_scale;
mod files;
mod location;
mod selection;
mod tables;

pub(crate) use calibration::Calibration;
pub(crate) use config::{FORMAT_VERSION, ModelConfig};
pub(crate) use design::Design;
pub(crate) use feature_scale::FeatureScale;
pub(crate) use files::ModelFiles;
pub(crate) use location::Folder;
pub(crate) use selection::{SelectionConfig, proportional_words};
pub(crate) use tables::{EncoderConfig, QueryConfig};

const CONFIG: &str = "config.json";
const WEIGHTS: &str = "weights.safetensors";
const VOCABULARY: &str = mrcsum_query::Topics::VOCABULARY_FILE;
const TOPICS: &str = mrcsum_query::Topics::MODEL_FILE;

fn damaged(cause: impl std::fmt::Display) -> mrcsum_core::Error {
    mrcsum_core::Error::new(mrcsum_core::ErrorKind::Model, cause)
}

fn unreadable(cause: impl std::error::Error + Send + Sync + 'static) -> mrcsum_core::Error {
    mrcsum_core::Error::caused_by(mrcsum_core::ErrorKind::Model, cause)
}
