//! Which kind of document a model is to be chosen for.

use std::collections::HashSet;

use mrcsum_core::{Document, SectionKind, Sentence};
use mrcsum_text::is_english;

/// Beyond this, an article is a feature or an essay, and its opening no longer sums it up.
const LONGEST_ARTICLE: usize = 2500;
/// The same in another language, where nothing else tells an article from the rest.
const LONGEST_FOREIGN: usize = 1500;
const SHORTEST_PAPER: usize = 1000;

/// How a report credits what it tells, as a story does too.
const SPEECH: [&str; 3] = ["said", "says", "told"];
/// How only a report credits and dates it.
#[rustfmt::skip]
const REPORTING: [&str; 19] = [
    "reported", "announced", "spokesman", "spokeswoman", "officials",
    "police", "Police", "AP", "BBC", "CNN", "Reuters", "yesterday",
    "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday",
];
const CHARACTERS: [&str; 11] =
    ["he", "she", "his", "her", "him", "you", "He", "She", "His", "Her", "You"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Article,
    Paper,
    /// No longer than an article, and not in English.
    OtherLanguage,
    General,
}

impl Kind {
    pub(super) fn of(document: &Document) -> Self {
        let words: usize = document.sentences().iter().map(Sentence::word_count).sum();
        let is_spoken = document.turn_of(document.sentences().len() / 2).is_some();
        match is_english(document) {
            _ if is_spoken || document.passages().len() > 1 => Self::General,
            false if words <= LONGEST_FOREIGN => Self::OtherLanguage,
            true if words >= SHORTEST_PAPER && has_outline_of_paper(document) => Self::Paper,
            true if words <= LONGEST_ARTICLE && is_reported(document, words) => Self::Article,
            _ => Self::General,
        }
    }
}

/// A manual or a proposal has an introduction too, but few of the sections that report research.
fn has_outline_of_paper(document: &Document) -> bool {
    use SectionKind::{Conclusion, Discussion, Methods, RelatedWork, Results};
    let kinds = HashSet::<_>::from_iter(document.sections().iter().map(|section| section.kind()));
    let found =
        [RelatedWork, Methods, Results, Discussion, Conclusion].map(|one| kinds.contains(&one));
    found.into_iter().filter(|&is_found| is_found).count() >= 2
}

/// `It is said` credits nobody, and who says `I` all the time tells a story of their own. So does
/// a text that is full of `he` and `she`, unless it has a report's own words.
fn is_reported(document: &Document, words: usize) -> bool {
    let all =
        document.sentences().iter().flat_map(|one| one.text().split(|c: char| !c.is_alphabetic()));
    let (mut speech, mut reporting, mut own, mut others, mut is_passive) = (0, 0, 0, 0, false);
    for word in all {
        speech += usize::from(!is_passive && SPEECH.contains(&word));
        reporting += usize::from(!is_passive && REPORTING.contains(&word));
        own += usize::from(["I", "i", "me", "my", "My"].contains(&word));
        others += usize::from(CHARACTERS.contains(&word));
        is_passive = ["is", "are", "was", "be", "been"].contains(&word);
    }
    let is_story = 25 * own >= words || 25 * others >= words && 1000 * reporting < words;
    400 * (speech + reporting) >= words && !is_story
}
