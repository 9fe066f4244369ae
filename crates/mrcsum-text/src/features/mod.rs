//! Surface features: what a sentence's place, words and punctuation say about its importance.
//!
//! Trained weights depend on the order and meaning of the columns. Any change to them needs a new
//! [`FeatureSet::VERSION`], with the old columns still computed for the models that name the old one.

mod any_language;
mod centrality;
mod general;
mod overlap;
mod question;
mod recurrence;
mod sections;
mod shape;

use mrcsum_core::Document;
use ndarray::Array2;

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
    /// How a sentence's words match a question's, which is given as the title. They hold in any
    /// language, and the first is the sentence's BM25.
    Question,
    /// Those of [`FeatureSet::AnyLanguage`], a sentence's place among sections and turns,
    /// and the kind of document. English cues add to them, and are all 0 in another language.
    General,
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
            Self::Question => question::COUNT,
            Self::General => general::COUNT,
        }
    }

    /// A row of [`FeatureSet::count`] finite numbers for each sentence.
    pub fn compute(self, context: FeatureContext<'_>) -> Array2<f32> {
        match self {
            Self::AnyLanguage => return any_language::of_document(context),
            Self::Question => return question::of_document(context),
            Self::General => return general::of_document(context),
            Self::Article | Self::Paper => {}
        }
        let FeatureContext { document, terms, vectors, .. } = context;
        let mut features = Array2::zeros((document.sentences().len(), self.count()));
        let overlap = overlap::Overlap::new(context);
        let mut shape = shape::Shape::new(context);
        let sections =
            if self == Self::Paper { sections::of_document(context) } else { Vec::new() };
        let mut words_before = 0;
        for block in document.blocks() {
            let centrality = centrality::of_block(vectors, block.clone());
            let recurrence = recurrence::of_block(context, block.clone());
            for (offset, index) in block.enumerate() {
                let parts: [&[f32]; 6] = [
                    &position(index, document.sentences().len(), words_before),
                    &centrality[offset],
                    &recurrence[offset],
                    &overlap.of_sentence(index),
                    &shape.of_next_sentence(index),
                    sections.get(index).map_or(&[], |row| row),
                ];
                fill_row(&mut features, index, &parts);
                words_before += terms.sentence(index).len();
            }
        }
        features
    }
}

const POSITION: usize = 9;

fn fill_row(features: &mut Array2<f32>, sentence: usize, parts: &[&[f32]]) {
    features.row_mut(sentence).assign(&ndarray::aview1(&parts.concat()));
}

/// What a training corpus says about a term.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TermPrior {
    /// Its inverse document frequency.
    pub idf: f32,
    /// The share of the documents with the term whose reference summary has it too.
    pub salience: f32,
}

impl TermPrior {
    /// The prior with these values.
    pub fn new(idf: f32, salience: f32) -> Self {
        Self { idf, salience }
    }
}

/// An analyzed document, as [`FeatureSet::compute`] needs it.
#[derive(Clone, Copy)]
pub struct FeatureContext<'a> {
    document: &'a Document,
    terms: &'a Terms,
    vectors: &'a SentenceVectors,
    priors: &'a [TermPrior],
    keywords: &'a str,
    title: Option<&'a str>,
}

mrcsum_core::opaque_debug!(FeatureContext<'_>);

impl<'a> FeatureContext<'a> {
    /// A `document` with its own `terms` and `vectors`, and a prior for each of those terms.
    pub fn new(
        document: &'a Document,
        terms: &'a Terms,
        vectors: &'a SentenceVectors,
        priors: &'a [TermPrior],
    ) -> Self {
        Self { document, terms, vectors, priors, keywords: "", title: None }
    }

    /// Sets its `keywords`, best first, and the `title` or other written query that a model is given.
    #[must_use]
    pub fn with_query(self, keywords: &'a str, title: Option<&'a str>) -> Self {
        Self { keywords, title, ..self }
    }
}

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
