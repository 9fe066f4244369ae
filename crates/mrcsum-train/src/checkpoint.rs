//! All that a run needs to go on, in one file that is replaced atomically.

use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result, write_bytes_atomically};
use mrcsum_nn::{AdamW, OrCompute, Precision, Variables, WeightFile, write_weights};
use serde::{Deserialize, Serialize};

/// The name of the checkpoint in a run's folder.
pub const CHECKPOINT_FILE: &str = "checkpoint.safetensors";

const FORMAT_VERSION: u64 = 1;

/// Where a run stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct State {
    format_version: u64,
    fingerprint: String,
    pub(crate) step: usize,
    /// The step and the score of the best validation.
    pub(crate) best: Option<(usize, f64)>,
    /// The score before any step.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) first_score: Option<f64>,
    /// The length of the metrics log at this step.
    pub(crate) log_bytes: u64,
}

impl State {
    pub(crate) fn new(fingerprint: &str) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            fingerprint: fingerprint.into(),
            step: 0,
            best: None,
            first_score: None,
            log_bytes: 0,
        }
    }

    pub(crate) fn save(&self, path: &Path, variables: &Variables, optimizer: &AdamW) -> Result<()> {
        let tensors = [variables.tensors(), optimizer.state().or_compute()?].concat();
        let note = serde_json::to_string(self).expect("numbers and strings always serialize");
        write_bytes_atomically(path, &write_weights(&tensors, Precision::F32, &note)?)
    }

    /// Puts the run back as it was saved, if it is the same run.
    pub(crate) fn restore(
        &mut self,
        path: &Path,
        variables: &Variables,
        optimizer: &mut AdamW,
    ) -> Result<()> {
        let file = WeightFile::open(path)?;
        let refuse = |cause: String| Error::new(ErrorKind::Model, cause).at(path.display());
        let note: serde_json::Value =
            serde_json::from_str(file.note().unwrap_or("")).unwrap_or_default();
        if let Some(version) =
            note["format_version"].as_u64().filter(|&version| version > FORMAT_VERSION)
        {
            return Err(refuse(format!(
                "format version {version} is newer than this mrcsum reads: upgrade mrcsum"
            )));
        }
        let saved: Self = serde_json::from_value(note)
            .map_err(|cause| refuse(format!("not a checkpoint ({cause})")).with_source(cause))?;
        if saved.fingerprint != self.fingerprint {
            return Err(refuse("it is from a run with another recipe or other data".into()));
        }
        variables.load(&file)?;
        optimizer.restore(&file, saved.step)?;
        *self = saved;
        Ok(())
    }
}
