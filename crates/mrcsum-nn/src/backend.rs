use std::fmt;
use std::str::FromStr;

use candle_core::{DType, Tensor};
use mrcsum_core::{Error, ErrorKind, Remedy, Result};

use crate::Precision;
use crate::kernels::simd::{Dots, dots};

/// Where to compute. It parses from `auto`, `cpu`, `cuda`, `cuda:N` and `metal`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Device {
    /// The first GPU, if it can run this build's kernels, or else the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The NVIDIA GPU with this number, from 0. It needs the `cuda` feature.
    Cuda(usize),
    /// An Apple GPU. It needs the `metal` feature.
    Metal,
}

impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "cuda" => Ok(Self::Cuda(0)),
            "metal" => Ok(Self::Metal),
            _ => (name.strip_prefix("cuda:").and_then(|number| number.parse::<u16>().ok()))
                .map(|number| Self::Cuda(number.into()))
                .ok_or_else(|| refuse("a device is one of auto, cpu, cuda, cuda:N and metal")),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Auto => f.write_str("auto"),
            Self::Cpu => f.write_str("cpu"),
            Self::Cuda(number) => write!(f, "cuda:{number}"),
            Self::Metal => f.write_str("metal"),
        }
    }
}

/// Which implementation of the layers runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kernels {
    /// mrcsum's fused CPU kernels, and the CPU's default.
    Cpu,
    /// Compositions of candle's own operations: the reference, and a GPU's default.
    Composed,
    /// mrcsum's CUDA kernels. They have been tested under an emulator, and never on a GPU.
    Cuda,
}

/// An open device, and how to compute on it. The default is the CPU.
///
/// ```
/// use mrcsum_nn::{Backend, Device};
///
/// let backend = Backend::open(Device::Auto)?;
/// println!("computing on {}", backend.device());
/// # Ok::<(), mrcsum_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Backend {
    name: Device,
    is_auto: bool,
    pub(crate) device: candle_core::Device,
    precision: Precision,
    pub(crate) kernels: Kernels,
    batch_tokens: usize,
}

impl Default for Backend {
    fn default() -> Self {
        Self::on(Device::Cpu, candle_core::Device::Cpu)
    }
}

impl Backend {
    /// The default of [`Backend::with_batch_tokens`].
    pub const BATCH_TOKENS: usize = 8192;

    /// Opens `device`. If the build or the machine lacks it, the error says what to do.
    pub fn open(device: Device) -> Result<Self> {
        let (feature, is_built, open): (_, _, &dyn Fn() -> _) = match device {
            Device::Cpu => return Ok(Self::default()),
            Device::Auto => {
                let gpu = Self::open(Device::Cuda(0)).or_else(|_| Self::open(Device::Metal));
                return Ok(Self { is_auto: true, ..gpu.unwrap_or_default() });
            }
            Device::Cuda(number) => {
                ("cuda", cfg!(feature = "cuda"), &move || crate::cuda::open(number))
            }
            Device::Metal => ("metal", cfg!(feature = "metal"), &open_metal),
        };
        if !is_built {
            let cause = format_args!(
                "this build cannot use {device}: it lacks the Cargo feature `{feature}`"
            );
            return Err(refuse(cause).with_remedy(Remedy::GpuFeature(feature)));
        }
        let opened = open().map_err(|error| {
            let advice = "check that the machine has that GPU and a driver for it";
            unusable(format_args!("cannot open {device}"), error, advice)
        })?;
        run_a_kernel(&opened, DType::F32).map_err(|error| {
            let advice =
                "it needs a build for that GPU, and a driver as new as the build's toolkit";
            unusable(format_args!("{device} cannot run this build's kernels"), error, advice)
        })?;
        Ok(Self::on(device, opened))
    }

    fn on(name: Device, device: candle_core::Device) -> Self {
        let kernels = if device.is_cpu() { Kernels::Cpu } else { Kernels::Composed };
        let (precision, batch_tokens) = (Precision::F32, Self::BATCH_TOKENS);
        Self { name, is_auto: false, device, precision, kernels, batch_tokens }
    }

    /// Chooses the layers' implementation, if the device can run it.
    pub fn with_kernels(self, kernels: Kernels) -> Result<Self> {
        let is_emulated = cfg!(feature = "emulator") && self.device.is_cpu();
        match kernels {
            Kernels::Cpu if !self.device.is_cpu() => {
                Err(refuse("the CPU's kernels run on no other device").with_remedy(Remedy::Cpu))
            }
            Kernels::Cuda if !self.device.is_cuda() && !is_emulated => Err(refuse(format_args!(
                "the CUDA kernels need an NVIDIA GPU, and the device is {}",
                self.name
            ))
            .with_remedy(Remedy::Cuda)),
            _ => Self { kernels, ..self.clone() }.with_precision(self.precision),
        }
    }

