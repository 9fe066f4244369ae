use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use half::{bf16, f16};
use mrcsum_core::{Error, Result};

/// The contents of a file, shared by the tensors in it.
pub(super) type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

#[allow(unsafe_code)]
pub(super) fn map(path: &Path) -> Result<Bytes> {
    let file = File::open(path).map_err(|error| Error::io(path, error))?;
    // SAFETY: the map is only read. mrcsum and the hub's clients replace files by renaming, which
    // leaves a mapped one as it was; nothing can guard against another program editing it in place.
    let map = unsafe { memmap2::Mmap::map(&file) }.map_err(|error| Error::io(path, error))?;
    Ok(Arc::new(map))
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    F32,
    F16,
    Bf16,
}

impl Format {
    pub(super) fn size(self) -> usize {
        if self == Self::F32 { 4 } else { 2 }
    }
}

/// A contiguous little-endian tensor that is still in its file.
#[derive(Clone)]
pub(crate) struct Stored {
    pub(super) bytes: Bytes,
    pub(super) offset: usize,
    pub(super) format: Format,
    pub(super) shape: Vec<usize>,
}

impl Stored {
    /// Appends the values at `indices` to `out`.
    pub(crate) fn read(&self, indices: Range<usize>, out: &mut Vec<f32>) {
        let size = self.format.size();
        let bytes =
            &(*self.bytes).as_ref()[self.offset..][indices.start * size..indices.end * size];
        let (fours, twos) = (bytes.as_chunks().0.iter(), bytes.as_chunks().0.iter());
        match self.format {
            Format::F32 => out.extend(fours.map(|&bytes| f32::from_le_bytes(bytes))),
            Format::F16 => out.extend(twos.map(|&bytes| f16::from_le_bytes(bytes).to_f32())),
            Format::Bf16 => out.extend(twos.map(|&bytes| bf16::from_le_bytes(bytes).to_f32())),
        }
    }

    pub(super) fn values(&self) -> Vec<f32> {
        let mut values = Vec::new();
        self.read(0..self.shape.iter().product(), &mut values);
        values
    }
}
