//! The features that mean the same in any language, each measured against the document's own.
//!
//! Word counts and cosines depend on a language's grammar and on how well its words are analyzed.
//! How far a sentence stands out from its neighbours does not, so that a model trained on one
//! language carries over to another.

use std::ops::Range;

use ndarray::{Array2, ArrayViewMut2, Axis};
use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use super::{FeatureContext, centrality, fill_row, overlap, position, recurrence, shape, share};

/// All but the words before the sentence.
const POSITION: usize = 8;
/// All but the two that are already relative.
const CENTRALITY: usize = 10;
/// Those that need no corpus.
const RECURRENCE: [usize; 10] = [0, 1, 2, 4, 5, 6, 7, 14, 15, 16];
const OVERLAP: [usize; 6] = [0, 1, 2, 4, 5, 7];
/// Digits, quotation, and the final mark.
const FLAGS: [usize; 6] = [7, 8, 9, 10, 11, 12];
/// The length, and the letters in common with the title, counted both ways.
const OWN: usize = 3;

const MEASURES: Range<usize> =
    POSITION..POSITION + CENTRALITY + RECURRENCE.len() + OVERLAP.len() + OWN;
pub(super) const COUNT: usize = MEASURES.end + FLAGS.len();

pub(super) fn of_document(context: FeatureContext<'_>) -> Array2<f32> {
    let FeatureContext { document, vectors, title, .. } = context;
    let (overlap, mut shape) = (overlap::Overlap::new(context), shape::Shape::new(context));
    let title = letter_runs(title.unwrap_or(""));
    let mut features = Array2::zeros((document.sentences().len(), COUNT));
    for block in document.blocks() {
        let centrality = centrality::of_block(vectors, block.clone());
        let recurrence = recurrence::of_block(context, block.clone());
        for (offset, index) in block.clone().enumerate() {
            let text = document.sentences()[index].text();
            let (overlap, shape) = (overlap.of_sentence(index), shape.of_next_sentence(index));
            let own = if title.is_empty() { FxHashSet::default() } else { letter_runs(text) };
            let common = own.intersection(&title).count() as f32;
            let parts: [&[f32]; 6] = [
                &position(index, document.sentences().len(), 0)[..POSITION],
                &centrality[offset][..CENTRALITY],
                &RECURRENCE.map(|column| recurrence[offset][column]),
                &OVERLAP.map(|column| overlap[column]),
                &[
                    (text.nfc().count() as f32).ln_1p(),
                    share(common, title.len() as f32),
                    share(common, own.len() as f32),
                ],
                &FLAGS.map(|column| shape[column]),
            ];
            fill_row(&mut features, index, &parts);
        }
        standardize(features.slice_axis_mut(Axis(0), block.into()), POSITION..COUNT, MEASURES);
    }
    features
}

/// Runs of four letters, which match across inflections that no stemmer here knows. Decomposed, a
/// Hangul syllable is two or three of them.
fn letter_runs(text: &str) -> FxHashSet<[char; 4]> {
    let letters = text.nfkd().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase);
    letters.take(2000).collect::<Vec<_>>().array_windows().copied().collect()
}

/// Centres the `centred` columns, and gives the `scaled` among them a deviation of one.
pub(super) fn standardize(
    mut rows: ArrayViewMut2<'_, f32>,
    centred: Range<usize>,
    scaled: Range<usize>,
) {
    let count = rows.nrows() as f32;
    for (index, mut column) in
        rows.axis_iter_mut(Axis(1)).enumerate().take(centred.end).skip(centred.start)
    {
        let mean = column.iter().sum::<f32>() / count;
        let variance = column.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / count;
        let scale = if scaled.contains(&index) { (variance + 1e-5).sqrt() } else { 1.0 };
        column.mapv_inplace(|value| (value - mean) / scale);
    }
}