    /// Sets the precision of an encoder's activations and products. Heads, and any weights that
    /// train, stay in f32. Training takes bf16 but not f16, in which small gradients vanish.
    ///
    /// The CPU's kernels take bf16 where the CPU has AVX-512 BF16, for the products of frozen layers.
    ///
    /// Under [`Precision::Auto`] a CPU with AVX2 or Arm's dot products computes in 8- and 16-bit
    /// integers wherever no gradient passes. Any other device takes f32.
    pub fn with_precision(self, precision: Precision) -> Result<Self> {
        let has_it = match precision {
            Precision::F32 | Precision::Auto => true,
            Precision::Bf16 => crate::kernels::bf16::is_available(),
            _ => false,
        };
        if self.kernels == Kernels::Cpu && !has_it {
            return Err(refuse("that precision needs a GPU, or for bf16 a CPU with AVX-512 BF16")
                .with_remedy(Remedy::Int8));
        }
        if !self.device.is_cpu() {
            run_a_kernel(&self.device, precision.dtype()).map_err(|error| {
                let advice =
                    "under CUDA, bf16 needs a GPU and a build of compute capability 8.0 or more";
                unusable(format_args!("{} lacks that precision", self.name), error, advice)
            })?;
        }
        Ok(Self { precision, ..self })
    }

    pub(crate) fn is_cpu_bf16(&self) -> bool {
        self.kernels == Kernels::Cpu && self.precision == Precision::Bf16
    }

    /// Whether layers that take this many inputs are rounded to integers. Narrow ones would lose more,
    /// and gain no time.
    pub(crate) fn rounds(&self, inputs: usize) -> bool {
        (self.kernels, self.precision) == (Kernels::Cpu, Precision::Auto)
            && dots() != Dots::Portable
            && inputs >= 128
    }

    /// Sets how many tokens, from any number of documents, a GPU encodes at once. A batch has at
    /// least one window.
    #[must_use]
    pub fn with_batch_tokens(self, batch_tokens: usize) -> Self {
        Self { batch_tokens, ..self }
    }

    /// The backend for the head of a model. [`Device::Auto`] keeps a model without an encoder on
    /// the CPU, as it is too small to gain from a GPU.
    #[must_use]
    pub fn for_head(&self, has_encoder: bool) -> Self {
        match self.is_auto && !has_encoder && !self.device.is_cpu() {
            true => Self::default(),
            false => Self { precision: Precision::F32, ..self.clone() },
        }
    }

    /// The device that was opened, which is never [`Device::Auto`].
    pub fn device(&self) -> Device {
        self.name
    }

    /// The layers' implementation.
    pub fn kernels(&self) -> Kernels {
        self.kernels
    }

    /// The precision that was asked for.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The type of an encoder's activations.
    pub fn dtype(&self) -> DType {
        if self.kernels == Kernels::Cpu { DType::F32 } else { self.precision.dtype() }
    }

    /// The tokens in a batch. `None` under the CPU's kernels, where each core takes its own window.
    pub fn batch_tokens(&self) -> Option<usize> {
        (self.kernels != Kernels::Cpu).then_some(self.batch_tokens)
    }

    /// `tensor` on this device and in this precision. Gradients pass through.
    pub fn adopt(&self, tensor: &Tensor) -> candle_core::Result<Tensor> {
        tensor.to_device(&self.device)?.to_dtype(self.dtype())
    }
}

fn open_metal() -> candle_core::Result<candle_core::Device> {
    // candle would panic.
    #[cfg(feature = "metal")]
    if candle_metal_kernels::metal::Device::all().is_empty() {
        candle_core::bail!("Metal finds no device");
    }
    candle_core::Device::new_metal(0)
}

/// A driver opens any GPU. Only a first kernel shows whether it can load those of this build, which
/// has none in a type that its oldest GPU lacks.
fn run_a_kernel(device: &candle_core::Device, dtype: DType) -> candle_core::Result<()> {
    let one = Tensor::new(&[1f32], device)?.to_dtype(dtype)?;
    one.affine(2.0, 1.0)?.to_dtype(DType::F32)?.to_vec1::<f32>().map(drop)
}

fn unusable(what: impl fmt::Display, error: candle_core::Error, advice: &str) -> Error {
    // Under RUST_BACKTRACE, candle adds one to its message.
    let cause: String = error.to_string().lines().take(1).collect();
    refuse(format_args!("{what} ({cause}): {advice}")).with_source(error).with_remedy(Remedy::Cpu)
}

fn refuse(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Setting, cause)
}
