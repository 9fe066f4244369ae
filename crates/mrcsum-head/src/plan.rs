use std::ops::{Deref, Range};
use std::sync::Arc;

use mrcsum_core::{Document, Error, ErrorKind, Query, Result};
use mrcsum_encoder::{Encoders, Window, WindowPlanner};
use mrcsum_nn::candle::{Device, Tensor};
use mrcsum_nn::{Encoder, OrCompute};
use mrcsum_text::plain_punctuation;
use ndarray::Axis;
use rayon::prelude::*;

use crate::{Driver, Head, Reading};

/// Windows that a [`Plan`] will have encoded. [`States`](crate::States) gives their states.
#[derive(Clone, Debug)]
pub struct Windows {
    /// The place of the first among all of the block's windows.
    pub(crate) first: usize,
    windows: Arc<[Window]>,
}

impl Deref for Windows {
    type Target = [Window];

    fn deref(&self) -> &[Window] {
        &self.windows
    }
}

impl Windows {
    /// The sentence, counted from the first, of each piece of each window.
    pub fn owners(&self) -> Vec<usize> {
        self.iter().flat_map(Window::sentences).copied().collect()
    }
}

/// What a [`Plan`] has been told.
#[derive(Debug, Default)]
pub(crate) struct Layout {
    pub(crate) sentences: Range<usize>,
    /// Each with whether it is for the second encoder.
    pub(crate) windows: Vec<(Windows, bool)>,
    /// Those among them that hold the block's own sentences.
    pub(crate) own: Option<Windows>,
    pub(crate) warnings: Vec<String>,
    /// The tokens of the block's own sentences, and how many of them the encoder does not know.
    pub(crate) tokens: usize,
    pub(crate) unknown: usize,
}

