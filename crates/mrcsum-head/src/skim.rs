//! Reading only the promising windows of a very long document.
//!
//! The head first scores every sentence with one average state in place of the encoder's, which leaves
//! it the surface features. The windows that come out best are then encoded, and their blocks scored
//! again. Windows and features are those of a whole reading, so that scores stay near its own.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Document, Event, Progress, Result};
use mrcsum_nn::candle::Tensor;
use mrcsum_nn::{OrCompute, Pass};
use ndarray::Axis;
use rayon::prelude::*;

use crate::driver::Block;
use crate::plan::Layout;
use crate::{Driver, Reading, Scored};

/// The least that is read: so many tokens, one part in so many, and so many windows for each sentence
/// of the summary.
const LEAST_TOKENS: usize = 20_000;
const LEAST_SHARE: usize = 32;
const WINDOWS_A_SENTENCE: usize = 4;
/// A document is skimmed only if it is this many times what would be encoded.
const LEAST_SAVING: usize = 4;
/// About right for English, and too many for scripts whose letters take several bytes.
const BYTES_A_TOKEN: usize = 4;

/// What stands for the windows of a block that are not encoded.
#[derive(Clone, Copy)]
pub(crate) struct StandIn<'a> {
    /// `[tokens, width]`, as long as any window.
    pub(crate) states: &'a Tensor,
    /// The places of the block's own windows that are encoded.
    pub(crate) read: &'a [usize],
}

/// One of a block's own windows.
struct Candidate {
    block: usize,
    place: usize,
    sentences: Range<usize>,
}

impl Driver {
    /// How many windows to read, if the document is to be skimmed.
    pub(crate) fn budget(&self, reading: &Reading<'_>) -> Option<usize> {
        let (tokens, window) = (reading.document.text().len() / BYTES_A_TOKEN, self.parts.window);
        let windows = LEAST_TOKENS.max(tokens / LEAST_SHARE).div_ceil(window);
        let windows = windows.max(reading.wanted?.saturating_mul(WINDOWS_A_SENTENCE));
        let passes = 1 + usize::from(reading.document.question().is_some());
        let can_skim = self.parts.encoders.is_some()
            && self.parts.max_windows.is_none()
            && reading.features.is_some();
        (can_skim && tokens / window / LEAST_SAVING / passes >= windows).then_some(windows)
    }

