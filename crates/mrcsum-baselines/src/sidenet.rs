use mrcsum_core::{Error, ErrorKind};
use mrcsum_nn::candle::{Result, Tensor};
use mrcsum_nn::{BiGru, Linear, Params, Pass, SentenceInput, dropout};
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
