use mrcsum_core::{Error, ErrorKind};
use mrcsum_head::{Context, Head, Labels, Needs, Parts, Plan, States, Windows, probabilities};
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{
    BiGru, Linear, OrCompute, Params, Pass, SentenceInput, binary_cross_entropy, dropout,
};
use serde::{Deserialize, Serialize};

/// The `[sidenet]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SideNetConfig {
    /// The size that the encoder's vectors are projected to.
    pub width: usize,
    /// The dropout throughout the head.
    pub dropout: f32,
}

impl Default for SideNetConfig {
    fn default() -> Self {
        Self { width: 256, dropout: 0.1 }
    }
}

impl SideNetConfig {
    /// Fails, naming the setting, if no head can be built this way.
    pub fn validate(&self) -> mrcsum_core::Result<()> {
        let problem = if !(2..=4096).contains(&self.width) || self.width % 2 == 1 {
            "sidenet.width must be an even number from 2 to 4096"
        } else if !(0.0..1.0).contains(&self.dropout) {
            "sidenet.dropout must be at least 0 and below 1"
        } else {
            return Ok(());
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }
}

/// The head of SideNet (Narayan et al., 2017): each sentence attends to side information, a title or
/// keywords, that was encoded apart from the document.
///
/// As in the MRCSum paper, a pretrained encoder stands in for its convolutions. One bidirectional
/// GRU stands in for its two LSTMs, which read the sentences backward and then forward.
pub struct SideNet {
    input: SentenceInput,
    context: BiGru,
    side: Linear,
    hidden: Linear,
    output: Linear,
    dropout: f32,
}

mrcsum_core::opaque_debug!(SideNet);

impl SideNet {
    /// A head over an encoder of `encoder_width`, with the weights of `params`, loaded or fresh.
    pub fn new(
        params: &Params,
        config: &SideNetConfig,
        encoder_width: usize,
    ) -> mrcsum_core::Result<Self> {
        config.validate()?;
        let SideNetConfig { width, dropout } = *config;
        Ok(Self {
            input: SentenceInput::new(params, Some(encoder_width), None, width)?
                .with_dropout(dropout, dropout),
            context: BiGru::new(&params.scope("context"), width, width / 2)?,
            side: Linear::new(&params.scope("side"), encoder_width, width)?,
            hidden: Linear::new(&params.scope("hidden"), 3 * width, width)?,
            output: Linear::new(&params.scope("output"), width, 1)?,
            dropout,
        })
    }

    /// The logits, `[sentences, 1]`, from `sentences`, `[sentences, d]`, and `side`, `[tokens, d]`.
    pub fn forward(&self, sentences: &Tensor, side: &Tensor, pass: Pass) -> Result<Tensor> {
        let input = self.input.forward(Some((sentences, side)), None, pass.at(0))?;
        let states = (&input + dropout(&self.context.states(&input)?, self.dropout, pass.at(1))?)?;
        let attended = attend(&states, &self.side.forward(side)?)?;
        let joined = Tensor::cat(&[&states, &attended, &(&states * &attended)?], 1)?;
        self.output.forward(&self.hidden.forward_gelu(&joined.contiguous()?)?)
    }

    fn logits(
        &self,
        [sentences, query]: &[Windows; 2],
        pass: Pass,
        states: &States<'_>,
    ) -> mrcsum_core::Result<Tensor> {
        let sentences = states.vectors(sentences, pass.at(1), |encoded| encoded.means())?;
        let side = states.pool(
            query,
            |_| pass.at(2),
            |encoded| {
                let words = &encoded.window.pieces()[0];
                encoded.states.narrow(0, words.start, words.len()).or_compute()
            },
        )?;
        self.forward(&sentences, &side[0], pass.at(0)).or_compute()
    }
}

/// Its side information is the words of MRCSum's query.
impl Head for SideNet {
    const NAME: &'static str = "sidenet";
    type Settings = SideNetConfig;
    /// The sentences' windows, and the query's.
    type Input = [Windows; 2];

    fn needs(config: &SideNetConfig, context: &Context) -> mrcsum_core::Result<Needs> {
        if context.encoder.is_none() {
            return Err(Error::new(ErrorKind::Setting, "`sidenet` needs an encoder"));
        }
        let mut needs = Needs::default();
        needs.query = true;
        config.validate().map(|()| needs)
    }

    fn new(config: &SideNetConfig, parts: &Parts) -> mrcsum_core::Result<Self> {
        Self::new(&parts.params, config, parts.encoder_width().unwrap_or_default())
    }

    fn plan(&self, plan: &mut Plan<'_>) -> mrcsum_core::Result<Self::Input> {
        Ok([plan.read()?, plan.read_texts(&[plan.query().text()])?])
    }

    fn scores(&self, input: &Self::Input, states: &States<'_>) -> mrcsum_core::Result<Vec<f32>> {
        probabilities(&self.logits(input, Pass::INFERENCE, states)?)
    }

    fn loss(
        &self,
        input: &Self::Input,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> mrcsum_core::Result<Tensor> {
        binary_cross_entropy(&self.logits(input, pass, states)?, labels.targets(states.sentences()))
            .or_compute()
    }
}

/// For each row of `states`, the mean of the rows of `side` by scaled dot-product attention.
fn attend(states: &Tensor, side: &Tensor) -> Result<Tensor> {
    let (scale, side) = ((side.dim(1)? as f64).sqrt(), side.unsqueeze(0)?);
    let scores = (states.unsqueeze(1)?.broadcast_mul(&side)?.sum_keepdim(2)? / scale)?;
    let weights = scores.broadcast_sub(&scores.detach().max_keepdim(1)?)?.exp()?;
    weights.broadcast_div(&weights.sum_keepdim(1)?)?.broadcast_mul(&side)?.sum(1)
}

#[cfg(test)]
mod tests {
    use mrcsum_nn::candle::Device;

    use super::*;

    /// The first row's scores are ln 3 and 0, so its weights are 3/4 and 1/4. The second's are equal.
    #[test]
    fn attention_is_as_worked_by_hand() -> Result<()> {
        let states = Tensor::new(&[[3f32.ln() * 2f32.sqrt(), 0.0], [0.0, 0.0]], &Device::Cpu)?;
        let side = Tensor::new(&[[1f32, 0.0], [0.0, 4.0]], &Device::Cpu)?;
        let found = attend(&states, &side)?.flatten_all()?.to_vec1::<f32>()?;
        assert!(found.iter().zip([0.75, 1.0, 0.5, 2.0]).all(|(a, b)| (a - b).abs() < 1e-6));
        Ok(())
    }
}
