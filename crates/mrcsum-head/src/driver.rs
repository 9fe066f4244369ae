use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Document, Error, ErrorKind, Event, Progress, Result, Summary};
use mrcsum_nn::{OrCompute, Pass};
use mrcsum_text::SentenceVectors;

use crate::batches::{Batch, Request};
use crate::blueprint::{AnyHead, AnyInput};
use crate::plan::Layout;
use crate::skim::StandIn;
use crate::{Parts, Plan, Reading, States};

/// A head and its encoders: it plans, encodes, pools and scores. [`Blueprint::build`](crate::Blueprint::build)
/// makes one.
pub struct Driver {
    pub(crate) head: Box<dyn AnyHead>,
    pub(crate) parts: Parts,
}

mrcsum_core::opaque_debug!(Driver);

/// What a [`Driver`] made of a document.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scored {
    /// One for each sentence, from 0 to 1.
    pub scores: Vec<f32>,
    /// What was doubtful.
    pub warnings: Vec<String>,
    /// The tokens of the sentences that were read.
    pub tokens: usize,
    /// Those of them that the encoder does not know.
    pub unknown_tokens: usize,
    /// The sentences that [skimming](Reading::with_skimming) passed over. They score 0.
    pub unread: usize,
}

impl Scored {
    pub(crate) fn blank(reading: &Reading<'_>) -> Self {
        Self { scores: vec![0.0; reading.document.sentences().len()], ..Self::default() }
    }

    /// Adds what planning found in a block.
    pub(crate) fn absorb(&mut self, block: &Layout) {
        self.tokens += block.tokens;
        self.unknown_tokens += block.unknown;
        for warning in &block.warnings {
            if !self.warnings.contains(warning) {
                self.warnings.push(warning.clone());
            }
        }
    }
}

/// A document as it was planned, to be scored or trained on many times by drivers of one blueprint.
#[derive(Debug)]
pub struct Blocks {
    pub(crate) blocks: Vec<Block>,
    sentences: usize,
}

#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) layout: Layout,
    pub(crate) input: AnyInput,
}

impl Driver {
    /// Scores a document, with a block for each thread in memory at most.
    pub fn score(&self, reading: &Reading<'_>, progress: &dyn Progress) -> Result<Scored> {
        match self.budget(reading) {
            Some(windows) => self.skim(reading, windows, progress),
            None => self.read_all(reading, progress),
        }
    }

    pub(crate) fn read_all(
        &self,
        reading: &Reading<'_>,
        progress: &dyn Progress,
    ) -> Result<Scored> {
        let mut scored = Scored::blank(reading);
        let total = scored.scores.len();
        let report = |done| progress.report(Event::Work { stage: "reading", done, total });
        for sentences in self.ranges(reading) {
            let block = self.block(&*self.head, reading, sentences)?;
            let scores = self.score_block(&*self.head, &block, None, &report)?;
            scored.scores[block.layout.sentences.clone()].copy_from_slice(&scores);
            scored.absorb(&block.layout);
        }
        Ok(scored)
    }

    /// Plans all of a document.
    pub fn plan(&self, reading: &Reading<'_>) -> Result<Blocks> {
        let blocks =
            self.ranges(reading).into_iter().map(|range| self.block(&*self.head, reading, range));
        Ok(Blocks {
            blocks: blocks.collect::<Result<_>>()?,
            sentences: reading.document.sentences().len(),
        })
    }

    /// A score for each sentence of a planned document.
    pub fn score_planned(&self, planned: &Blocks) -> Result<Vec<f32>> {
        let mut scores = vec![0.0; planned.sentences];
        for block in &planned.blocks {
            let own = self.score_block(&*self.head, block, None, &|_| Ok(()))?;
            scores[block.layout.sentences.clone()].copy_from_slice(&own);
        }
        Ok(scores)
    }

    /// Encodes each window of a planned document, for encoders that keep their states.
    pub fn fill_cache(&self, planned: &Blocks) -> Result<()> {
        for block in &planned.blocks {
            for request in self.requests(&*self.head, block)? {
                request.encode(Pass::INFERENCE)?;
            }
        }
        Ok(())
    }

