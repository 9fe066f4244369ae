//! Starting a run from an earlier model.

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::Tuning;
use mrcsum_nn::Variables;
use mrcsum_nn::candle::Tensor;

use crate::folder::{ModelConfig, ModelFiles};

/// The fine-tuned encoder weights of `init` that the new run uses without training them. The new
/// model must store them too, or it would load the base encoder's in their place.
pub(super) fn inherited(
    init: &ModelFiles,
    config: &ModelConfig,
    trained: &Variables,
) -> Result<Vec<(String, Tensor)>> {
    if init.config.tstr.is_some() != config.tstr.is_some() {
        return Err(Error::new(ErrorKind::Setting, "MRCSum and TSTR cannot start from each other"));
    }
    let (Some(old), Some(new)) = (&init.config.encoder, &config.encoder) else {
        return Ok(Vec::new());
    };
    let refuse = |cause: &str| {
        Err(Error::new(ErrorKind::Setting, cause)
            .at(format_args!("cannot start from {}", init.config.name)))
    };
    if old.check_fingerprint(&new.fingerprint).is_err() {
        return refuse("it was trained over another encoder");
    }
    if matches!(old.tuning, Tuning::Lora { .. }) && old.tuning != new.tuning {
        return refuse("its LoRA weights need the same encoder.tuning");
    }
    if old.tuning != Tuning::Frozen && old.longformer != new.longformer {
        return refuse("its fine-tuned weights need the same encoder.longformer");
    }
    let is_kept =
        |name: &&str| !name.starts_with("head.") && trained.iter().all(|(other, _)| other != *name);
    init.weights
        .names()
        .filter(is_kept)
        .map(|name| Ok((name.into(), init.weights.tensor(name)?)))
        .collect()
}
