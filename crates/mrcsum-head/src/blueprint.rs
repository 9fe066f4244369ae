//! Hides a head's types, so that a model can hold whichever its folder names.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

use mrcsum_core::{Document, Error, ErrorKind, Result, Summary};
use mrcsum_encoder::Window;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Pass, Sequence};
use mrcsum_text::SentenceVectors;

use crate::{Context, Driver, Head, Labels, Needs, Parts, Plan, States, Tables};

/// A kind of head and its settings, before it has weights.
#[derive(Clone)]
pub struct Blueprint(Arc<dyn AnySettings>);

mrcsum_core::opaque_debug!(Blueprint);

impl Blueprint {
    /// The head `H` with these `settings`.
    pub fn new<H: Head>(settings: H::Settings) -> Self {
        Self(Arc::new(SettingsOf::<H>(settings)))
    }

    /// The head `H` with its settings in `tables`.
    pub fn read<H: Head>(tables: &Tables) -> Result<Self> {
        H::read(tables).map(Self::new::<H>)
    }

    /// [`Head::NAME`].
    pub fn name(&self) -> &'static str {
        self.0.name()
    }

    /// Its part of `config.json`.
    pub fn tables(&self) -> Result<Tables> {
        self.0.tables()
    }

    /// [`Head::needs`].
    pub fn needs(&self, context: &Context) -> Result<Needs> {
        self.0.needs(context)
    }

    /// The head, in its driver.
    pub fn build(&self, parts: &Parts) -> Result<Driver> {
        let most = parts.encoders.as_ref().map(|encoders| encoders.first().max_tokens());
        if let Some(most) = most.filter(|&most| most < parts.window) {
            let cause = format!(
                "encoder.window is {}, but the encoder reads at most {most} tokens",
                parts.window
            );
            return Err(Error::new(ErrorKind::Setting, cause));
        }
        Ok(Driver { head: self.0.build(parts)?, parts: parts.clone() })
    }
}

trait AnySettings: Send + Sync {
    fn name(&self) -> &'static str;
    fn tables(&self) -> Result<Tables>;
    fn needs(&self, context: &Context) -> Result<Needs>;
    fn build(&self, parts: &Parts) -> Result<Box<dyn AnyHead>>;
}

struct SettingsOf<H: Head>(H::Settings);

impl<H: Head> AnySettings for SettingsOf<H> {
    fn name(&self) -> &'static str {
        H::NAME
    }

    fn tables(&self) -> Result<Tables> {
        let mut tables = Tables::default();
        H::write(&self.0, &mut tables).map(|()| tables)
    }

    fn needs(&self, context: &Context) -> Result<Needs> {
        H::needs(&self.0, context)
    }

    fn build(&self, parts: &Parts) -> Result<Box<dyn AnyHead>> {
        Ok(Box::new(H::new(&self.0, parts)?))
    }
}

/// A [`Head::Input`].
pub(crate) type AnyInput = Box<dyn Any + Send + Sync>;

/// The methods of a [`Head`].
pub(crate) trait AnyHead: Send + Sync {
    fn blocks(&self, document: &Document) -> Vec<Range<usize>>;
    fn plan(&self, plan: &mut Plan<'_>) -> Result<AnyInput>;
    fn sequence(&self, input: &AnyInput, window: &Window) -> Result<Sequence>;
    fn scores(&self, input: &AnyInput, states: &States<'_>) -> Result<Vec<f32>>;
    fn loss(
        &self,
        input: &AnyInput,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor>;
    fn annotate(&self, summary: Summary, document: &Document, vectors: &SentenceVectors)
    -> Summary;
}

fn own<H: Head>(input: &AnyInput) -> Result<&H::Input> {
    input
        .downcast_ref()
        .ok_or_else(|| Error::new(ErrorKind::Setting, "another kind of head planned these blocks"))
}

impl<H: Head> AnyHead for H {
    fn blocks(&self, document: &Document) -> Vec<Range<usize>> {
        Head::blocks(self, document)
    }

    fn plan(&self, plan: &mut Plan<'_>) -> Result<AnyInput> {
        Ok(Box::new(Head::plan(self, plan)?))
    }

    fn sequence(&self, input: &AnyInput, window: &Window) -> Result<Sequence> {
        Head::sequence(self, own::<H>(input)?, window)
    }

    fn scores(&self, input: &AnyInput, states: &States<'_>) -> Result<Vec<f32>> {
        Head::scores(self, own::<H>(input)?, states)
    }

    fn loss(
        &self,
        input: &AnyInput,
        labels: &Labels,
        pass: Pass,
        states: &States<'_>,
    ) -> Result<Tensor> {
        Head::loss(self, own::<H>(input)?, labels, pass, states)
    }

    fn annotate(
        &self,
        summary: Summary,
        document: &Document,
        vectors: &SentenceVectors,
    ) -> Summary {
        Head::annotate(self, summary, document, vectors)
    }
}
