use std::ops::Range;

use mrcsum_core::{Document, Result, Summary};
use mrcsum_encoder::Window;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Pass, Sequence};
use mrcsum_text::SentenceVectors;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Context, Labels, Needs, Parts, Plan, States, Tables};

/// What scores a document's sentences, from an encoder's states, surface features or both.
pub trait Head: Sized + Send + Sync + 'static {
    /// The name of its table in a model's `config.json`.
    const NAME: &'static str;

    /// What that table holds.
    type Settings: Serialize + DeserializeOwned + Send + Sync + 'static;

    /// What it prepares for a block of sentences. In training it is made once, so it must not depend
    /// on weights that train.
    type Input: Send + Sync + 'static;

    /// What a model must give it. Fails, naming the setting, if it cannot be built in `context`.
    fn needs(settings: &Self::Settings, context: &Context) -> Result<Needs>;

    /// A head with the weights of `parts`, loaded or fresh.
    fn new(settings: &Self::Settings, parts: &Parts) -> Result<Self>;

    /// Tells `plan` which windows to encode for its block, and prepares the rest of its input.
    fn plan(&self, plan: &mut Plan<'_>) -> Result<Self::Input>;

    /// A score from 0 to 1 for each of [`States::sentences`].
    fn scores(&self, input: &Self::Input, states: &States<'_>) -> Result<Vec<f32>>;

    /// The loss on a block, as a scalar. The `labels` are those of the whole document.
    fn loss(
        &self,
        input: &Self::Input,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor>;

    /// Reads its settings. A head with more tables than its own overrides this and [`Head::write`].
    fn read(tables: &Tables) -> Result<Self::Settings> {
        tables.get(Self::NAME)
    }

    /// Writes its settings, defaults included, so that a later default does not change a model.
    fn write(settings: &Self::Settings, tables: &mut Tables) -> Result<()> {
        tables.set(Self::NAME, settings)
    }

    /// The runs of sentences that it sees together. Any others score 0.
    fn blocks(&self, document: &Document) -> Vec<Range<usize>> {
        document.blocks().collect()
    }

    /// What is encoded of a window. It is asked at every step, so it may add vectors that train.
    fn sequence(&self, _input: &Self::Input, window: &Window) -> Result<Sequence> {
        Ok(window.sequence())
    }

    /// Adds to the `summary` of `document` what the head can explain of it.
    fn annotate(
        &self,
        summary: Summary,
        _document: &Document,
        _vectors: &SentenceVectors,
    ) -> Summary {
        summary
    }
}

/// The sigmoid of each of `logits`, as [`Head::scores`] gives them.
pub fn probabilities(logits: &Tensor) -> Result<Vec<f32>> {
    let logits: Vec<f32> = logits.flatten_all().and_then(|all| all.to_vec1()).or_compute()?;
    Ok(logits.into_iter().map(|logit| 1.0 / (1.0 + (-logit).exp())).collect())
}
