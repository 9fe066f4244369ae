//! Whether a sentence can stand in a summary, whatever a model thinks of what it says.

mod flaws;
mod leaning;
mod phrases;

use std::ops::Range;

use mrcsum_core::{Document, Sentence};

use crate::Terms;
use flaws::Flaws;
use phrases::Plain;

/// Which sentences of a document are unfit for a summary, and which need an earlier one.
///
/// ```
/// use mrcsum_text::{Standing, Terms};
///
/// let document = mrcsum_text::parse(
///     "A storm closed the north pier on Monday. But the ferries still run from the old quay. Read more.",
/// );
/// let standing = Standing::of(&document, &Terms::new(&document));
/// assert_eq!(standing.antecedents(), [0..0, 0..1, 0..0]);
/// assert_eq!(standing.last_resort(), [false, false, true]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Standing {
    last_resort: Vec<bool>,
    antecedents: Vec<Range<usize>>,
}

impl Standing {
    /// Measures `document`, whose own `terms` these must be.
    pub fn of(document: &Document, terms: &Terms) -> Self {
        let plain = Vec::from_iter(document.sentences().iter().map(|one| Plain::of(one.text())));
        let flaws = flaws::of_document(document, terms, &plain);
        Self {
            last_resort: unless_usual(document.sentences(), &flaws),
            antecedents: leaning::antecedents(document, &plain),
        }
    }

    /// For [`Selector::with_last_resort`](mrcsum_core::Selector::with_last_resort): fragments, stubs,
    /// filler, signposts, boilerplate, citations and the debris of formulas.
    pub fn last_resort(&self) -> &[bool] {
        &self.last_resort
    }

    /// For [`Selector::with_antecedents`](mrcsum_core::Selector::with_antecedents).
    pub fn antecedents(&self) -> &[Range<usize>] {
        &self.antecedents
    }
}

/// Flags the sentences that have a flaw. One that over two thirds of the text has is its style.
fn unless_usual(sentences: &[Sentence], flaws: &[Flaws]) -> Vec<bool> {
    let (mut with, mut all) = ([0; flaws::COUNT], 0);
    for (sentence, own) in sentences.iter().zip(flaws) {
        let size = sentence.text().len();
        with.iter_mut().zip(own).for_each(|(with, &has)| *with += size * usize::from(has));
        all += size;
    }
    let is_unfit =
        |own: &Flaws| own.iter().zip(with).any(|(&has, with)| has && 3 * with <= 2 * all);
    flaws.iter().map(is_unfit).collect()
}
