//! Which language a document is in, as far as its analysis depends on that.

use mrcsum_core::Document;
use whatlang::{Lang, Script};

/// The language is judged by this many sentences, spread over the document.
const SAMPLED_SENTENCES: usize = 24;
const SAMPLED_BYTES: usize = 300;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    English,
    /// With its stop words, which may be none.
    Other(&'static [&'static str]),
}

/// Whether `document` is in English. Text in the Latin script that gives no sign counts as that.
pub fn is_english(document: &Document) -> bool {
    Language::of(document) == Language::English
}

/// Whether `document` and its question are both in English.
///
/// A question is too short for the detector alone. So one of three words or more is also taken for
/// another language if it has no English stop word, and the document lacks most of its words.
pub fn is_asked_in_english(document: &Document) -> bool {
    let question = document.question().unwrap_or("");
    let is_known = || {
        let (words, text) = (question.to_lowercase(), document.text().to_lowercase());
        let words: Vec<_> =
            words.split(|c: char| !c.is_alphabetic()).filter(|w| w.len() > 2).collect();
        words.len() < 3
            || words.iter().any(|word| *word != "was" && stop_words::get("en").contains(word))
            || 2 * words.iter().filter(|word| text.contains(*word)).count() >= words.len()
    };
    is_english(document) && is_english(&Document::from_sentences(&[question])) && is_known()
}

impl Language {
    pub(crate) fn of(document: &Document) -> Self {
        let sentences = document.sentences();
        let mut sample = String::new();
        for sentence in sentences.iter().step_by(sentences.len().div_ceil(SAMPLED_SENTENCES).max(1))
        {
            let text = crate::plain_punctuation(sentence.text());
            sample.extend([&text[..text.floor_char_boundary(SAMPLED_BYTES)], " "]);
        }
        foreign(&sample).map_or(Self::English, |found| Self::Other(found.map_or(&[], stop_list)))
    }
}

/// The ISO 639-1 code of the language of `text`, if that is not English and has one here.
pub(crate) fn foreign_code(text: &str) -> Option<&'static str> {
    let part = |start: usize| {
        let rest = &text[text.floor_char_boundary(start)..];
        &rest[..rest.floor_char_boundary(SAMPLED_BYTES)]
    };
    let starts = (0..text.len()).step_by(text.len().div_ceil(5).max(SAMPLED_BYTES));
    code(foreign(&starts.map(part).collect::<Vec<_>>().join(" "))??)
}

/// Nothing for English. Otherwise the language, if the detector knows it.
fn foreign(sample: &str) -> Option<Option<Lang>> {
    let sample = sample.to_lowercase();
    let is_latin = |c: &char| matches!(u32::from(*c), 0..=0x02ff | 0x1e00..=0x1eff);
    let letters = || sample.chars().filter(|c| c.is_alphabetic());
    // Names and terms in Latin letters can outnumber the few characters of a dense script.
    if !sample.is_ascii() && 4 * letters().filter(|c| !is_latin(c)).count() > letters().count() {
        let own: String = sample.chars().filter(|c| *c == ' ' || !is_latin(c)).collect();
        return Some(whatlang::detect_lang(&own));
    }
    let words = || sample.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    let hits = |list: &[&str]| words().filter(|word| list.contains(word)).count();
    // Nearly all English has over a twelfth of these, which saves the detector's time.
    let is_common =
        |word| matches!(word, "the" | "and" | "of" | "that" | "with" | "it" | "this" | "for");
    if words().map(|word| if is_common(word) { 11 } else { -1 }).sum::<i32>() > 0 {
        return None;
    }
    let found = whatlang::detect(&sample)
        .filter(|found| found.lang() != Lang::Eng && found.script() == Script::Latin)?;
    let (own, english) = (hits(stop_list(found.lang())), hits(stop_words::get("en")));
    let is_sure = match stop_list(found.lang()) {
        [] => found.is_reliable() && 5 * english < words().count(),
        _ => own > english + 1 && 8 * own > words().count(),
    };
    is_sure.then_some(Some(found.lang()))
}

fn stop_list(language: Lang) -> &'static [&'static str] {
    code(language).and_then(stop_words::lookup).unwrap_or_default()
}

/// For the languages that have stop words or abbreviations.
#[rustfmt::skip]
fn code(language: Lang) -> Option<&'static str> {
    Some(match language {
        Lang::Ara => "ar", Lang::Aze => "az", Lang::Bel => "be", Lang::Ben => "bn",
        Lang::Cat => "ca", Lang::Cmn => "zh", Lang::Dan => "da", Lang::Deu => "de",
        Lang::Ell => "el", Lang::Fin => "fi", Lang::Fra => "fr", Lang::Heb => "he",
        Lang::Hun => "hu", Lang::Ind => "id", Lang::Ita => "it", Lang::Nep => "ne",
        Lang::Nld => "nl", Lang::Nob => "no", Lang::Por => "pt", Lang::Ron => "ro",
        Lang::Rus => "ru", Lang::Slv => "sl", Lang::Spa => "es", Lang::Swe => "sv",
        Lang::Tam => "ta", Lang::Tur => "tr", Lang::Uzb => "uz", Lang::Bul => "bg",
        Lang::Pol => "pl", Lang::Slk => "sk", Lang::Ukr => "uk",
        _ => return None,
    })
}
