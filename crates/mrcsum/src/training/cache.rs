use std::path::PathBuf;

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use mrcsum_core::{Error, Result, write_bytes_atomically};
use mrcsum_nn::candle::{Device, Tensor};
use mrcsum_nn::{Encoder, OrCompute, Pass, Sequence};
use sha2::{Digest, Sha256};

/// A frozen encoder's states on disk in f16, a file for each window.
///
/// A file is named by a hash of its tokens and of the encoder, so runs can share a cache, and a
/// stopped one loses nothing.
pub(super) struct StateCache {
    folder: PathBuf,
    encoder: Sha256,
}

impl StateCache {
    pub(super) fn new(folder: PathBuf, encoder: &dyn Encoder) -> Result<Self> {
        let mut probe = encoder.tokenize("An encoder is known by what it makes of this.")?;
        probe.truncate(encoder.max_tokens());
        let states = encode(encoder, Sequence::new(probe))?;
        // Signs only: the last bits may differ from one CPU or release to the next.
        let signs: Vec<u8> =
            states[..encoder.width()].iter().map(|state| state.is_sign_negative().into()).collect();
        Ok(Self { folder, encoder: Sha256::new_with_prefix(signs) })
    }

    fn path(&self, sequence: &Sequence) -> PathBuf {
        let mut digest = self.encoder.clone();
        sequence.tokens().iter().for_each(|token| digest.update(token.to_le_bytes()));
        let name = format!("{:x}", digest.finalize());
        self.folder.join(&name[..2]).join(&name[2..32])
    }

    /// Encodes a window unless the cache has all of it.
    pub(super) fn fill(&self, encoder: &dyn Encoder, sequence: &Sequence) -> Result<PathBuf> {
        let path = self.path(sequence);
        let size = (2 * sequence.tokens().len() * encoder.width()) as u64;
        if !path.metadata().is_ok_and(|file| file.len() == size) {
            let states = encode(encoder, sequence.clone())?;
            let bytes: Vec<u8> =
                states.into_iter().flat_map(|state| f16::from_f32(state).to_le_bytes()).collect();
            write_bytes_atomically(&path, &bytes)?;
        }
        Ok(path)
    }

    /// The states of a window: `[tokens, width]`.
    pub(super) fn states(&self, encoder: &dyn Encoder, sequence: &Sequence) -> Result<Tensor> {
        let path = self.fill(encoder, sequence)?;
        let bytes = std::fs::read(&path).map_err(|error| Error::io(&path, error))?;
        let bits: Vec<u16> =
            bytes.as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)).collect();
        let states = bits.reinterpret_cast::<f16>().to_f32_vec();
        Tensor::from_vec(states, (sequence.tokens().len(), encoder.width()), &Device::Cpu)
            .or_compute()
    }
}

fn encode(encoder: &dyn Encoder, sequence: Sequence) -> Result<Vec<f32>> {
    encoder
        .encode(&[sequence], Pass::INFERENCE)
        .and_then(|states| states.flatten_all()?.to_vec1())
        .or_compute()
}