/// A block of a document's sentences, for which a [`Head`] says what to encode.
///
/// The methods that read or tokenize fail in a model without an encoder.
#[derive(Debug)]
pub struct Plan<'a> {
    driver: &'a Driver,
    reading: &'a Reading<'a>,
    skipped: Vec<Window>,
    pub(crate) layout: Layout,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        driver: &'a Driver,
        reading: &'a Reading<'a>,
        sentences: Range<usize>,
    ) -> Self {
        Self {
            driver,
            reading,
            skipped: Vec::new(),
            layout: Layout { sentences, ..Layout::default() },
        }
    }

    /// The whole document.
    pub fn document(&self) -> &'a Document {
        self.reading.document
    }

    /// The title, or the query that stands in for one.
    pub fn query(&self) -> &'a Query {
        self.reading.query
    }

    /// The reference summary, if the block is to be trained on.
    pub fn reference(&self) -> Option<&'a str> {
        self.reading.reference
    }

    /// The block's sentences. Once they are read, they end where a limit on windows cut them.
    pub fn sentences(&self) -> Range<usize> {
        self.layout.sentences.clone()
    }

    /// The standardized surface features of `sentences`, if the head [needs](crate::Needs) any:
    /// `[sentences, features]`, on the CPU.
    pub fn features(&self, sentences: Range<usize>) -> Result<Option<Tensor>> {
        let Some(features) = &self.reading.features else { return Ok(None) };
        let rows = features.slice_axis(Axis(0), sentences.into());
        Tensor::from_vec(rows.flatten().to_vec(), rows.dim(), &Device::Cpu).map(Some).or_compute()
    }

    /// Gives the summary a warning.
    pub fn warn(&mut self, warning: impl Into<String>) {
        self.layout.warnings.push(warning.into());
    }

    /// The encoder.
    pub fn encoder(&self) -> Result<&'a dyn Encoder> {
        let encoder = self.driver.parts.encoders.as_ref().map(Encoders::first);
        encoder.ok_or_else(|| Error::new(ErrorKind::Setting, "the head needs an encoder"))
    }

    /// The tokens of `text`. A word processor's punctuation gives those of a keyboard's.
    pub fn tokenize(&self, text: &str) -> Result<Vec<u32>> {
        let (encoder, text) = (self.encoder()?, plain_punctuation(text));
        match self.driver.parts.running_text {
            // A byte-level vocabulary has other tokens for a word that follows no space.
            true => encoder.tokenize(&format!(" {text}")),
            false => encoder.tokenize(&text),
        }
    }

    /// Reads the block as BertSum does, with a marker before each sentence unless it is to be
    /// [running text](crate::Parts::running_text).
    pub fn read(&mut self) -> Result<Windows> {
        self.read_block(&self.planner(None)?)
    }

    /// Reads the block with the tokens of `query` at the start of each window.
    pub fn read_with_query(&mut self, query: &[u32]) -> Result<Windows> {
        self.check_query(query);
        self.read_block(&self.planner(Some(query))?)
    }

    /// Reads the block as a cross-encoder does: a `question`, then sentences that run on, each section's
    /// after its heading.
    ///
    /// A training run that limits the windows reads that many with an answer, and the one without whose
    /// best sentence `resembles` one most. Windows then need not follow each other.
    pub fn read_with_question(
        &mut self,
        question: &[u32],
        resembles: impl Fn(usize) -> f32,
    ) -> Result<Windows> {
        self.check_query(question);
        let (document, sentences) = (self.document(), self.sentences());
        let mut tokens = self.tokens_of(sentences.clone())?;
        for section in document.sections().iter().filter(|section| !section.sentences().is_empty())
        {
            let heading = section.heading().filter(|&heading| Some(heading) != document.title());
            let first = section.sentences().start;
            if let Some(heading) = heading.filter(|_| sentences.contains(&first)) {
                tokens[first - sentences.start].splice(..0, self.tokenize(&format!("{heading}:"))?);
            }
        }
        let planner =
            WindowPlanner::pairing(self.encoder()?.markers(), question, self.driver.parts.window);
        let windows =
            planner.plan_first(&tokens, self.driver.parts.max_windows.unwrap_or(usize::MAX));
        let Some(most) = self.reading.kept_windows else { return self.take(windows) };

        let own = |window: &Window| {
            Vec::from_iter(window.sentences().iter().map(|at| sentences.start + at))
        };
        let answers =
            |window: &Window| own(window).iter().any(|at| self.reading.extract.contains(at));
        let lure =
            |window: &Window| own(window).into_iter().map(&resembles).fold(f32::MIN, f32::max);
        let (mut kept, others): (Vec<_>, Vec<_>) = windows.into_iter().partition(answers);
        kept.truncate(most);
        kept.extend(others.into_iter().max_by(|a, b| lure(a).total_cmp(&lure(b))));
        kept.sort_by_key(|window| window.sentences().first().copied());
        self.take(kept)
    }

    /// Reads any `sentences` of the document apart from the block, as [`Plan::read`] does.
    pub fn read_sentences(&mut self, sentences: Range<usize>) -> Result<Windows> {
        let windows = self.planner(None)?.plan(&self.tokens_of(sentences)?);
        Ok(self.add(windows))
    }

    /// Reads as much of each of `texts` as fits in a window of its own.
    pub fn read_texts(&mut self, texts: &[impl AsRef<str>]) -> Result<Windows> {
        let (planner, mut windows) = (self.planner(None)?, Vec::new());
        for text in texts {
            let mut tokens = self.tokenize(text.as_ref())?;
            tokens.truncate(self.driver.parts.window.saturating_sub(2));
            windows.extend(planner.plan(&[tokens]));
        }
        Ok(self.add(windows))
    }

    /// Has `windows` encoded by the [second encoder](crate::Needs::second_encoder).
    pub fn give_to_second(&mut self, windows: &Windows) {
        for (own, is_second) in &mut self.layout.windows {
            *is_second |= own.first == windows.first;
        }
    }

    /// The block's later windows, which use would read and this training run does not.
    pub fn skipped(&self) -> &[Window] {
        &self.skipped
    }

    /// The scores that another `head`, which does not train, gives the block.
    pub fn scores_of<H: Head>(&self, head: &H) -> Result<Vec<f32>> {
        let reading = Reading { reference: None, ..self.reading.clone() };
        self.driver.score_with(head, &reading, self.sentences())
    }

    fn check_query(&mut self, query: &[u32]) {
        let (tokens, limit) = (query.len(), WindowPlanner::query_limit(self.driver.parts.window));
        if tokens > limit {
            let what = if self.document().question().is_some() { "question" } else { "query" };
            self.warn(format!("only the first {limit} of the {what}'s {tokens} tokens were read"));
        }
    }

    fn planner(&self, query: Option<&[u32]>) -> Result<WindowPlanner> {
        let (markers, size) = (self.encoder()?.markers(), self.driver.parts.window);
        Ok(match query {
            _ if self.driver.parts.running_text => WindowPlanner::running(markers, query, size),
            Some(query) => WindowPlanner::new(markers, query, size),
            None => WindowPlanner::marking_sentences(markers, size),
        })
    }

    fn tokens_of(&self, sentences: Range<usize>) -> Result<Vec<Vec<u32>>> {
        self.document().sentences()[sentences]
            .par_iter()
            .map(|one| self.tokenize(one.text()))
            .collect()
    }

    fn read_block(&mut self, planner: &WindowPlanner) -> Result<Windows> {
        let (most, kept) = (self.driver.parts.max_windows, self.reading.kept_windows);
        let mut windows =
            planner.plan_first(&self.tokens_of(self.sentences())?, most.unwrap_or(usize::MAX));
        self.skipped = windows.split_off(kept.unwrap_or(usize::MAX).min(windows.len()));
        self.take(windows)
    }

    /// Has `windows` encoded as the block's own, which then ends where they do.
    fn take(&mut self, windows: Vec<Window>) -> Result<Windows> {
        let windows = self.add(windows);
        let (read, all) =
            (windows.owners().last().map_or(0, |last| last + 1), self.document().sentences().len());
        self.layout.sentences.end = self.layout.sentences.start + read;
        if self.driver.parts.max_windows.is_some() && read < all {
            self.warn(format!(
                "the model's encoder.max_windows left the last {} of {all} sentences unread",
                all - read
            ));
        }
        let unknown = self.encoder()?.markers().unknown;
        for window in windows.iter() {
            for &token in window.pieces().iter().flat_map(|piece| &window.tokens()[piece.clone()]) {
                self.layout.tokens += 1;
                self.layout.unknown += usize::from(Some(token) == unknown);
            }
        }
        self.layout.own = Some(windows.clone());
        Ok(windows)
    }

    fn add(&mut self, windows: Vec<Window>) -> Windows {
        let first = self.layout.windows.iter().map(|(windows, _)| windows.len()).sum();
        let windows = Windows { first, windows: windows.into() };
        self.layout.windows.push((windows.clone(), false));
        windows
    }
}
