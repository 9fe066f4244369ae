//! The families that candle-transformers implements. They have no backward pass, so they stay frozen.

#[cfg(feature = "distilbert")]
mod distilbert;
#[cfg(any(feature = "distilbert", feature = "modernbert"))]
mod frozen;
#[cfg(feature = "modernbert")]
mod modernbert;

use std::path::Path;
use std::sync::Arc;

#[cfg(feature = "distilbert")]
pub use distilbert::DistilBert;
use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::Encoder;

use crate::{Setup, Tuning, config, damaged, read_json};

/// An encoder and its fingerprint.
type Loaded = (Arc<dyn Encoder>, Vec<f32>);

/// The encoder in `folder`, if it is of one of these families.
pub(crate) fn load(folder: &Path, setup: Setup) -> Result<Option<Loaded>> {
    let path = folder.join(config::FILE);
    let config: serde_json::Value = read_json(&path)?;
    match config["model_type"].as_str() {
        Some(name @ ("distilbert" | "modernbert"))
            if setup.tuning != Tuning::Frozen || setup.longformer.is_some() =>
        {
            let cause = format!(
                "{name} cannot be tuned or lengthened: leave out encoder.tuning and encoder.longformer"
            );
            Err(Error::new(ErrorKind::Setting, cause).at(folder.display()))
        }
        #[cfg(feature = "distilbert")]
        Some("distilbert") => distilbert::load(folder).map(|encoder| Some(encoder.into_shared())),
        #[cfg(feature = "modernbert")]
        Some("modernbert") => modernbert::load(folder).map(|encoder| Some(encoder.into_shared())),
        Some(name) if ["distilbert", "modernbert"].contains(&name) => Err(damaged(
            &path,
            format!("the architecture `{name}` needs the Cargo feature of that name"),
        )),
        _ => Ok(None),
    }
}
