use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use candle_core::{DType, Device, Tensor};
use half::{bf16, f16};
use mrcsum_core::{Error, ErrorKind, Result};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensors};

use super::stored::{self, Bytes, Format, Stored};
use super::torch;
use crate::OrCompute;
use crate::graph::floats;

/// The one metadata key that is written. The order of several would differ from run to run.
const NOTE: &str = "mrcsum";

/// The floating-point tensors of a weight file, by name. They are read when asked for.
#[derive(Clone)]
pub struct WeightFile {
    name: String,
    tensors: BTreeMap<String, Stored>,
    note: Option<String>,
}

mrcsum_core::opaque_debug!(WeightFile);

impl WeightFile {
    /// Maps a safetensors file, or a `state_dict` that PyTorch saved. That is read as data only.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Self::parse(path.display().to_string(), stored::map(path)?)
    }

    /// Reads such a file from memory. Errors call the file `name`.
    pub fn from_bytes(name: &str, bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::parse(name.into(), Arc::new(bytes))
    }

    /// The tensors of all `shards` as one file, which errors call `name`.
    pub fn joined(name: &str, shards: impl IntoIterator<Item = Self>) -> Self {
        let tensors = shards.into_iter().flat_map(|shard| shard.tensors).collect();
        Self { name: name.into(), tensors, note: None }
    }

    fn parse(name: String, bytes: Bytes) -> Result<Self> {
        if torch::is_torch((*bytes).as_ref()) {
            let unreadable =
                |cause| damaged(&name, format_args!("cut off, or not PyTorch weights ({cause})"));
            return Ok(Self {
                tensors: torch::tensors(&bytes).map_err(unreadable)?,
                name,
                note: None,
            });
        }
        let (header, metadata) =
            SafeTensors::read_metadata((*bytes).as_ref()).map_err(|cause| {
                damaged(&name, format_args!("cut off, or not a weight file ({cause})"))
                    .with_source(cause)
            })?;
        let mut tensors = BTreeMap::new();
        for (key, info) in metadata.tensors() {
            let format = match info.dtype {
                Dtype::F32 => Format::F32,
                Dtype::F16 => Format::F16,
                Dtype::BF16 => Format::Bf16,
                // Buffers of indices, such as `position_ids`.
                Dtype::I64 | Dtype::I32 | Dtype::BOOL => continue,
                other => {
                    return Err(damaged(
                        &name,
                        format_args!("{key} is {other}, not f32, f16 or bf16"),
                    ));
                }
            };
            let offset = size_of::<u64>() + header + info.data_offsets.0;
            tensors.insert(
                key,
                Stored { bytes: bytes.clone(), offset, format, shape: info.shape.clone() },
            );
        }
        let note = metadata.metadata().as_ref().and_then(|metadata| metadata.get(NOTE).cloned());
        Ok(Self { name, tensors, note })
    }

    /// The names of the tensors, sorted.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tensors.keys().map(String::as_str)
    }

    /// Gives each tensor the name that `rename` returns for it.
    #[must_use]
    pub fn renamed(self, rename: impl Fn(&str) -> String) -> Self {
        let tensors =
            self.tensors.into_iter().map(|(name, tensor)| (rename(&name), tensor)).collect();
        Self { tensors, ..self }
    }

    /// Adds `tensor` as `name`, or replaces the one of that name. The file on disk is not changed.
    pub fn with_tensor(mut self, name: &str, tensor: &Tensor) -> Result<Self> {
        let bytes: Vec<u8> =
            floats(tensor).or_compute()?.iter().flat_map(|value| value.to_le_bytes()).collect();
        let shape = tensor.dims().to_vec();
        self.tensors.insert(
            name.into(),
            Stored { bytes: Arc::new(bytes), offset: 0, format: Format::F32, shape },
        );
        Ok(self)
    }

    /// Gives the tensor `name` a second name.
    pub fn with_copy(mut self, name: &str, copy: &str) -> Result<Self> {
        let stored = self.tensors.get(name).ok_or_else(|| self.missing(name))?;
        self.tensors.insert(copy.into(), stored.clone());
        Ok(self)
    }

    /// The text that was given to [`write_weights`].
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// One tensor, as f32.
    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let stored = self.tensors.get(name).ok_or_else(|| self.missing(name))?;
        Tensor::from_vec(self.finite_values(name, stored)?, stored.shape.as_slice(), &Device::Cpu)
            .or_compute()
    }

    pub(super) fn get(&self, name: &str, shape: &[usize]) -> Result<Option<&Stored>> {
        match self.tensors.get(name) {
            Some(stored) if stored.shape != shape => {
                let cause = format_args!(
                    "{name} has shape {:?}, but the model needs {shape:?}",
                    stored.shape
                );
                Err(damaged(&self.name, cause))
            }
            found => Ok(found),
        }
    }

    pub(super) fn finite_values(&self, name: &str, stored: &Stored) -> Result<Vec<f32>> {
        let values = stored.values();
        // Not `all`, whose early exit would keep the loop from vectorizing.
        if values.iter().fold(true, |finite, value| finite & value.is_finite()) {
            return Ok(values);
        }
        Err(damaged(&self.name, format_args!("{name} holds a number that is not finite")))
    }

    pub(super) fn missing(&self, name: &str) -> Error {
        damaged(&self.name, format_args!("there is no tensor {name}"))
    }
}

fn damaged(file: &str, cause: impl Display) -> Error {
    Error::new(ErrorKind::Model, cause).at(file)
}

/// How numbers are stored or computed with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// In 32 bits.
    F32,
    /// In half the space, to three digits.
    F16,
    /// In half the space, to two digits, with the range of 32 bits.
    Bf16,
    /// The fastest way to compute that keeps a model's quality: see [`Backend::with_precision`](crate::Backend::with_precision).
    /// Weights are stored in 32 bits.
    Auto,
}

impl Precision {
    pub(crate) fn dtype(self) -> DType {
        match self {
            Self::F32 | Self::Auto => DType::F32,
            Self::F16 => DType::F16,
            Self::Bf16 => DType::BF16,
        }
    }
}

/// The bytes of a safetensors file of `tensors`, with a `note` in its header.
pub fn write_weights(
    tensors: &[(String, Tensor)],
    precision: Precision,
    note: &str,
) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    for (_, tensor) in tensors {
        let tensor = tensor.to_device(&Device::Cpu).or_compute()?;
        let values = floats(&tensor).or_compute()?;
        data.push(match precision {
            Precision::F32 | Precision::Auto => {
                values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>()
            }
            Precision::F16 => {
                values.iter().flat_map(|&value| f16::from_f32(value).to_le_bytes()).collect()
            }
            Precision::Bf16 => {
                values.iter().flat_map(|&value| bf16::from_f32(value).to_le_bytes()).collect()
            }
        });
    }
    let dtype = Dtype::from(precision.dtype());
    let views: Result<Vec<_>, _> = (tensors.iter().zip(&data))
        .map(|((name, tensor), data)| {
            TensorView::new(dtype, tensor.dims().to_vec(), data).map(|view| (name, view))
        })
        .collect();
    views
        .and_then(|views| {
            safetensors::serialize(views, Some(HashMap::from([(NOTE.into(), note.into())])))
        })
        .map_err(|cause| Error::caused_by(ErrorKind::Compute, cause))
}
