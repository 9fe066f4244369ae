//! What makes a sentence a last resort. All but the phrases hold in any language.

use mrcsum_core::{Document, is_unspaced};

use super::phrases::{
    BOILERPLATE, FILLER, FORMALITIES, INSTRUCTIONS, PARTS, Plain, SIGNPOSTS, STEPS, VAGUE,
};
use crate::punctuation::is_terminated;
use crate::section_names::split_number;
use crate::{Terms, Word};

pub(super) const COUNT: usize = 7;
/// Whether it is a fragment, a stub, an aside, a signpost, boilerplate, a citation or debris.
pub(super) type Flaws = [bool; COUNT];

/// The fewest words of a sentence that says something, and the fewest of them with a meaning.
const SHORTEST: (usize, usize) = (6, 3);

pub(super) fn of_document(document: &Document, terms: &Terms, plain: &[Plain]) -> Vec<Flaws> {
    let fillers = Vec::from_iter(terms.terms().iter().map(|term| FILLER.has(term.stem())));
    let mut flaws = Vec::with_capacity(plain.len());
    for section in document.sections() {
        let is_formality = section.heading().is_some_and(is_formality);
        flaws.extend(section.sentences().map(|index| {
            let (text, plain) = (document.sentences()[index].text(), &plain[index]);
            let counts = Counts::of(document, terms, index, &fillers);
            let opens_on_stop_word = (terms.sentence(index).first())
                .is_some_and(|word: &Word| terms.terms()[word.term()].is_stop());
            [
                !is_terminated(text) || opens_on_stop_word && text.starts_with(char::is_lowercase),
                counts.is_stub(text)
                    || document.turn_of(index).is_some() && is_unsettled(text, plain),
                is_aside(text, plain),
                is_signpost(plain),
                is_formality || BOILERPLATE.is_in(plain),
                counts.is_citation(text),
                counts.is_debris(text),
            ]
        }));
    }
    flaws
}

/// A sentence's words, by kind.
#[derive(Default)]
struct Counts {
    words: usize,
    /// Distinct, and neither stop words nor filler.
    meaningful: usize,
    filler: usize,
    capitalized: usize,
    lower_case: usize,
    lone_letters: usize,
}

impl Counts {
    fn of(document: &Document, terms: &Terms, index: usize, fillers: &[bool]) -> Self {
        let meaningful = terms.content(index).iter().filter(|&&term| !fillers[term]).count();
        let mut counts = Self { meaningful, ..Self::default() };
        for word in terms.sentence(index) {
            let mut letters = document.text()[word.range()].chars();
            let (first, is_lone) = (letters.next().unwrap_or(' '), letters.next().is_none());
            let is_variable = is_lone
                && (first.is_ascii_lowercase() || ('Α'..='ω').contains(&first))
                && !(first == 'a'
                    || "eoyiuwzvsk".contains(first) && terms.terms()[word.term()].is_stop());
            counts.words += 1;
            counts.filler += usize::from(fillers[word.term()]);
            counts.capitalized += usize::from(first.is_uppercase());
            counts.lower_case += usize::from(first.is_alphabetic() && !first.is_uppercase());
            counts.lone_letters += usize::from(is_variable);
        }
        counts
    }

    /// Korean needs fewer words, since it writes its particles onto them.
    fn is_stub(&self, text: &str) -> bool {
        let is_dense = text.contains(|c| is_unspaced(c) || crate::korean::is_hangul(c));
        self.words < SHORTEST.0 && !is_dense || self.meaningful < SHORTEST.1.max(self.filler)
    }

    /// Names, titles and numbers with hardly a word between them, or few words around an address.
    fn is_citation(&self, text: &str) -> bool {
        let is_list = self.capitalized > 0 && 6 * self.lower_case < self.words;
        is_list || crate::citations::has_mark(text) && text.split(' ').nth(15).is_none()
    }

    fn is_debris(&self, text: &str) -> bool {
        let is_symbol = |c: &char| {
            "=^_{}|\\²³".contains(*c) || ('⁰'..='ₜ').contains(c) || ('←'..='⋿').contains(c)
        };
        let signs = self.lone_letters + text.chars().filter(is_symbol).count();
        signs > 2 && 6 * signs > self.words || text.contains(". . . . .") || text.contains(".....")
    }
}

fn is_formality(heading: &str) -> bool {
    let plain = Plain::of(split_number(heading).1);
    let rest = FORMALITIES.strip(plain.text());
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphabetic)) || BOILERPLATE.is_in(&plain)
}

/// Whether a speaker only asks, or trails off. A writer's question often names the subject.
fn is_unsettled(text: &str, plain: &Plain) -> bool {
    text.ends_with(['?', '？']) || VAGUE.is_in(plain)
}

/// A remark in brackets, a lettered item, or a word to the reader: it tells nothing by itself.
fn is_aside(text: &str, plain: &Plain) -> bool {
    text.starts_with('(') && text.trim_end_matches('.').ends_with(')')
        || text.trim_start_matches('(').split_once(") ").is_some_and(|(mark, _)| mark.len() == 1)
        || INSTRUCTIONS.strip(plain.text()).is_some()
}

/// Whether it is about the document's own parts, as `Section 3 describes` is.
fn is_signpost(plain: &Plain) -> bool {
    let mut words = plain.text().split(' ');
    let mut pointers = 0;
    let subject = words.find(|word| {
        let is_pointer =
            ["in", "the", "this", "next", "following", "rest", "of", "see"].contains(word);
        pointers += usize::from(is_pointer && !["in", "the", "of"].contains(word));
        !is_pointer
    });
    let is_numbered = words.next().is_some_and(|next| next.starts_with(char::is_numeric));
    subject.is_some_and(|subject| PARTS.has(subject)) && (pointers > 0 || is_numbered)
        || SIGNPOSTS.is_in(plain)
        || plain.rests(&STEPS).any(|rest| rest.starts_with(char::is_numeric))
}
