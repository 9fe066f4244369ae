use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Document, Error, ErrorKind, Event, Progress, Result, Silent, Summary};
use mrcsum_nn::Pass;
use mrcsum_text::SentenceVectors;

use crate::batches::{Batch, Request};
use crate::blueprint::{AnyHead, AnyInput};
use crate::plan::Layout;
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
    /// Scores a document, with one block in memory at a time.
    pub fn score(&self, reading: &Reading<'_>, progress: &dyn Progress) -> Result<Scored> {
        let mut scored =
            Scored { scores: vec![0.0; reading.document.sentences().len()], ..Scored::default() };
        for sentences in self.ranges(reading) {
            let block = self.block(&*self.head, reading, sentences)?;
            self.score_block(&*self.head, &block, &mut scored.scores, progress)?;
            scored.tokens += block.layout.tokens;
            scored.unknown_tokens += block.layout.unknown;
            for warning in block.layout.warnings {
                if !scored.warnings.contains(&warning) {
                    scored.warnings.push(warning);
                }
            }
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
            self.score_block(&*self.head, block, &mut scores, &Silent)?;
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
        let block = self.block(head, reading, sentences)?;
        let mut scores = vec![0.0; block.layout.sentences.end];
        self.score_block(head, &block, &mut scores, &Silent)?;
        Ok(scores.split_off(block.layout.sentences.start))
    }

    fn ranges(&self, reading: &Reading<'_>) -> Vec<Range<usize>> {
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

    fn block(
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
                requests.push(Request { encoder, sequence: head.sequence(&block.input, window)? });
            }
        }
        Ok(requests)
    }

    /// Puts the block's scores in their places among the document's.
    fn score_block(
        &self,
        head: &dyn AnyHead,
        block: &Block,
        scores: &mut [f32],
        progress: &dyn Progress,
    ) -> Result<()> {
        let (sentences, total) = (block.layout.sentences.clone(), scores.len());
        let backend = self.parts.params.backend();
        let batch =
            Batch::new(self.requests(head, block)?, backend.batch_tokens(), Pass::INFERENCE)?;
        let report = |done| progress.report(Event::Work { stage: "reading", done, total });
        let encoded = AtomicUsize::new(0);
        let encode = |index, pass| {
            let share =
                encoded.fetch_add(1, Ordering::Relaxed) * sentences.len() / batch.requests.len();
            report(sentences.start + share)?;
            batch.states(index, pass)
        };
        let own = head.scores(
            &block.input,
            &States { sentences: sentences.clone(), encode: &encode, backend },
        )?;
        if own.len() != sentences.len() {
            let cause =
                format!("the head gave {} scores for {} sentences", own.len(), sentences.len());
            return Err(Error::new(ErrorKind::Compute, cause));
        }
        scores[sentences.clone()].copy_from_slice(&own);
        report(sentences.end)
    }
}
