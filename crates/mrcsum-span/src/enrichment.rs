use mrcsum_nn::candle::{Result, Tensor, bail};
use mrcsum_nn::{BiGru, Init, Linear, Params, Pass, SentenceInput, dropout};

use crate::tokens::TokenScorer;
use crate::{HeadConfig, HeadInputs, Pooled};

/// What mrcsum adds to the paper's sentence vectors. A recipe turns each part on.
pub(crate) struct Enrichment {
    input: SentenceInput,
    tokens: Option<Linear>,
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
        // From 0, so that a head started from one without it begins as good as that one.
        let tokens = |_| {
            let scope = [params.scope("from_tokens")];
            Linear::fused(&scope, TokenScorer::OUTPUTS, width, Init::Constant(0.0))
        };
        let context = || BiGru::new(&params.scope("context"), width, width / 2);
        Ok(Self {
            input: input.with_dropout(config.vector_dropout, config.dropout),
            tokens: config.token_loss.map(tokens).transpose()?,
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
        let hidden = match (&self.tokens, pooled.and_then(|pooled| pooled.tokens.as_ref())) {
            (Some(layer), Some(tokens)) => (hidden + layer.forward(tokens)?)?,
            (Some(_), None) => bail!("the head lacks its token scores"),
            (None, _) => hidden,
        };
        match &self.context {
            Some(context) => {
                &hidden + dropout(&context.states(&hidden)?, self.dropout, pass.at(2))?
            }
            None => Ok(hidden),
        }
    }
}
