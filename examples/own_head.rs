//! A `Head` of your own: it is trained, saved, loaded and used like those that ship.
//!
//! `cargo run --release -p mrcsum-examples --example own_head -- TRAIN VALIDATION OUTPUT`

use mrcsum::head::{Context, Head, Labels, Needs, Parts, Plan, States, Windows, probabilities};
use mrcsum::nn::candle::Tensor;
use mrcsum::nn::{Linear, OrCompute, Pass, binary_cross_entropy};
use mrcsum::text::FeatureSet;
use mrcsum::{Error, ErrorKind, Length, Loader, Recipe, Result, Training};
use serde::{Deserialize, Serialize};

const RECIPE: &str = "
    name = 'mine'
    encoder = { id = 'sentence-transformers/all-MiniLM-L6-v2', window = 128, max_windows = 4 }
    data.max_documents = 200
    training = { epochs = 4, batch_size = 8 }
    validation.sentences = 2
";

/// One hidden layer over a sentence's mean state and its surface features.
pub struct Perceptron {
    hidden: Linear,
    output: Linear,
}

/// Its table in the model's `config.json`.
#[derive(Serialize, Deserialize)]
pub struct Settings {
    /// The size of the hidden layer.
    pub width: usize,
}

impl Perceptron {
    fn logits(
        &self,
        (windows, features): &(Windows, Option<Tensor>),
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor> {
        let vectors = states.vectors(windows, pass, |encoded| encoded.means())?;
        let logits = || {
            let features = features.iter().map(|features| features.to_device(vectors.device()));
            let columns: Result<Vec<_>, _> = features.chain([Ok(vectors.clone())]).collect();
            self.output.forward(&self.hidden.forward_gelu(&Tensor::cat(&columns?, 1)?)?)
        };
        logits().or_compute()
    }
}

impl Head for Perceptron {
    const NAME: &str = "perceptron";
    type Settings = Settings;
    type Input = (Windows, Option<Tensor>);

    fn needs(_: &Settings, context: &Context) -> Result<Needs> {
        if context.encoder.is_none() {
            return Err(Error::new(ErrorKind::Setting, "`perceptron` needs an encoder"));
        }
        let mut needs = Needs::default();
        needs.features = Some(FeatureSet::Article);
        Ok(needs)
    }

    fn new(settings: &Settings, parts: &Parts) -> Result<Self> {
        let inputs = FeatureSet::Article.count() + parts.encoder_width().unwrap_or(0);
        Ok(Self {
            hidden: Linear::new(&parts.params.scope("hidden"), inputs, settings.width)?,
            output: Linear::new(&parts.params.scope("output"), settings.width, 1)?,
        })
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<Self::Input> {
        // Reading comes first, since a limit on windows may shorten the block.
        Ok((plan.read()?, plan.features(plan.sentences())?))
    }

    fn scores(&self, input: &Self::Input, states: &States<'_>) -> Result<Vec<f32>> {
        probabilities(&self.logits(input, Pass::INFERENCE, states)?)
    }

    fn loss(
        &self,
        input: &Self::Input,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor> {
        let targets = labels.targets(states.sentences());
        binary_cross_entropy(&self.logits(input, pass, states)?, targets).or_compute()
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [train, validation, output] = arguments.as_slice() else {
        return Err("usage: own_head TRAIN VALIDATION OUTPUT".into());
    };
    let training = Training::new(RECIPE.parse::<Recipe>()?, [train], [validation]);
    training.with_head::<Perceptron>(Settings { width: 32 }).run(output)?;

    let model = Loader::new().with_head::<Perceptron>().load(output)?;
    println!("{}", model.summarize_text(include_str!("data/article.txt"), Length::Sentences(2))?);
    Ok(())
}
