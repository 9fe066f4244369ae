//! Surface features: what a sentence's place, words and punctuation say about its importance.
//!
//! Trained weights depend on the order and meaning of the columns. Any change to them needs a new
//! [`FeatureSet::VERSION`], with the old columns still computed for the models that name the old one.

mod any_language;
mod centrality;
mod overlap;
mod recurrence;
mod sections;
mod shape;

use mrcsum_core::Document;

use crate::{SentenceVectors, Terms};

/// Which features are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FeatureSet {
    /// Those that any English text has.
    Article,
    /// Those, and a sentence's place among a paper's sections.
    Paper,
    /// Those of [`FeatureSet::Article`] that hold in any language, relative to their document.
    AnyLanguage,
}

impl FeatureSet {
    /// The version of the sets, which model folders record.
    pub const VERSION: u32 = 1;

    /// The number of features of a sentence.
    pub fn count(self) -> usize {
        let common =
            POSITION + centrality::COUNT + recurrence::COUNT + overlap::COUNT + shape::COUNT;
        match self {
            Self::Article => common,
            Self::Paper => common + sections::COUNT,
            Self::AnyLanguage => any_language::COUNT,
        }
    }

    /// [`FeatureSet::count`] finite numbers for each sentence, row by row.
    pub fn compute(self, context: FeatureContext<'_>) -> Vec<f32> {
        if self == Self::AnyLanguage {
            return any_language::of_document(context);
        }
        let FeatureContext { document, terms, vectors, .. } = context;
        let mut features = Vec::with_capacity(document.sentences().len() * self.count());
        let overlap = overlap::Overlap::new(context);
        let mut shape = shape::Shape::new(context);
        let sections =
            if self == Self::Paper { sections::of_document(context) } else { Vec::new() };
        let mut words_before = 0;
        for block in document.blocks() {
            let centrality = centrality::of_block(vectors, block.clone());
            let recurrence = recurrence::of_block(context, block.clone());
            for (offset, index) in block.enumerate() {
                features.extend(position(index, document.sentences().len(), words_before));
                features.extend(centrality[offset]);
                features.extend(recurrence[offset]);
                features.extend(overlap.of_sentence(index));
                features.extend(shape.of_next_sentence(index));
                features.extend(sections.get(index).into_iter().flatten());
                words_before += terms.sentence(index).len();
            }
        }
        features
    }
}

const POSITION: usize = 9;

/// What a training corpus says about a term.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TermPrior {
    /// Its inverse document frequency.
    pub idf: f32,
    /// The share of the documents with the term whose reference summary has it too.
    pub salience: f32,
}

/// An analyzed document, as [`FeatureSet::compute`] needs it.
#[derive(Clone, Copy)]
pub struct FeatureContext<'a> {
    /// The document.
    pub document: &'a Document,
    /// Its terms.
    pub terms: &'a Terms,
    /// Its sentence vectors.
    pub vectors: &'a SentenceVectors,
    /// One entry for each of its terms.
    pub priors: &'a [TermPrior],
    /// Its keywords, best first, as one text.
    pub keywords: &'a str,
    /// The title or other written query that the model is given.
    pub title: Option<&'a str>,
}

mrcsum_core::opaque_debug!(FeatureContext<'_>);

fn position(index: usize, count: usize, words_before: usize) -> [f32; POSITION] {
    // Capped, so that a book gives values that a model has seen in articles.
    [
        flag(index == 0),
        flag(index == 1),
        flag(index == 2),
        1.0 / (1 + index) as f32,
        log(index.min(100)),
        index as f32 / count as f32,
        1.0 / (count - index) as f32,
        log(count.min(120)),
        log(words_before.min(2000) / 10),
    ]
}

fn flag(yes: bool) -> f32 {
    f32::from(u8::from(yes))
}

fn log(count: usize) -> f32 {
    (count as f32).ln_1p()
}

/// `part / whole`, or 0 of nothing.
fn share(part: f32, whole: f32) -> f32 {
    if whole > 0.0 { part / whole } else { 0.0 }
}

/// Fills column `to` with column `from` as a share of its largest value.
fn relative_to_best<const N: usize>(rows: &mut [[f32; N]], from: usize, to: usize) {
    let best = rows.iter().map(|row| row[from]).fold(0.0, f32::max);
    rows.iter_mut().for_each(|row| row[to] = share(row[from], best));
}
