use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{BiGru, Params, Pass, SentenceInput, dropout};

use crate::{HeadConfig, HeadInputs, Pooled};

/// What mrcsum adds to the paper's sentence vectors. A recipe turns each part on.
pub(crate) struct Enrichment {
    input: SentenceInput,
    /// The paper's encoder sees one window. This carries context from one to the next.
    context: Option<BiGru>,
    dropout: f32,
}

impl Enrichment {
    pub(crate) fn new(
        params: &Params,
        config: &HeadConfig,
        inputs: HeadInputs,
        width: usize,
    ) -> mrcsum_core::Result<Self> {
        let projected = inputs.encoder.filter(|_| config.width.is_some());
        let input = SentenceInput::new(
            params,
            projected,
            config.surface_features.then_some(inputs.features),
            width,
        )?;
        let context = || BiGru::new(&params.scope("context"), width, width / 2);
        Ok(Self {
            input: input.with_dropout(config.vector_dropout, config.dropout),
            context: config.context.then(context).transpose()?,
            dropout: config.dropout,
        })
    }

    /// `[sentences, width]`.
    pub(crate) fn forward(
        &self,
        pooled: Option<&Pooled>,
        features: Option<&Tensor>,
        pass: Pass,
    ) -> Result<Tensor> {
        let hidden = self.input.forward(
            pooled.map(|pooled| (&pooled.sentences, &pooled.queries)),
            features,
            pass,
        )?;
        match &self.context {
            Some(context) => {
                &hidden + dropout(&context.states(&hidden)?, self.dropout, pass.at(2))?
            }
            None => Ok(hidden),
        }
    }
}
