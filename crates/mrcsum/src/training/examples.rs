use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Event, Labeler, Progress, Query, Result};
use mrcsum_head::{Blocks, Driver, Labels};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::corpus::{Corpora, Sample};
use super::teacher::Teacher;
use crate::folder::FeatureScale;
use crate::pipeline::{Prepared, Preprocessor};
use crate::recipe::Contents;

/// A document as a head trains on it.
pub(super) type Example = (Blocks, Labels);

/// A training document with its labels and its query.
pub(super) struct Labelled<'a> {
    sample: &'a Sample,
    labels: Labels,
    prepared: Prepared,
}

/// Labels and prepares the recipe's sample of `corpora`. Documents that get no label are counted.
pub(super) fn label<'a>(
    corpora: &'a Corpora,
    recipe: &Contents,
    preprocessor: &Preprocessor,
    labeler: &dyn Labeler,
    teacher: Option<&Teacher>,
    progress: &dyn Progress,
) -> Result<(Vec<Labelled<'a>>, usize)> {
    let mut random = ChaCha8Rng::seed_from_u64(recipe.seed);
    let is_asked = preprocessor.design.needs.question;
    let dropout = if is_asked { recipe.data.overlap_dropout } else { recipe.data.title_dropout };
    // Drawn once for a document, not once an epoch: cached states depend on the query.
    let mut samples: Vec<(&Sample, bool)> =
        corpora.iter().map(|sample| (sample, random.random_bool(dropout))).collect();
    samples.shuffle(&mut random);
    samples.truncate(recipe.data.max_documents.unwrap_or(usize::MAX));
    let labelled = with_progress("labelling", &samples, progress, |&(sample, drops)| {
        let (document, labels) = (&sample.document, labels(sample, labeler, teacher)?);
        // That nothing answers a question is a label too.
        if labels.extract().is_empty() && !is_asked {
            return Ok(None);
        }
        let prepared = match preprocessor.written_query(document)? {
            Some(question) if drops && is_asked => {
                let mut blind = preprocessor.prepare(document, Some(Query::default()))?;
                blind.query = question;
                blind
            }
            written => preprocessor.prepare(document, written.filter(|_| !drops))?,
        };
        Ok(Some(Labelled { sample, labels, prepared }))
    })?;
    let labelled: Vec<_> = labelled.into_iter().flatten().collect();
    let (count, unlabelled) = (labelled.len(), samples.len() - labelled.len());
    progress
        .report(Event::Note(&format!("{count} examples; {unlabelled} documents got no label")))?;
    Ok((labelled, unlabelled))
}

/// A record's own labels, or else the teacher's, or else the labeler's.
fn labels(
    Sample { document, reference, extract, targets }: &Sample,
    labeler: &dyn Labeler,
    teacher: Option<&Teacher>,
) -> Result<Labels> {
    let (extract, found) = match (extract, teacher) {
        (Some(extract), _) => (extract.clone(), None),
        (None, Some(teacher)) => teacher.label(document)?,
        (None, None) => labeler.label_with_targets(document, reference),
    };
    Ok(Labels::new(document.sentences().len(), extract, targets.clone().or(found)))
}

/// Measures the features of the `labelled` documents, unless an earlier model's scale is kept.
pub(super) fn fit_feature_scale(preprocessor: &mut Preprocessor, labelled: &[Labelled<'_>]) {
    if let columns @ 1.. = preprocessor.design.feature_count() {
        let features = labelled.iter().filter_map(|one| one.prepared.features.as_ref());
        preprocessor
            .design
            .config
            .features
            .get_or_insert_with(|| FeatureScale::fit(features, columns));
    }
}

pub(super) fn plan(
    labelled: Vec<Labelled<'_>>,
    recipe: &Contents,
    preprocessor: &Preprocessor,
    driver: &Driver,
    progress: &dyn Progress,
) -> Result<Vec<Example>> {
    let max_windows = recipe.data.max_windows.map(NonZeroUsize::get);
    with_progress("preparing", &labelled, progress, |Labelled { sample, labels, prepared }| {
        let mut reading = preprocessor.reading(&sample.document, prepared);
        if preprocessor.design.needs.question {
            reading = reading.with_extract(labels.extract());
        }
        Ok((driver.plan(&reading.with_reference(&sample.reference, max_windows))?, labels.clone()))
    })
}

/// Encodes every window once, so that the steps' pace is steady from the first.
pub(super) fn encode<'a>(
    documents: impl Iterator<Item = &'a Blocks>,
    driver: &Driver,
    progress: &dyn Progress,
) -> Result<()> {
    with_progress("encoding", &Vec::from_iter(documents), progress, |blocks| {
        driver.fill_cache(blocks)
    })
    .map(drop)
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
