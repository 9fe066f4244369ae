use std::path::Path;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_nn::candle::{self, DType, Tensor};
use mrcsum_nn::{
    Attention, Backend, Encoder, Markers, Params, Pass, Precision, Sequence, VarBuilder, recomputed,
};
use rayon::prelude::*;

use crate::config::{Config, FRESH};
use crate::embeddings::Embeddings;
use crate::layer::Layer;
use crate::lengthen::lengthen;
use crate::tokenizer::Tokenizer;
use crate::{Setup, Tuning, bart, checkpoint};

/// A BERT, RoBERTa, XLM-R or Longformer, or the encoder of a BART, with its tokenizer.
pub struct Transformer {
    config: Config,
    tokenizer: Tokenizer,
    embeddings: Embeddings,
    /// Each layer and, under gradient checkpointing, its trainable weights.
    layers: Vec<(Layer, Option<Vec<Tensor>>)>,
    fingerprint: Vec<f32>,
    backend: Backend,
}

mrcsum_core::opaque_debug!(Transformer);

impl Transformer {
    /// Loads a folder in Hugging Face's layout: `config.json`, `tokenizer.json` or `vocab.txt`, and
    /// the weights in safetensors or in `pytorch_model.bin`, whole or in shards.
    ///
    /// Weights in the files of `params`, such as fine-tuned ones, take the place of the folder's.
    /// If `params` is trainable, the weights that the [`Tuning`] names join its variables. LoRA's
    /// come from its files or its seed.
    pub fn load(
        folder: impl AsRef<Path>,
        setup: impl Into<Setup>,
        params: &Params,
    ) -> Result<Self> {
        let (folder, setup) = (folder.as_ref(), setup.into());
        setup.validate()?;
        let mut config = Config::read(folder)?;
        let mut weights = checkpoint::open(folder)?;
        if config.is_bart() {
            weights = bart::renamed(weights)?;
        }
        let base = Params::new().with_file(weights.clone());
        if let Some(size) = setup.longformer {
            weights = lengthen(&mut config, weights, size)?;
        }
        let pretrained = params.clone().with_file(weights);
        Self::build(folder, config, setup, [params, &base, &pretrained])
    }

    /// [`Transformer::load`] with a copy of the weights of `builder`, in place of the folder's. Their
    /// names start as `embeddings.` and `encoder.` do, so pass `builder.pp("bert")` for a task's.
    /// A BART's must have BERT's names too.
    pub fn from_var_builder(
        folder: impl AsRef<Path>,
        builder: VarBuilder<'static>,
        setup: impl Into<Setup>,
        params: &Params,
    ) -> Result<Self> {
        let (folder, setup) = (folder.as_ref(), setup.into());
        setup.validate()?;
        if setup.longformer.is_some() {
            return Err(Error::new(
                ErrorKind::Setting,
                "only a folder's weights can be lengthened",
            ));
        }
        let config = Config::read(folder)?;
        let base = Params::new().with_var_builder(builder.clone());
        let pretrained = params.clone().with_var_builder(builder);
        Self::build(folder, config, setup, [params, &base, &pretrained])
    }

    /// `pretrained` is `params` with the `base` weights behind their own.
    fn build(
        folder: &Path,
        mut config: Config,
        setup: Setup,
        [params, base, pretrained]: [&Params; 3],
    ) -> Result<Self> {
        if let Some(rate) = setup.dropout {
            (config.hidden_dropout_prob, config.attention_probs_dropout_prob) = (rate, rate);
        }
        let mut backend = params.backend().clone();
        // No gradient passes through integers.
        let trains = params.is_trainable() && setup.tuning != Tuning::Frozen;
        if trains && backend.precision() == Precision::Auto {
            backend = backend.with_precision(Precision::F32)?;
        }
        let params = &params.clone().with_backend(&backend);
        let pretrained = |tuned: bool| {
            let pretrained = pretrained.clone().with_backend(&backend).with_seed(None);
            pretrained.with_trainable(tuned && params.is_trainable())
        };

        let layer = |index: usize| {
            let (scope, depth) =
                (format!("encoder.layer.{index}"), config.num_hidden_layers - index);
            let own = params.scope(&scope);
            let base = pretrained(setup.tuning.trains_layer(depth)).scope(&scope);
            let part = |name: &str| match setup.tuning.lora_of(name) {
                Some((rank, alpha)) => base.scope(name).with_lora(own.scope(name), rank, alpha),
                None => base.scope(name),
            };
            let layer = Layer::new(&part, &config, index)?;
            let trainable =
                || own.variables().iter().map(|(_, weight)| weight.as_tensor().clone()).collect();
            Ok((layer, setup.gradient_checkpointing.then(trainable)))
        };
        let (tokenizer, layers) = rayon::join(
            || Tokenizer::read(folder),
            || (0..config.num_hidden_layers).into_par_iter().map(layer).collect::<Vec<_>>(),
        );
        Ok(Self {
            tokenizer: tokenizer?,
            embeddings: Embeddings::new(
                &pretrained(setup.tuning == Tuning::Full).scope("embeddings"),
                &config,
            )?,
            layers: layers.into_iter().collect::<Result<_>>()?,
            fingerprint: fingerprint(base, &config)?,
            config,
            backend,
        })
    }

    /// A few of the folder's own weights, which tell one pretrained model from another whatever
    /// file format they were saved in.
    pub fn fingerprint(&self) -> &[f32] {
        &self.fingerprint
    }
}

fn fingerprint(base: &Params, config: &Config) -> Result<Vec<f32>> {
    let name =
        format!("encoder.layer.{}.output.dense.weight", config.num_hidden_layers.saturating_sub(1));
    checkpoint::fingerprint(&base.tensor(
        &name,
        &[config.hidden_size, config.intermediate_size],
        FRESH,
    )?)
}

impl Encoder for Transformer {
    fn width(&self) -> usize {
        self.config.hidden_size
    }

    fn max_tokens(&self) -> usize {
        self.config.max_tokens()
    }

    fn markers(&self) -> Markers {
        self.tokenizer.markers
    }

    fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        self.tokenizer.tokenize(text)
    }

    fn encode(&self, batch: &[Sequence], pass: Pass) -> candle::Result<Tensor> {
        batch.iter().try_for_each(|sequence| sequence.check(self.max_tokens()))?;
        let attention = Attention::new(
            &self.backend,
            self.config.num_attention_heads,
            self.config.attention_probs_dropout_prob,
            batch,
        );
        let mut states = self.backend.adopt(&self.embeddings.forward(batch, pass.at(0))?)?;
        for (index, (layer, checkpointed)) in self.layers.iter().enumerate() {
            let pass = pass.at(1 + index);
            states = match checkpointed {
                None => layer.forward(&states, &attention, pass)?,
                Some(weights) => {
                    let (layer, attention) = (layer.clone(), attention.clone());
                    recomputed(&states, weights, move |x| layer.forward(x, &attention, pass))?
                }
            };
        }
        states.to_dtype(DType::F32)
    }
}
