use std::path::Path;

use candle_transformers::models::distilbert::{Config, DistilBertModel};
use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::candle::{self, DType, Device, Tensor, bail};
use mrcsum_nn::{Encoder, Markers, Pass, Sequence};

use crate::tokenizer::Tokenizer;
use crate::{checkpoint, config};

/// candle-transformers' DistilBERT as a frozen [`Encoder`], and the pattern for adapting any other.
///
/// It has no dropout, takes no input vectors, and runs on candle's stock operations. Its GELU is
/// the tanh approximation, so its states differ slightly from those of transformers.
pub struct DistilBert {
    model: DistilBertModel,
    tokenizer: Tokenizer,
    width: usize,
    max_tokens: usize,
}

mrcsum_core::opaque_debug!(DistilBert);

impl DistilBert {
    /// Loads a folder in Hugging Face's layout.
    pub fn load(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        /// What candle-transformers' config keeps private.
        #[derive(serde::Deserialize)]
        struct Sizes {
            max_position_embeddings: usize,
        }
        let path = folder.join(config::FILE);
        let json = std::fs::read(&path).map_err(|error| Error::io(&path, error))?;
        let unreadable = |cause| {
            Error::new(ErrorKind::Model, format!("not DistilBERT's config ({cause})"))
                .at(path.display())
        };
        let config: Config = serde_json::from_slice(&json).map_err(unreadable)?;
        let sizes: Sizes = serde_json::from_slice(&json).map_err(unreadable)?;

        let file = checkpoint::open(folder)?;
        let tensors = file
            .names()
            .map(|name| Ok((name.into(), file.tensor(name)?)))
            .collect::<Result<_>>()?;
        let weights = candle_nn::VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let model = DistilBertModel::load(weights, &config)
            .map_err(|cause| Error::new(ErrorKind::Model, cause).at(folder.display()))?;
        Ok(Self {
            model,
            tokenizer: Tokenizer::read(folder)?,
            width: config.dim,
            max_tokens: sizes.max_position_embeddings,
        })
    }

    fn encode_one(&self, sequence: &Sequence) -> candle::Result<Tensor> {
        sequence.check(self.max_tokens)?;
        if sequence.vectors().is_some() {
            bail!("DistilBERT takes no input vectors");
        }
        let tokens = Tensor::new(sequence.tokens(), &Device::Cpu)?.unsqueeze(0)?;
        // In this model a 1 hides a token.
        self.model.forward(&tokens, &Tensor::zeros(1, DType::U8, &Device::Cpu)?)?.squeeze(0)
    }
}

impl Encoder for DistilBert {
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
        Tensor::cat(
            &batch
                .iter()
                .map(|sequence| self.encode_one(sequence))
                .collect::<candle::Result<Vec<_>>>()?,
            0,
        )
    }
}
