use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{Params, Pass, SentenceInput};

use crate::transformer::InterSentence;
use crate::{TstrConfig, TstrInputs};

/// A run of sentences, as whichever of the two the head was built for.
#[derive(Clone, Debug)]
pub struct Sentences {
    /// `h_b` of equation 1: `[sentences, encoder width]`.
    pub vectors: Option<Tensor>,
    /// `[sentences, features]`.
    pub features: Option<Tensor>,
}

/// Equations 1 and 2 up to `h`: each sentence in the context of the others.
pub(crate) struct SentenceEncoder {
    input: SentenceInput,
    transformer: InterSentence,
}

impl SentenceEncoder {
    pub(crate) fn new(
        params: &Params,
        config: &TstrConfig,
        inputs: TstrInputs,
        width: usize,
    ) -> mrcsum_core::Result<Self> {
        let projected = inputs.encoder.filter(|_| config.width.is_some());
        let features = config.surface_features.then_some(inputs.features);
        Ok(Self {
            input: SentenceInput::new(params, projected, features, width)?
                .with_dropout(config.dropout, config.dropout),
            transformer: InterSentence::new(params, config, width)?,
        })
    }

    /// `[sentences, width]`. Sentences are compared with the mean of the `opening` ones' vectors.
    pub(crate) fn forward(
        &self,
        sentences: &Sentences,
        opening: Option<&Tensor>,
        pass: Pass,
    ) -> Result<Tensor> {
        let Sentences { vectors, features } = sentences;
        let anchor =
            opening.or(vectors.as_ref()).map(|opening| opening.mean_keepdim(0)).transpose()?;
        let input = self.input.forward(
            vectors.as_ref().zip(anchor.as_ref()),
            features.as_ref(),
            pass.at(0),
        )?;
        self.transformer.forward(&input, pass.at(1))
    }
}
