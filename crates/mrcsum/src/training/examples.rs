use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Document, Event, Labeler, Progress, Result, SpanLabels};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::corpus::{Corpora, Sample};
use crate::pipeline::{Block, Network, Prepared, Preprocessor};
use crate::recipe::Tables;

/// A document as the network trains on it.
pub(super) type Example = Vec<(Block, SpanLabels)>;

/// A training document with its labels and its query.
pub(super) struct Labelled<'a> {
    document: &'a Document,
    extract: Vec<usize>,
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
    with_progress(
        "labelling",
        &samples,
        progress,
        |&(Sample { document, reference, extract }, drops_title)| {
            let extract = extract.clone().unwrap_or_else(|| labeler.label(document, reference));
            let title = preprocessor.title_query(document).filter(|_| !drops_title);
            Ok((!extract.is_empty()).then(|| Labelled {
                document,
                extract,
                prepared: preprocessor.prepare(document, title),
            }))
        },
    )
}

impl Labelled<'_> {
    pub(super) fn example(
        &self,
        preprocessor: &Preprocessor,
        network: &Network,
    ) -> Result<Example> {
        let labelled = |sentences: std::ops::Range<usize>| {
            let within = self.extract.iter().filter(|index| sentences.contains(index));
            let labels = SpanLabels::new(
                within.map(|index| index - sentences.start),
                preprocessor.config.head.max_span,
            );
            Ok((network.block(preprocessor, self.document, &self.prepared, sentences)?, labels))
        };
        self.document.blocks().map(labelled).collect()
    }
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
