//! A published model's weights, under the names of the bare encoder.

use std::path::Path;

use mrcsum_core::Result;
use mrcsum_nn::{OrCompute, WeightFile};

pub(crate) const FILE: &str = "model.safetensors";

pub(crate) fn open(folder: &Path) -> Result<WeightFile> {
    Ok(WeightFile::open(&folder.join(FILE))?.renamed(bare_name))
}

/// The first weights of the last layer's output, where related models differ most.
pub(crate) fn fingerprint(weights: &WeightFile, layers: usize) -> Result<Vec<f32>> {
    let weight = weights
        .tensor(&format!("encoder.layer.{}.output.dense.weight", layers.saturating_sub(1)))?;
    weight
        .flatten_all()
        .and_then(|all| all.narrow(0, 0, all.elem_count().min(12))?.to_vec1())
        .or_compute()
}

/// Drops the prefix that a task's head adds, and updates TensorFlow's names for a norm's weights.
fn bare_name(name: &str) -> String {
    let name = name.strip_prefix("bert.").unwrap_or(name);
    name.replace("LayerNorm.gamma", "LayerNorm.weight").replace("LayerNorm.beta", "LayerNorm.bias")
}