    /// [`Head::annotate`](crate::Head::annotate).
    pub fn annotate(
        &self,
        summary: Summary,
        document: &Document,
        vectors: &SentenceVectors,
    ) -> Summary {
        self.head.annotate(summary, document, vectors)
    }

    /// The scores of `sentences` by another head over these encoders.
    pub(crate) fn score_with(
        &self,
        head: &dyn AnyHead,
        reading: &Reading<'_>,
        sentences: Range<usize>,
    ) -> Result<Vec<f32>> {
        self.score_block(head, &self.block(head, reading, sentences)?, None, &|_| Ok(()))
    }

    pub(crate) fn ranges(&self, reading: &Reading<'_>) -> Vec<Range<usize>> {
        let mut ranges = self.head.blocks(reading.document);
        if self.parts.max_windows.is_none() && reading.kept_windows.is_some() {
            let answer = reading.extract.first().unwrap_or(&0);
            ranges.retain(|range| range.end > *answer);
        }
        if self.parts.max_windows.or(reading.kept_windows).is_some() {
            ranges.truncate(1);
        }
        ranges
    }

    pub(crate) fn block(
        &self,
        head: &dyn AnyHead,
        reading: &Reading<'_>,
        sentences: Range<usize>,
    ) -> Result<Block> {
        let mut plan = Plan::new(self, reading, sentences);
        Ok(Block { input: head.plan(&mut plan)?, layout: plan.layout })
    }

    pub(crate) fn requests(&self, head: &dyn AnyHead, block: &Block) -> Result<Vec<Request<'_>>> {
        let Some(encoders) = &self.parts.encoders else { return Ok(Vec::new()) };
        let mut requests = Vec::new();
        for (windows, is_second) in &block.layout.windows {
            let encoder = if *is_second { encoders.second() } else { encoders.first() };
            for window in windows.iter() {
                let sequence = head.sequence(&block.input, window)?;
                requests.push(Request::new(encoder, sequence, window.apart()));
            }
        }
        Ok(requests)
    }

    /// The scores of the block's sentences. `report` is told the sentence that it has come to.
    pub(crate) fn score_block(
        &self,
        head: &dyn AnyHead,
        block: &Block,
        stand_in: Option<StandIn<'_>>,
        report: &(dyn Fn(usize) -> Result<()> + Sync),
    ) -> Result<Vec<f32>> {
        let (sentences, backend) = (block.layout.sentences.clone(), self.parts.params.backend());
        let own = block.layout.own.as_ref().map_or(0..0, |own| own.first..own.first + own.len());
        let stand_in_for = |place: usize| {
            stand_in.as_ref().filter(|one| own.contains(&place) && !one.read.contains(&place))
        };
        let requests = self.requests(head, block)?;
        let lengths = Vec::from_iter(requests.iter().map(Request::tokens));
        let (places, requests): (Vec<_>, _) = requests
            .into_iter()
            .enumerate()
            .filter(|(place, _)| stand_in_for(*place).is_none())
            .unzip();
        let batch = Batch::new(requests, backend.batch_tokens(), Pass::INFERENCE)?;
        let encoded = AtomicUsize::new(0);
        let encode = |place, pass| {
            if let Some(StandIn { states, .. }) = stand_in_for(place) {
                return states.narrow(0, 0, lengths[place]).or_compute();
            }
            let share = encoded.fetch_add(1, Ordering::Relaxed) * sentences.len() / places.len();
            report(sentences.start + share)?;
            batch.states(places.partition_point(|&other| other < place), pass)
        };
        let scores = head.scores(
            &block.input,
            &States {
                sentences: sentences.clone(),
                encode: &encode,
                skips: &|place| stand_in_for(place).is_some(),
                backend,
            },
        )?;
        if scores.len() != sentences.len() {
            let cause =
                format!("the head gave {} scores for {} sentences", scores.len(), sentences.len());
            return Err(Error::new(ErrorKind::Compute, cause));
        }
        report(sentences.end).map(|()| scores)
    }
}
