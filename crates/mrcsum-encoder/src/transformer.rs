use std::path::Path;

use mrcsum_core::Result;
use mrcsum_nn::candle::{self, Tensor, bail};
use mrcsum_nn::{Attention, Encoder, Markers, Params, Pass, Sequence};
use rayon::prelude::*;

use crate::config::Config;
use crate::embeddings::Embeddings;
use crate::layer::Layer;
use crate::tokenizer::Tokenizer;
use crate::{Tuning, checkpoint};

/// A BERT encoder with its tokenizer.
pub struct Transformer {
    config: Config,
    tokenizer: Tokenizer,
    embeddings: Embeddings,
    layers: Vec<Layer>,
    fingerprint: Vec<f32>,
}

impl Transformer {
    /// Loads a folder in Hugging Face's layout.
    ///
    /// Weights in the files of `params`, such as fine-tuned ones, take the place of the folder's.
    /// If `params` is trainable, the weights that `tuning` names join its variables.
    pub fn load(folder: &Path, tuning: Tuning, params: &Params) -> Result<Self> {
        let config = Config::read(folder)?;
        let trainable = params.is_trainable() && tuning == Tuning::Full;
        let base = checkpoint::open(folder)?;
        let fingerprint = checkpoint::fingerprint(&base, config.num_hidden_layers)?;
        let params = params.clone().with_file(base).with_seed(None).trainable(trainable);
        let layer = |index| Layer::new(&params.scope("encoder.layer").scope(index), &config);
        let (tokenizer, layers) = rayon::join(
            || Tokenizer::read(folder),
            || (0..config.num_hidden_layers).into_par_iter().map(layer).collect::<Vec<_>>(),
        );
        Ok(Self {
            tokenizer: tokenizer?,
            embeddings: Embeddings::new(&params.scope("embeddings"), &config)?,
            layers: layers.into_iter().collect::<Result<_>>()?,
            config,
            fingerprint,
        })
    }

    /// A few of the folder's own weights, which tell one pretrained model from another whatever
    /// file format they were saved in.
    pub fn fingerprint(&self) -> &[f32] {
        &self.fingerprint
    }
}

impl Encoder for Transformer {
    fn width(&self) -> usize {
        self.config.hidden_size
    }

    fn max_tokens(&self) -> usize {
        self.config.max_position_embeddings
    }

    fn markers(&self) -> Markers {
        self.tokenizer.markers
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        self.tokenizer.tokenize(text)
    }

    fn encode(&self, batch: &[Sequence], pass: Pass) -> candle::Result<Tensor> {
        let lengths: Vec<usize> = batch.iter().map(|sequence| sequence.tokens().len()).collect();
        if let Some(length) =
            lengths.iter().find(|&&length| length == 0 || length > self.max_tokens())
        {
            bail!("a sequence needs 1 to {} tokens, not {length}", self.max_tokens());
        }
        let attention = Attention::new(
            self.config.num_attention_heads,
            self.config.attention_probs_dropout_prob,
            &lengths,
        );
        let mut states = self.embeddings.forward(batch, pass.at(0))?;
        for (index, layer) in self.layers.iter().enumerate() {
            states = layer.forward(&states, &attention, pass.at(1 + index))?;
        }
        Ok(states)
    }
}
