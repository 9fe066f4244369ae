use std::ops::Range;

use mrcsum_core::{Document, Error, ErrorKind, Result, SectionKind};
use mrcsum_encoder::Window;
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Encoder, OrCompute, Params, Pass};
use mrcsum_text::plain_punctuation;
use rayon::prelude::*;

use super::span::SpanNetwork;
use super::tstr::TstrNetwork;
use super::{Encoders, Input, Prepared, Preprocessor, States};

/// The encoders, if there are any, and the head over them.
pub(crate) trait Network: Send + Sync {
    /// The input for the `sentences` of a document.
    fn block(
        &self,
        preprocessor: &Preprocessor,
        document: &Document,
        prepared: &Prepared,
        sentences: Range<usize>,
    ) -> Result<Block>;

    /// What is encoded of each of [`Block::all_windows`], and by which encoder.
    fn inputs(&self, block: &Block) -> Result<Vec<Input<'_>>>;

    /// A score from 0 to 1 for each of the block's sentences.
    fn scores(&self, block: &Block, states: States<'_>) -> Result<Vec<f32>>;

    fn loss(
        &self,
        block: &Block,
        labels: &Labels,
        pass: Pass,
        states: States<'_>,
    ) -> Result<Tensor>;
}

/// The network's input for a run of sentences that it sees together.
#[derive(Default)]
pub(crate) struct Block {
    pub(crate) sentences: Range<usize>,
    pub(crate) windows: Vec<Window>,
    pub(super) features: Option<Tensor>,
    pub(super) topics: Vec<usize>,
    pub(super) sections: Vec<SectionKind>,
    /// It has no windows where its vectors can be taken from this block's.
    pub(super) introduction: Option<Box<Block>>,
    pub(crate) warnings: Vec<String>,
}

/// What a whole document should be summarized as.
#[derive(Clone)]
pub(crate) struct Labels {
    pub(crate) extract: Vec<usize>,
    /// For each sentence: its soft target, or else whether it is in the extract.
    pub(crate) targets: Vec<f32>,
}

impl Block {
    /// Its own windows and those of its introduction.
    pub(crate) fn all_windows(&self) -> impl Iterator<Item = &Window> {
        self.windows.iter().chain(self.introduction.iter().flat_map(|block| &block.windows))
    }

    /// Drops all but the first `count` windows, and the sentences that those do not reach.
    pub(crate) fn keep_windows(&mut self, count: usize) -> Result<()> {
        self.windows.truncate(count);
        let read = self.owners().last().map_or(self.sentences.len(), |last| last + 1);
        self.sentences.end = self.sentences.start + read;
        let features = self.features.as_ref().map(|features| features.narrow(0, 0, read));
        self.features = features.transpose().or_compute()?;
        Ok(())
    }

    /// The sentence, counted from the block's first, of each piece of each window.
    pub(super) fn owners(&self) -> Vec<usize> {
        self.windows.iter().flat_map(Window::sentences).copied().collect()
    }
}

pub(crate) fn build_network(
    preprocessor: &Preprocessor,
    encoders: Option<Encoders>,
    params: &Params,
) -> Result<Box<dyn Network>> {
    let window = preprocessor.config.encoder.as_ref().map_or(0, |config| config.window);
    if let Some(most) =
        encoders.as_ref().map(|encoders| encoders.source.max_tokens()).filter(|&most| most < window)
    {
        return Err(Error::new(
            ErrorKind::Setting,
            format!("encoder.window is {window}, but the encoder reads at most {most} tokens"),
        ));
    }
    let params = params.scope("head").with_backend(&params.backend().for_head(encoders.is_some()));
    Ok(match &preprocessor.config.tstr {
        Some(config) => {
            Box::new(TstrNetwork::new(preprocessor, config, encoders, window, &params)?)
        }
        None => Box::new(SpanNetwork::new(
            preprocessor,
            encoders.map(|encoders| encoders.source),
            window,
            &params,
        )?),
    })
}

/// The tokens of `text`. A word processor's punctuation gives those of a keyboard's.
pub(super) fn tokenize(encoder: &dyn Encoder, text: &str) -> Result<Vec<u32>> {
    encoder.tokenize(&plain_punctuation(text))
}

pub(super) fn tokenize_sentences(
    encoder: &dyn Encoder,
    document: &Document,
    sentences: Range<usize>,
) -> Result<Vec<Vec<u32>>> {
    document.sentences()[sentences]
        .par_iter()
        .map(|sentence| tokenize(encoder, sentence.text()))
        .collect()
}
