use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Document, Event, Labeler, Progress, Result};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::corpus::{Corpora, Sample};
use crate::pipeline::{Block, Labels, Network, Prepared, Preprocessor};
use crate::recipe::Tables;

/// A document as the network trains on it.
pub(super) struct Example {
    pub(super) blocks: Vec<Block>,
    pub(super) labels: Labels,
}

/// A training document with its labels and its query.
pub(super) struct Labelled<'a> {
    sample: &'a Sample,
    labels: Labels,
    pub(super) prepared: Prepared,
}

/// Labels and prepares the recipe's sample of `corpora`. Documents that get no label are `None`.
pub(super) fn label<'a>(
    corpora: &'a Corpora,
    recipe: &Tables,
    preprocessor: &Preprocessor,
    labeler: &dyn Labeler,
    progress: &dyn Progress,
) -> Result<Vec<Option<Labelled<'a>>>> {
    let mut random = ChaCha8Rng::seed_from_u64(recipe.seed);
    // Drawn once for a document, not once an epoch: cached states depend on the query.
    let mut samples: Vec<(&Sample, bool)> = corpora
        .iter()
        .map(|sample| (sample, random.random_bool(recipe.data.title_dropout)))
        .collect();
    samples.shuffle(&mut random);
    samples.truncate(recipe.data.max_documents.unwrap_or(usize::MAX));
    with_progress("labelling", &samples, progress, |&(sample, drops_title)| {
        let (document, labels) = (&sample.document, labels(sample, labeler));
        let title = preprocessor.title_query(document).filter(|_| !drops_title);
        if labels.extract.is_empty() {
            return Ok(None);
        }
        Ok(Some(Labelled { sample, labels, prepared: preprocessor.prepare(document, title)? }))
    })
}

/// A record's own labels, or else the labeler's.
fn labels(
    Sample { document, reference, extract, targets }: &Sample,
    labeler: &dyn Labeler,
) -> Labels {
    let count = document.sentences().len();
    let targets = targets
        .clone()
        .or_else(|| extract.is_none().then(|| labeler.targets(document, reference))?);
    let extract = extract.clone().unwrap_or_else(|| labeler.label(document, reference));
    let hard = || (0..count).map(|index| extract.contains(&index).into()).collect();
    Labels {
        targets: targets.filter(|targets| targets.len() == count).unwrap_or_else(hard),
        extract,
    }
}

impl Labelled<'_> {
    pub(super) fn example(
        &self,
        preprocessor: &Preprocessor,
        network: &dyn Network,
        max_windows: Option<NonZeroUsize>,
    ) -> Result<Example> {
        let Sample { document, reference, .. } = self.sample;
        let mut blocks = blocks(document, &self.prepared, preprocessor, network)?;
        blocks.iter_mut().try_for_each(|block| network.teach(block, document, reference))?;
        if let Some(count) = max_windows {
            blocks.truncate(1);
            blocks[0].keep_windows(count.get())?;
        }
        Ok(Example { blocks, labels: self.labels.clone() })
    }
}

/// The network's input for a whole document.
pub(super) fn blocks(
    document: &Document,
    prepared: &Prepared,
    preprocessor: &Preprocessor,
    network: &dyn Network,
) -> Result<Vec<Block>> {
    preprocessor
        .blocks(document)
        .into_iter()
        .map(|sentences| network.block(preprocessor, document, prepared, sentences))
        .collect()
}

/// Maps `items` on all threads as one `stage` of the work.
pub(super) fn with_progress<'a, T: Sync, U: Send>(
    stage: &str,
    items: &'a [T],
    progress: &dyn Progress,
    work: impl Fn(&'a T) -> Result<U> + Sync,
) -> Result<Vec<U>> {
    let finished = AtomicUsize::new(0);
    let counted = |item| {
        let result = work(item)?;
        let done = finished.fetch_add(1, Ordering::Relaxed) + 1;
        progress.report(Event::Work { stage, done, total: items.len() })?;
        Ok(result)
    };
    items.par_iter().with_max_len(16).map(counted).collect()
}
