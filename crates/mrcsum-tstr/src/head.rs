use mrcsum_nn::candle::{Result, bail};
use mrcsum_nn::{Linear, Params, Pass};

use crate::logits::{SECTION_CLASSES, SecondTask};
use crate::selector::IntroSelector;
use crate::sentence_encoder::SentenceEncoder;
use crate::{Architecture, Sentences, TstrConfig, TstrInputs, TstrLogits};

/// All of TSTR, or of a BertSumExt, above the token encoders.
pub struct TstrHead {
    source: SentenceEncoder,
    /// `W_o` of equation 1, or `W_z` of equation 4.
    output: Linear,
    guidance: Option<Guidance>,
    /// BertSumExtMulti's classifier of sections.
    sections: Option<Linear>,
    alpha: f64,
}

mrcsum_core::opaque_debug!(TstrHead);

/// The left-hand box of the paper's figure 3.
struct Guidance {
    encoder: SentenceEncoder,
    /// `W_j` of equation 2.
    output: Linear,
    selector: IntroSelector,
}

impl TstrHead {
    /// A head with the weights of `params`, loaded or fresh.
    pub fn new(
        params: &Params,
        config: &TstrConfig,
        inputs: TstrInputs,
    ) -> mrcsum_core::Result<Self> {
        config.validate(inputs.encoder.is_some())?;
        let width = config.width.or(inputs.encoder).unwrap_or_default();
        let guidance = || {
            Ok(Guidance {
                encoder: SentenceEncoder::new(
                    &params.scope("introduction"),
                    config,
                    inputs,
                    width,
                )?,
                output: Linear::new(&params.scope("introduction.output"), width, 1)?,
                selector: IntroSelector::new(params, config.k, width)?,
            })
        };
        let sections = || Linear::new(&params.scope("sections"), width, SECTION_CLASSES);
        Ok(Self {
            source: SentenceEncoder::new(&params.scope("source"), config, inputs, width)?,
            output: Linear::new(&params.scope("output"), width, 1)?,
            guidance: (config.architecture == Architecture::Tstr).then(guidance).transpose()?,
            sections: (config.architecture == Architecture::BertsumextMulti)
                .then(sections)
                .transpose()?,
            alpha: config.alpha.into(),
        })
    }

    /// Scores the `source` sentences. Only TSTR itself needs the `introduction`.
    pub fn forward(
        &self,
        source: &Sentences,
        introduction: Option<&Sentences>,
        pass: Pass,
    ) -> Result<TstrLogits> {
        let opening = introduction.and_then(|introduction| introduction.vectors.as_ref());
        let mut hidden = self.source.forward(source, opening, pass.at(0))?;
        let mut second = self
            .sections
            .as_ref()
            .map(|layer| layer.forward(&hidden).map(SecondTask::Sections))
            .transpose()?;
        if let Some(guidance) = &self.guidance {
            let Some(introduction) = introduction else { bail!("TSTR needs an introduction") };
            let states = guidance.encoder.forward(introduction, None, pass.at(1))?;
            let logits = guidance.output.forward(&states)?;
            hidden = guidance.selector.forward(&hidden, &states, &logits)?;
            second = Some(SecondTask::Introduction(logits));
        }
        Ok(TstrLogits { source: self.output.forward(&hidden)?, second, alpha: self.alpha })
    }
}