    pub(crate) fn skim(
        &self,
        reading: &Reading<'_>,
        budget: usize,
        progress: &dyn Progress,
    ) -> Result<Scored> {
        let ranges = self.ranges(reading);
        let block = |index: usize| self.block(&*self.head, reading, ranges[index].clone());
        let Some([sample, average]) = self.stand_ins(&block(ranges.len() / 2)?)? else {
            return self.read_all(reading, progress);
        };
        let score_all = |stage,
                         blocks: Vec<(usize, StandIn<'_>)>|
         -> Result<Vec<(Vec<f32>, Layout)>> {
            let (done, total) = (AtomicUsize::new(0), blocks.len());
            let score = |(index, stand_in)| {
                let block = block(index)?;
                let scores = self.score_block(&*self.head, &block, Some(stand_in), &|_| Ok(()))?;
                let done = done.fetch_add(1, Ordering::Relaxed) + 1;
                progress.report(Event::Work { stage, done, total }).map(|()| (scores, block.layout))
            };
            blocks.into_par_iter().map(score).collect()
        };

        let (mut scored, mut candidates) = (Scored::blank(reading), Vec::new());
        let mut promise = scored.scores.clone();
        let unread =
            (0..ranges.len()).map(|index| (index, StandIn { states: &average, read: &[] }));
        for (index, (scores, layout)) in score_all("skimming", unread.collect())?.iter().enumerate()
        {
            promise[layout.sentences.clone()].copy_from_slice(scores);
            candidates.extend(Candidate::all(index, layout));
            scored.absorb(layout);
        }
        self.sift(reading, budget, &mut promise, progress)?;
        let best =
            |one: &Candidate| promise[one.sentences.clone()].iter().copied().fold(0.0, f32::max);
        candidates.sort_by(|a, b| best(b).total_cmp(&best(a)));
        candidates.truncate(budget);
        candidates.sort_by_key(|one| (one.block, one.place));

        let chosen = Vec::from_iter(candidates.chunk_by(|a, b| a.block == b.block));
        let places = Vec::from_iter(
            chosen.iter().map(|own| Vec::from_iter(own.iter().map(|one| one.place))),
        );
        let blocks = chosen
            .iter()
            .zip(&places)
            .map(|(own, read)| (own[0].block, StandIn { states: &sample, read }));
        let mut is_read = vec![false; promise.len()];
        for (own, (scores, layout)) in chosen.iter().zip(score_all("reading", blocks.collect())?) {
            for at in own.iter().flat_map(|one| one.sentences.clone()) {
                (scored.scores[at], is_read[at]) = (scores[at - layout.sentences.start], true);
            }
        }
        Ok(Scored { unread: is_read.iter().filter(|&&is_read| !is_read).count(), ..scored })
    }

    /// Surface features tell less of where an answer is. So under a question the most promising
    /// sentences are read on their own, which fits eight times as many into `budget` windows, and what
    /// they score there puts them above the rest.
    fn sift(
        &self,
        reading: &Reading<'_>,
        budget: usize,
        promise: &mut [f32],
        progress: &dyn Progress,
    ) -> Result<()> {
        let Some(question) = reading.document.question() else { return Ok(()) };
        let text = |index: usize| reading.document.sentences()[index].text();
        let (mut best, mut bytes) = (Vec::from_iter(0..promise.len()), 0);
        best.sort_by(|&a, &b| promise[b].total_cmp(&promise[a]));
        best.retain(|&index| {
            bytes += text(index).len();
            bytes <= budget * self.parts.window * BYTES_A_TOKEN
        });
        best.sort_unstable();
        let document =
            Document::from_sentences(&Vec::from_iter(best.iter().map(|&index| text(index))));
        let document = document.with_question(question);
        let features = reading.features.as_ref().map(|all| all.select(Axis(0), &best));
        let digest = Reading { features, ..Reading::new(&document, reading.query) };
        for (index, score) in best.into_iter().zip(self.read_all(&digest, progress)?.scores) {
            promise[index] = 1.0 + score;
        }
        Ok(())
    }

    /// The states of one of the block's own windows, if it has any, and their average in every row.
    ///
    /// The average ranks sentences with less noise. But no head has seen one, and its context would carry
    /// that to the windows that are read.
    fn stand_ins(&self, block: &Block) -> Result<Option<[Tensor; 2]>> {
        let own = block.layout.own.iter().flat_map(|own| (own.first..).zip(own.iter()));
        let Some((place, window)) = own.max_by_key(|(_, window)| window.tokens().len()) else {
            return Ok(None);
        };
        let states = self.requests(&*self.head, block)?[place].encode(Pass::INFERENCE)?;
        let length = window.tokens().len();
        let size = self.parts.window.max(mrcsum_encoder::WindowPlanner::MIN_SIZE) + window.apart();
        let rows = (0..length).chain((0..length).rev().cycle()).take(size).map(|row| row as u32);
        let both = || {
            let sample =
                states.contiguous()?.index_select(&Tensor::from_iter(rows, states.device())?, 0)?;
            let average = states.mean_keepdim(0)?.broadcast_as(sample.shape())?.contiguous()?;
            Ok(Some([sample, average]))
        };
        both().or_compute()
    }
}

impl Candidate {
    fn all(block: usize, layout: &Layout) -> impl Iterator<Item = Self> {
        let first = layout.sentences.start;
        let windows = layout.own.iter().flat_map(|own| (own.first..).zip(own.iter()));
        windows.filter_map(move |(place, window)| {
            let (start, last) = window.sentences().first().zip(window.sentences().last())?;
            Some(Self { block, place, sentences: first + start..first + last + 1 })
        })
    }
}
