//! A published model's weights, in any of Hugging Face's layouts, under the bare encoder's names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, WeightFile};
use serde::Deserialize;

use crate::{damaged, read_json};

/// The files that may hold or list the weights, in order of preference.
pub(crate) const ENTRY_FILES: [&str; 4] = [
    "model.safetensors",
    "model.safetensors.index.json",
    "pytorch_model.bin",
    "pytorch_model.bin.index.json",
];

/// The first of [`ENTRY_FILES`] that `folder` has.
pub(crate) fn entry(folder: &Path) -> Result<&'static str> {
    let missing = || {
        Error::new(
            ErrorKind::Model,
            "it has no model.safetensors or pytorch_model.bin, whole or in shards",
        )
    };
    ENTRY_FILES
        .into_iter()
        .find(|name| folder.join(name).is_file())
        .ok_or_else(|| missing().at(folder.display()))
}

/// The files that an index in `folder` lists. Any other `entry` lists none.
pub(crate) fn shards(folder: &Path, entry: &str) -> Result<BTreeSet<String>> {
    #[derive(Deserialize)]
    struct Index {
        weight_map: BTreeMap<String, String>,
    }
    if !entry.ends_with(".json") {
        return Ok(BTreeSet::new());
    }
    let path = folder.join(entry);
    let index: Index = read_json(&path)?;
    match index.weight_map.values().find(|name| !crate::hub::is_plain_name(name)) {
        Some(name) => {
            Err(damaged(&path, format!("`{name}` is not the name of a file in this folder")))
        }
        None => Ok(index.weight_map.into_values().collect()),
    }
}

pub(crate) fn open(folder: &Path) -> Result<WeightFile> {
    let entry = entry(folder)?;
    let (path, shards) = (folder.join(entry), shards(folder, entry)?);
    if shards.is_empty() {
        return Ok(WeightFile::open(&path)?.renamed(bare_name));
    }
    let shards = shards
        .iter()
        .map(|name| WeightFile::open(folder.join(name)))
        .collect::<Result<Vec<_>>>()?;
    Ok(WeightFile::joined(&path.to_string_lossy(), shards).renamed(bare_name))
}

/// The first values of the last layer's output `weight`, where related models differ most.
pub(crate) fn fingerprint(weight: &Tensor) -> Result<Vec<f32>> {
    weight
        .flatten_all()
        .and_then(|all| all.narrow(0, 0, all.elem_count().min(12))?.to_vec1())
        .or_compute()
}

/// Drops the prefix that a task's head adds, and updates TensorFlow's names for a norm's weights.
fn bare_name(name: &str) -> String {
    let name = ["bert.", "roberta.", "longformer.", "distilbert.", "model."]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name);
    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
}
