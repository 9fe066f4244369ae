use std::ops::Range;

use mrcsum_core::{Document, Error, ErrorKind, Result, SectionKind};
use mrcsum_encoder::{Window, WindowPlanner};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{Encoder, OrCompute, Params, Pass};
use mrcsum_text::plain_punctuation;
use rayon::prelude::*;

use super::matchsum::MatchSumNetwork;
use super::sidenet::SideNetwork;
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

    /// Adds to a block what the loss needs of the `reference` summary itself.
    fn teach(&self, _block: &mut Block, _document: &Document, _reference: &str) -> Result<()> {
        Ok(())
    }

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
    /// For a token scorer, by window.
    pub(super) token_features: Vec<Tensor>,
    pub(super) token_targets: Vec<Vec<f32>>,
    pub(super) topics: Vec<usize>,
    pub(super) sections: Vec<SectionKind>,
    /// It has no windows where its vectors can be taken from this block's.
    pub(super) introduction: Option<Box<Block>>,
    /// Texts that are encoded apart from the document: SideNet's query, or MatchSum's candidates.
    pub(super) apart: Vec<Window>,
    /// MatchSum's, as sentences counted from the block's first, and its extractor's scores.
    pub(super) candidates: Vec<Vec<usize>>,
    pub(super) first_scores: Vec<f32>,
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
    /// Its own windows, then those of its introduction, then those apart.
    pub(crate) fn all_windows(&self) -> impl Iterator<Item = &Window> {
        let introduction = self.introduction.iter().flat_map(|block| &block.windows);
        self.windows.iter().chain(introduction).chain(&self.apart)
    }

    /// [`Self::all_windows`], each as it is for the one `encoder`.
    pub(super) fn inputs<'a>(&self, encoder: &'a dyn Encoder) -> Vec<Input<'a>> {
        self.all_windows().map(|window| Input { encoder, sequence: window.sequence() }).collect()
    }

    /// Packs its sentences into windows. If only the first `most` are read, it ends with those.
    pub(super) fn plan(
        &mut self,
        document: &Document,
        encoder: &dyn Encoder,
        planner: &WindowPlanner,
        most: Option<usize>,
    ) -> Result<()> {
        let sentences = document.sentences()[self.sentences.clone()].par_iter();
        let tokens: Vec<_> =
            sentences.map(|sentence| tokenize(encoder, sentence.text())).collect::<Result<_>>()?;
        self.windows = planner.plan_first(&tokens, most.unwrap_or(usize::MAX));
        if most.is_some() {
            let read = self.owners().last().map_or(0, |last| last + 1);
            let all = document.sentences().len();
            self.sentences.end = self.sentences.start + read;
            self.warnings.extend((read < all).then(|| {
                format!(
                    "the model's encoder.max_windows left the last {} of {all} sentences unread",
                    all - read
                )
            }));
        }
        Ok(())
    }

    /// Drops all but the first `count` windows, and the sentences that those do not reach.
    pub(crate) fn keep_windows(&mut self, count: usize) -> Result<()> {
        self.windows.truncate(count);
        self.token_features.truncate(count);
        self.token_targets.truncate(count);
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
    let config = &preprocessor.config;
    Ok(match (&config.tstr, &config.sidenet, &config.matchsum, encoders) {
        (Some(tstr), _, Some(matchsum), Some(encoders)) => {
            Box::new(MatchSumNetwork::new(config, tstr, matchsum, encoders, &params)?)
        }
        (Some(tstr), .., encoders) => Box::new(TstrNetwork::new(config, tstr, encoders, &params)?),
        (_, Some(sidenet), _, Some(encoders)) => {
            Box::new(SideNetwork::new(config, sidenet, encoders.source, &params)?)
        }
        (.., encoders) => {
            let encoder = encoders.map(|encoders| encoders.source);
            Box::new(SpanNetwork::new(preprocessor, encoder, window, &params)?)
        }
    })
}

/// The tokens of `text`. A word processor's punctuation gives those of a keyboard's.
pub(super) fn tokenize(encoder: &dyn Encoder, text: &str) -> Result<Vec<u32>> {
    encoder.tokenize(&plain_punctuation(text))
}
