//! Starting a run from an earlier model, or from its own checkpoint.

use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::Tuning;
use mrcsum_nn::Variables;
use mrcsum_nn::candle::Tensor;

use crate::folder::{Folder, ModelConfig, ModelFiles};

/// Where `config` asks for a frozen encoder and that of `init` was tuned, loads it as `init` does.
/// Returns whether it did, since the tuned weights must then stay as they are.
pub(super) fn freeze_tuned(init: Option<&ModelFiles>, config: &mut ModelConfig) -> bool {
    let old = init.and_then(|init| Some(init.config.encoder.as_ref()?.tuning));
    match (old, &mut config.encoder) {
        (Some(old), Some(new))
            if old != Tuning::Frozen
                && new.tuning == Tuning::Frozen
                && config.matchsum.is_none() =>
        {
            new.tuning = old;
            true
        }
        _ => false,
    }
}

/// Fails unless a model of `config` can start from `init`, or from nothing.
pub(super) fn check(init: Option<&ModelFiles>, config: &ModelConfig) -> Result<()> {
    let family = |config: &ModelConfig| (config.tstr.is_some(), config.sidenet.is_some());
    let extractor = |config: &ModelConfig| {
        (config.tstr.clone(), config.encoder.as_ref().map(|encoder| encoder.tuning))
    };
    let old = init.map(|init| &init.config);
    let problem = if old.is_some_and(|old| family(old) != family(config)) {
        "MRCSum, TSTR and SideNet cannot start from each other"
    } else if config.matchsum.is_some() && old.map(extractor) != Some(extractor(config)) {
        "`matchsum` needs an `init`: a trained BertSumExt with the same [tstr] and encoder.tuning"
    } else {
        return Ok(());
    };
    Err(Error::new(ErrorKind::Setting, problem))
}

/// The weights of `init` that the new run uses without training them: a fine-tuned encoder's, and
/// those of MatchSum's extractor. The new model must store them too.
pub(super) fn inherited(
    init: &ModelFiles,
    config: &ModelConfig,
    trained: &Variables,
) -> Result<Vec<(String, Tensor)>> {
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
        return refuse("its LoRA weights need the same encoder.tuning, or \"frozen\"");
    }
    if old.tuning != Tuning::Frozen && old.longformer != new.longformer {
        return refuse("its fine-tuned weights need the same encoder.longformer");
    }
    let own = if config.matchsum.is_some() { "head.matcher." } else { "head." };
    let is_kept =
        |name: &&str| !name.starts_with(own) && trained.iter().all(|(other, _)| other != *name);
    init.weights
        .names()
        .filter(is_kept)
        .map(|name| Ok((name.into(), init.weights.tensor(name)?)))
        .collect()
}

/// Fails if the run in `output` has kept a model over another encoder than that of `config`.
pub(super) fn check_resumed(output: &Path, config: &ModelConfig) -> Result<()> {
    let kept = Folder::Disk(output.into()).config().ok().and_then(|kept| kept.encoder);
    match kept.zip(config.encoder.as_ref()) {
        Some((old, new)) if old.check_fingerprint(&new.fingerprint).is_err() => {
            let cause = "cannot resume it: it was begun over another encoder";
            Err(Error::new(ErrorKind::Setting, cause).at(output.display()))
        }
        _ => Ok(()),
    }
}
