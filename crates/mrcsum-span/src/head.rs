use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Linear, Params, Pass};

use crate::enrichment::Enrichment;
use crate::matrix::{self, SpanMatrix};
use crate::tokens::TokenScorer;
use crate::{HeadConfig, HeadInputs, Pooled, SentencePooler, SpanLogits};

/// All of MRCSum above the encoder.
pub struct SpanHead {
    pooler: Option<SentencePooler>,
    tokens: Option<TokenScorer>,
    enrichment: Enrichment,
    /// `T_start` and `T_end` of equation 7. A softmax over two classes is a sigmoid of one logit.
    start: Linear,
    end: Linear,
    matrix: Option<SpanMatrix>,
    max_span: usize,
}

mrcsum_core::opaque_debug!(SpanHead);

impl SpanHead {
    /// A head with the weights of `params`, loaded or fresh.
    pub fn new(
        params: &Params,
        config: &HeadConfig,
        inputs: HeadInputs,
    ) -> mrcsum_core::Result<Self> {
        config.validate(inputs.encoder.is_some())?;
        let width = config.width.or(inputs.encoder).unwrap_or_default();
        let pooler =
            |width| SentencePooler::new(&params.scope("pooler"), width, inputs.topics, config);
        let tokens = |(width, weight)| TokenScorer::new(&params.scope("tokens"), width, weight);
        let matrix = || SpanMatrix::new(&params.scope("span"), width, config.max_span);
        Ok(Self {
            pooler: inputs.encoder.map(pooler).transpose()?,
            tokens: inputs.encoder.zip(config.token_loss).map(tokens).transpose()?,
            enrichment: Enrichment::new(params, config, inputs, width)?,
            start: Linear::new(&params.scope("start"), width, 1)?,
            end: Linear::new(&params.scope("end"), width, 1)?,
            matrix: config.span_matrix.then(matrix).transpose()?,
            max_span: config.max_span,
        })
    }

    /// What turns an encoder's states into sentence vectors. A head without an encoder has none.
    pub fn pooler(&self) -> Option<&SentencePooler> {
        self.pooler.as_ref()
    }

    /// What each window's states must also go through, if the head has a `token_loss`.
    pub(crate) fn token_scorer(&self) -> Option<&TokenScorer> {
        self.tokens.as_ref()
    }

    /// Scores every start, end and span, from the sentences' vectors and their surface `features`,
    /// `[sentences, features]`, whichever of the two the head was built for.
    pub fn forward(
        &self,
        pooled: Option<&Pooled>,
        features: Option<&Tensor>,
        pass: Pass,
    ) -> Result<SpanLogits> {
        let sentences = self.enrichment.forward(pooled, features, pass)?;
        let cells = matrix::cells(sentences.dim(0)?, self.max_span);
        Ok(SpanLogits {
            start: self.start.forward(&sentences)?,
            end: self.end.forward(&sentences)?,
            spans: self
                .matrix
                .as_ref()
                .map(|matrix| matrix.forward(&sentences, &cells))
                .transpose()?,
            cells,
        })
    }
}
