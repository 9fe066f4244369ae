//! What several documents have in common.

use std::collections::{HashMap, HashSet};

use mrcsum_core::Document;
use mrcsum_text::Terms;

/// The share of a merged summary's scores that is consensus.
pub(super) const SHARE: f32 = 0.5;
/// Cosines count this many times there, since two writers say one thing in fewer common words.
pub(super) const ECHO: f32 = 2.0;
/// Added to each sentence's length, so that a few common words do not make a short one the best.
const PADDING: usize = 10;

/// How many other passages have each sentence's words and pairs of words, from 0 to 1 for the most.
/// It is summed in whole numbers, so the passages' order cannot change it.
pub(super) fn of(document: &Document, terms: &Terms) -> Vec<f32> {
    let units = |index: usize| {
        let all = terms.sentence(index).iter().map(|word| word.term());
        let content = Vec::from_iter(all.filter(|&term| !terms.terms()[term].is_stop()));
        let pairs = content.array_windows().copied();
        HashSet::<_>::from_iter(content.iter().map(|&term| [term; 2]).chain(pairs))
    };
    let mut passages = HashMap::<_, usize>::new();
    for passage in document.passages() {
        for unit in HashSet::<_>::from_iter(passage.sentences().flat_map(units)) {
            *passages.entry(unit).or_default() += 1;
        }
    }
    let shared = |index| {
        let others: usize = units(index).iter().map(|unit| passages[unit] - 1).sum();
        others as f32 / (terms.sentence(index).len() + PADDING) as f32
    };
    let shared = Vec::from_iter((0..document.sentences().len()).map(shared));
    let most = shared.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    shared.into_iter().map(|shared| shared / most).collect()
}
