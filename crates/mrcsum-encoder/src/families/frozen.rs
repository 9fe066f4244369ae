use std::path::Path;
use std::sync::Arc;

use mrcsum_core::Result;
use mrcsum_nn::candle::{self, DType, Device, Tensor, bail};
use mrcsum_nn::{Encoder, Markers, Pass, Sequence, VarBuilder, WeightFile};

use crate::checkpoint;
use crate::tokenizer::Tokenizer;

/// `[1, tokens]` to `[1, tokens, width]`.
type Forward = Box<dyn Fn(&Tensor) -> candle::Result<Tensor> + Send + Sync>;

/// A model of candle-transformers as an [`Encoder`], a sequence at a time.
pub(super) struct Frozen {
    forward: Forward,
    tokenizer: Tokenizer,
    width: usize,
    max_tokens: usize,
    fingerprint: Vec<f32>,
}

impl Frozen {
    /// `last` is the output weight of the last layer: `[width, inner]`.
    pub(super) fn new(
        folder: &Path,
        forward: Forward,
        last: &Tensor,
        max_tokens: usize,
    ) -> Result<Self> {
        Ok(Self {
            forward,
            tokenizer: Tokenizer::read(folder)?,
            width: last.dims().first().copied().unwrap_or(0),
            max_tokens,
            fingerprint: checkpoint::fingerprint(last)?,
        })
    }

    pub(super) fn into_shared(self) -> super::Loaded {
        let fingerprint = self.fingerprint.clone();
        (Arc::new(self), fingerprint)
    }
}

/// All of `weights`, with `prefix` before each name.
pub(super) fn var_builder(weights: &WeightFile, prefix: &str) -> Result<VarBuilder<'static>> {
    let tensors =
        weights.names().map(|name| Ok((format!("{prefix}{name}"), weights.tensor(name)?)));
    Ok(VarBuilder::from_tensors(tensors.collect::<Result<_>>()?, DType::F32, &Device::Cpu))
}

impl Encoder for Frozen {
    fn width(&self) -> usize {
        self.width
    }

    fn max_tokens(&self) -> usize {
        self.max_tokens
    }

    fn markers(&self) -> Markers {
        self.tokenizer.markers
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        self.tokenizer.tokenize(text)
    }

    fn encode(&self, batch: &[Sequence], _: Pass) -> candle::Result<Tensor> {
        let encode = |sequence: &Sequence| {
            sequence.check(self.max_tokens)?;
            if sequence.vectors().is_some() {
                bail!("a frozen family takes no input vectors");
            }
            (self.forward)(&Tensor::new(sequence.tokens(), &Device::Cpu)?.unsqueeze(0)?)?.squeeze(0)
        };
        Tensor::cat(&batch.iter().map(encode).collect::<candle::Result<Vec<_>>>()?, 0)
    }
}
