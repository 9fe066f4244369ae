use std::path::{Path, PathBuf};
use std::sync::Arc;

use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};
use mrcsum_core::{Result, write_bytes_atomically};
use mrcsum_nn::candle::{self, Device, Tensor};
use mrcsum_nn::{Encoder, Markers, OrCompute, Pass, Sequence};
use sha2::{Digest, Sha256};

use crate::Longformer;

/// An encoder whose states are kept on disk in f16, a file for each window. It applies no dropout.
///
/// A file is named by a hash of its tokens and of the encoder, so runs can share a cache, and a
/// stopped one loses nothing. It ends in a checksum, and a damaged one is computed again.
pub(crate) struct Cached {
    encoder: Arc<dyn Encoder>,
    folder: PathBuf,
    identity: Sha256,
}

impl Cached {
    pub(crate) fn new(
        encoder: Arc<dyn Encoder>,
        folder: &Path,
        longformer: Option<Longformer>,
    ) -> Result<Self> {
        let mut probe = encoder.tokenize("An encoder is known by what it makes of this.")?;
        probe.truncate(encoder.max_tokens());
        let states = rounded_states(&*encoder, &Sequence::new(probe)).or_compute()?;
        let mut identity = Sha256::new_with_prefix(states);
        // The probe is too short to show how far attention reaches.
        longformer.iter().for_each(|size| identity.update(size.attention_window.to_le_bytes()));
        Ok(Self { encoder, folder: folder.into(), identity })
    }

    fn path(&self, sequence: &Sequence) -> PathBuf {
        let mut digest = self.identity.clone();
        sequence.tokens().iter().for_each(|token| digest.update(token.to_le_bytes()));
        if let Some(position) = sequence.second_segment() {
            digest.update(format!("/{position}"));
        }
        let name = format!("{:x}", digest.finalize());
        self.folder.join(&name[..2]).join(&name[2..32])
    }

    fn states(&self, sequence: &Sequence) -> candle::Result<Tensor> {
        let (path, shape) = (self.path(sequence), (sequence.tokens().len(), self.width()));
        let mut bytes = std::fs::read(&path).unwrap_or_default();
        let size = 2 * shape.0 * shape.1;
        let checksum = |states: &[u8]| crc32fast::hash(states).to_le_bytes();
        if bytes.split_at_checked(size).is_none_or(|(states, sum)| sum != checksum(states)) {
            bytes = rounded_states(&*self.encoder, sequence)?;
            bytes.extend(checksum(&bytes));
            write_bytes_atomically(&path, &bytes).map_err(std::io::Error::other)?;
        }
        let bits: Vec<u16> =
            bytes[..size].as_chunks().0.iter().map(|&bytes| u16::from_le_bytes(bytes)).collect();
        Tensor::from_vec(bits.reinterpret_cast::<f16>().to_f32_vec(), shape, &Device::Cpu)
    }
}

fn rounded_states(encoder: &dyn Encoder, sequence: &Sequence) -> candle::Result<Vec<u8>> {
    let states = encoder.encode(std::slice::from_ref(sequence), Pass::INFERENCE)?;
    let states: Vec<f32> = states.flatten_all()?.to_vec1()?;
    Ok(states.into_iter().flat_map(|state| f16::from_f32(state).to_le_bytes()).collect())
}

impl Encoder for Cached {
    fn width(&self) -> usize {
        self.encoder.width()
    }

    fn max_tokens(&self) -> usize {
        self.encoder.max_tokens()
    }

    fn markers(&self) -> Markers {
        self.encoder.markers()
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        self.encoder.tokenize(text)
    }

    fn encode(&self, batch: &[Sequence], pass: Pass) -> candle::Result<Tensor> {
        // A file's name does not account for these.
        if batch.iter().any(|sequence| sequence.vectors().is_some()) {
            return self.encoder.encode(batch, pass);
        }
        let states = batch.iter().map(|sequence| self.states(sequence));
        Tensor::cat(&states.collect::<candle::Result<Vec<_>>>()?, 0)
    }
}
