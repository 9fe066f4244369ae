//! MRCSum with a question as its query, over a cross-encoder.

mod layers;

use mrcsum_core::{Error, ErrorKind, Result};
use mrcsum_encoder::Window;
use mrcsum_head::{Context, Head, Labels, Needs, Parts, Plan, States, Windows, probabilities};
use mrcsum_nn::candle::{self, Tensor};
use mrcsum_nn::{OrCompute, Pass, Sequence, binary_cross_entropy, mean_by_owner};
use mrcsum_text::FeatureSet;
use serde::{Deserialize, Serialize};

use self::layers::Layers;

/// The `[focus]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct FocusConfig {
    /// The size of a sentence's vector.
    pub width: usize,
    /// Whether the text has the segment id 1 to the question's 0, as a cross-encoder was trained.
    pub segments: bool,
    /// The most sentences in one span.
    pub max_span: usize,
    /// The dropout on the head's hidden vectors.
    pub dropout: f32,
}

impl Default for FocusConfig {
    fn default() -> Self {
        Self { width: 128, segments: true, max_span: 3, dropout: 0.1 }
    }
}

/// Scores each sentence by the chance that it answers the document's question.
#[derive(Debug)]
pub struct Focus {
    layers: Layers,
    segments: bool,
}

/// What [`Focus`] prepares for a block.
#[derive(Debug)]
pub struct Input {
    windows: Windows,
    /// The document's sentences that were read. In training there are gaps between them.
    sentences: Vec<usize>,
    /// For each piece of each window, its sentence's place among those.
    owners: Vec<usize>,
    features: Tensor,
}

impl Focus {
    /// `[sentences read]`.
    fn logits(&self, input: &Input, pass: Pass, states: &States<'_>) -> Result<Tensor> {
        let pieces = states.pool(
            &input.windows,
            |index| pass.at(1 + index),
            |encoded| {
                let pieces = encoded.window.pieces();
                // In a window that is skimmed over, the first piece stands for all.
                let (own, copies) =
                    if encoded.is_skipped { (&pieces[..1], pieces.len()) } else { (pieces, 1) };
                (self.layers.pool(&encoded.states, &encoded.means_of(own)?, own))
                    .and_then(|vectors| vectors.repeat((copies, 1)))
                    .or_compute()
            },
        )?;
        Tensor::cat(&pieces, 0)
            .and_then(|pieces| mean_by_owner(&pieces, &input.owners))
            .and_then(|vectors| self.layers.forward(&vectors, &input.features, pass.at(0)))
            .or_compute()
    }
}

impl Head for Focus {
    const NAME: &'static str = "focus";
    type Settings = FocusConfig;
    type Input = Input;

    fn needs(config: &FocusConfig, context: &Context) -> Result<Needs> {
        let problem = if context.encoder.is_none() {
            "`focus` needs an encoder"
        } else if context.running_text {
            "`focus` reads the text with its question: leave out encoder.running_text"
        } else if !(2..=4096).contains(&config.width) || config.width % 2 == 1 {
            "focus.width must be an even number from 2 to 4096"
        } else if !(1..=64).contains(&config.max_span) {
            "focus.max_span must be from 1 to 64"
        } else if !(0.0..1.0).contains(&config.dropout) {
            "focus.dropout must be at least 0 and below 1"
        } else {
            let mut needs = Needs::default();
            (needs.query, needs.question, needs.any_language) = (true, true, true);
            needs.features = Some(FeatureSet::Question);
            return Ok(needs);
        };
        Err(Error::new(ErrorKind::Setting, problem))
    }

    fn new(config: &FocusConfig, parts: &Parts) -> Result<Self> {
        let encoder = parts.encoder_width().unwrap_or_default();
        Ok(Self {
            layers: Layers::new(&parts.params, config, encoder, FeatureSet::Question.count())?,
            segments: config.segments,
        })
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<Input> {
        let first = plan.sentences().start;
        let lacking = || Error::new(ErrorKind::Setting, "`focus` was given no features");
        let features = plan.features(plan.sentences())?.ok_or_else(lacking)?;
        let bm25: Vec<f32> =
            features.get_on_dim(1, 0).and_then(|column| column.to_vec1()).or_compute()?;
        let question = plan.tokenize(plan.query().text())?;
        let windows = plan.read_with_question(&question, |sentence| bm25[sentence - first])?;

        let pieces = windows.owners();
        let runs = || pieces.chunk_by(|a, b| a == b);
        let rows = Tensor::from_iter(runs().map(|run| run[0] as u32), features.device());
        Ok(Input {
            sentences: runs().map(|run| first + run[0]).collect(),
            owners: runs().enumerate().flat_map(|(place, run)| vec![place; run.len()]).collect(),
            features: rows.and_then(|rows| features.index_select(&rows, 0)).or_compute()?,
            windows,
        })
    }

    fn sequence(&self, _: &Input, window: &Window) -> Result<Sequence> {
        Ok(match window.pieces().first().filter(|_| self.segments) {
            Some(text) => window.sequence().with_second_segment(text.start),
            None => window.sequence(),
        })
    }

    fn scores(&self, input: &Input, states: &States<'_>) -> Result<Vec<f32>> {
        probabilities(&self.logits(input, Pass::INFERENCE, states)?)
    }

    fn loss(
        &self,
        input: &Input,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor> {
        let targets: Vec<f32> =
            input.sentences.iter().map(|&at| labels.targets(at..at + 1)[0]).collect();
        loss(&self.logits(input, pass, states)?, &targets).or_compute()
    }
}

/// Binary cross-entropy, which makes scores comparable between texts, plus that of a softmax over
/// the sentences, which ranks them. Both are by sentence of evidence, so that every question counts alike.
fn loss(logits: &Tensor, targets: &[f32]) -> candle::Result<Tensor> {
    let evidence = f64::from(targets.iter().sum::<f32>());
    let chosen = (logits * Tensor::new(targets, logits.device())?)?.sum_all()?;
    let ranking = ((logits.exp()?.sum_all()?.log()? * evidence)? - chosen)?;
    (binary_cross_entropy(logits, targets)? + ranking)? / evidence.max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_loss_is_as_worked_by_hand() {
        let logits = Tensor::new(&[0.0, 3f32.ln()], &candle::Device::Cpu).unwrap();
        let loss = |targets: [f32; 2]| loss(&logits, &targets).unwrap().to_scalar::<f32>().unwrap();
        // The sigmoids are 1/2 and 3/4, and the softmax is 1/4 and 3/4.
        assert!((loss([0.0, 1.0]) + (0.5f32 * 0.75 * 0.75).ln()).abs() < 1e-6);
        assert!((loss([0.0, 0.0]) + (0.5f32 * 0.25).ln()).abs() < 1e-6);
        assert!((loss([1.0, 1.0]) + (0.5f32 * 0.75 * 0.25 * 0.75).ln() / 2.0).abs() < 1e-6);
    }
}
