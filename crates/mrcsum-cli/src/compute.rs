//! The flags that say where and how a model computes.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use mrcsum::{Backend, Device, Loader};

use crate::console::Console;
use crate::journal::Settings;
use crate::overlap::model_files;
use crate::stop::Outcome;

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Precision {
    /// The fastest that keeps the quality: integers on most CPUs, and f32 elsewhere
    Auto,
    F32,
    Bf16,
    F16,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Kernels {
    /// mrcsum's fused CPU kernels
    Cpu,
    /// candle's own operations
    Composed,
    /// mrcsum's CUDA kernels, which have never run on a GPU
    Cuda,
}

#[derive(Args, Clone, Debug)]
#[command(next_help_heading = "Computing")]
pub(crate) struct EncoderFlags {
    /// Read the base encoder from this folder, not from the hub
    #[arg(long = "encoder", value_name = "DIR")]
    pub(crate) folder: Option<PathBuf>,
    /// Where to compute: auto, cpu, cuda, cuda:N or metal
    #[arg(long, default_value_t = Device::Auto)]
    device: Device,
    /// The precision of the encoder: any on a GPU, and bf16 on a CPU with AVX-512 BF16
    /// [default: auto, and f32 in training]
    #[arg(long, value_enum)]
    precision: Option<Precision>,
    /// The layers' implementation [default: cpu on the CPU, composed on a GPU]
    #[arg(long, value_enum)]
    kernels: Option<Kernels>,
    /// The tokens that a GPU encodes at once [default: 8192]
    #[arg(long, value_name = "N")]
    batch_tokens: Option<NonZeroUsize>,
}

impl EncoderFlags {
    /// The backend to train on.
    pub(crate) fn backend(&self) -> Outcome<Backend> {
        self.backend_at(self.precision.unwrap_or(Precision::F32))
    }

    fn backend_at(&self, precision: Precision) -> Outcome<Backend> {
        let kernels = self.kernels.map(|kernels| match kernels {
            Kernels::Cpu => mrcsum::Kernels::Cpu,
            Kernels::Composed => mrcsum::Kernels::Composed,
            Kernels::Cuda => mrcsum::Kernels::Cuda,
        });
        let precision = match precision {
            Precision::Auto => mrcsum::Precision::Auto,
            Precision::F32 => mrcsum::Precision::F32,
            Precision::Bf16 => mrcsum::Precision::Bf16,
            Precision::F16 => mrcsum::Precision::F16,
        };
        let backend =
            kernels.into_iter().try_fold(Backend::open(self.device)?, Backend::with_kernels)?;
        let tokens = self.batch_tokens.map_or(Backend::BATCH_TOKENS, NonZeroUsize::get);
        Ok(backend.with_precision(precision)?.with_batch_tokens(tokens))
    }
}

#[derive(Args, Clone, Debug)]
pub(crate) struct InferenceFlags {
    #[command(flatten)]
    encoder: EncoderFlags,
    /// Run the encoder's linear layers in plain 8-bit integers, which every CPU rounds alike
    #[arg(long)]
    int8: bool,
    /// Have the encoder read all of a very long document, not only its promising parts
    #[arg(long)]
    read_all: bool,
}

/// Their names in a journal.
const ARITHMETIC: &str = "the arithmetic";
const READ_ALL: &str = "--read-all";

impl InferenceFlags {
    fn precision(&self) -> Precision {
        self.encoder.precision.unwrap_or(if self.int8 { Precision::F32 } else { Precision::Auto })
    }

    /// Those that change the scores by more than rounding.
    pub(crate) fn settings(&self) -> [(&'static str, String); 2] {
        let precision = format!("{:?}", self.precision()).to_lowercase();
        let arithmetic = if self.int8 { "int8".into() } else { precision };
        [(ARITHMETIC, arithmetic), (READ_ALL, self.read_all.to_string())]
    }

    /// These flags as they were meant by the release that `began` a run. One whose journal lacks
    /// --read-all read everything, and in f32 by default.
    pub(crate) fn resuming(&self, began: Option<Settings>) -> Self {
        let mut flags = self.clone();
        if began.is_some_and(|settings| !settings.contains_key(READ_ALL)) {
            flags.read_all = true;
            flags.encoder.precision.get_or_insert(Precision::F32);
        }
        flags
    }

    /// Those that were given, and that only a model with an encoder has a use for.
    pub(crate) fn given(&self) -> impl Iterator<Item = &'static str> {
        let EncoderFlags { folder, precision, batch_tokens, .. } = &self.encoder;
        let flags = [
            ("--int8", self.int8),
            ("--encoder", folder.is_some()),
            ("--precision", !matches!(precision, None | Some(Precision::Auto | Precision::F32))),
            ("--batch-tokens", batch_tokens.is_some()),
        ];
        flags.into_iter().filter(|&(_, is_given)| is_given).map(|(name, _)| name)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.encoder.folder.iter().flat_map(model_files)
    }

    pub(crate) fn loader<'a>(&self, console: &'a Console) -> Outcome<Loader<'a>> {
        let loader = Loader::new()
            .with_progress(console)
            .with_int8(self.int8)
            .with_skimming(!self.read_all)
            .with_backend(self.encoder.backend_at(self.precision())?);
        Ok(self.encoder.folder.iter().fold(loader, Loader::with_encoder_folder))
    }
}
