//! Syllables, whether composed or spelled out in jamo.

use unicode_normalization::char::is_combining_mark;

const FIRST: u32 = 0xac00;
const FINALS: u32 = 28;

pub(super) const NO_FINAL: u32 = 0;
pub(super) const NIEUN: u32 = 4;
pub(super) const RIEUL: u32 = 8;
pub(super) const SSANG_SIOT: u32 = 20;

pub(crate) fn is_hangul(c: char) -> bool {
    matches!(c, '가'..='힣' | '\u{1100}'..='\u{11ff}')
}

/// The number of a composed syllable's final consonant.
pub(super) fn final_of(c: char) -> Option<u32> {
    matches!(c, '가'..='힣').then(|| (u32::from(c) - FIRST) % FINALS)
}

pub(super) fn last_final(word: &str) -> Option<u32> {
    word.chars().next_back().and_then(final_of)
}

/// Whether `c` joins the character before it when the text is composed.
fn is_joined(c: char) -> bool {
    !c.is_ascii() && (matches!(c, '\u{1160}'..='\u{11ff}') || is_combining_mark(c))
}

/// The characters of `text` as a reader counts them, so that NFD is as wide as NFC.
pub(crate) fn composed_len(text: &str) -> usize {
    text.chars().filter(|&c| !is_joined(c)).count()
}

/// The bytes of the first `count` such characters.
pub(crate) fn prefix_len(text: &str, count: usize) -> usize {
    text.char_indices().filter(|&(_, c)| !is_joined(c)).nth(count).map_or(text.len(), |(at, _)| at)
}
