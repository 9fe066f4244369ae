//! Classes of punctuation, and what they say about a sentence.

use std::borrow::Cow;

use icu_properties::props::{
    BinaryProperty, EmojiComponent, EnumeratedProperty, ExtendedPictographic, GeneralCategory,
    QuotationMark, SentenceTerminal,
};
use mrcsum_core::{Document, TextRange};
use unicode_normalization::UnicodeNormalization;

/// White space, and the invisible marks that editors leave at the edges of lines.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// Unicode's sentence terminals, and the ellipsis. Burmese's first one is more often a comma.
pub(crate) fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…') || c > '\u{500}' && has::<SentenceTerminal>(c) && c != '၊'
}

/// A full stop of a script that puts no space after it.
pub(crate) fn is_wide_terminator(c: char) -> bool {
    matches!(c, '。' | '｡' | '．' | '！' | '？' | '။' | '។' | '៕' | '።')
}

fn has<P: BinaryProperty>(c: char) -> bool {
    P::for_char(c)
}

fn category(c: char) -> GeneralCategory {
    GeneralCategory::for_char(c)
}

/// A quotation mark that opens in one language and closes in another.
pub(crate) fn is_two_faced(c: char) -> bool {
    !c.is_ascii() && category(c) == GeneralCategory::InitialPunctuation
}

pub(crate) fn is_closer(c: char) -> bool {
    use GeneralCategory::{ClosePunctuation, FinalPunctuation};
    matches!(c, '"' | '\'' | ')' | ']' | '*' | '_')
        || !c.is_ascii() && matches!(category(c), ClosePunctuation | FinalPunctuation)
}

pub(crate) fn is_opener(c: char) -> bool {
    matches!(c, '"' | '\'' | '(' | '[' | '¿' | '¡' | '`' | '*' | '_')
        || !c.is_ascii()
            && (has::<QuotationMark>(c) || category(c) == GeneralCategory::OpenPunctuation)
}

/// A part of an emoji. Signs such as © have the property too, and stand lower in Unicode.
pub(crate) fn is_emoji(c: char) -> bool {
    matches!(c, '\u{200d}' | '\u{fe0f}')
        || c > '\u{2300}' && (has::<ExtendedPictographic>(c) || has::<EmojiComponent>(c))
}

pub(crate) const SMILEYS: [&str; 13] =
    [":)", ":-)", ":(", ":-(", ";)", ";-)", ":D", ":-D", ":P", ":/", ":'(", "<3", "^^"];

/// A raised number or a dagger, which points to a note.
pub(crate) fn is_note_mark(c: char) -> bool {
    matches!(c, '¹' | '²' | '³' | '⁰' | '⁴'..='⁹' | '⁻' | '†' | '‡')
}

/// Whether this, between square brackets, is a note's mark: `12`, `3, 5-7`, `a`, `citation needed`.
pub(crate) fn is_footnote(note: &str) -> bool {
    note.starts_with(char::is_alphanumeric)
        && note.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).count() <= 3
        && note.chars().all(|c| c.is_alphanumeric() || matches!(c, ',' | ' ' | '-' | '–' | '?'))
}

/// Whether `text` ends as a sentence does. Closing quotes, notes' marks and emoji may follow the stop.
pub fn is_terminated(text: &str) -> bool {
    let mut text = text.trim_end();
    while let Some((before, note)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
        if !is_footnote(note) || note.ends_with('?') && !before.ends_with(is_terminator) {
            break;
        }
        text = before;
    }
    let text = SMILEYS.iter().find_map(|smiley| text.strip_suffix(smiley)).unwrap_or(text);
    let is_trailing =
        |c| is_closer(c) || is_two_faced(c) || is_blank(c) || is_note_mark(c) || is_emoji(c);
    without_reference(text).trim_end_matches(is_trailing).ends_with(is_terminator)
}

/// `text` without final reference numbers that lost their superscript: `rose.12,14`.
pub(crate) fn without_reference(text: &str) -> &str {
    let rest = text.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ',' | '-' | '–'));
    let follows_word =
        rest.strip_suffix('.').is_some_and(|words| words.ends_with(char::is_lowercase));
    if follows_word { rest } else { text }
}

/// Whether `line` is one of a table of contents: it ends in a row of dots and a page's number.
pub fn is_contents_line(line: &str) -> bool {
    let rest = line.trim_end_matches(|c: char| c.is_ascii_digit() || "ivxl".contains(c));
    let dots = |c| match c {
        '.' | '·' | '․' | '‧' => Some(1),
        '…' | '⋯' => Some(2),
        c => is_blank(c).then_some(0),
    };
    rest.len() < line.len()
        && rest.chars().rev().map_while(dots).sum::<usize>() > 4
        && rest.contains(char::is_alphabetic)
}

/// `start..end` of `text` without the blanks at its edges, unless nothing else is there.
pub(crate) fn trim(text: &str, start: usize, end: usize) -> Option<TextRange> {
    let rest = text[start..end].trim_start_matches(is_blank);
    let start = end - rest.len();
    let len = rest.trim_end_matches(is_blank).len();
    (len > 0).then(|| TextRange::new(start, start + len))
}

/// Flags the sentences that make poor summaries whatever they say: captions, links, datelines.
///
/// They are the ones of under three words or with no final punctuation. In a document where most
/// sentences are like that, it is the author's style and none is flagged.
pub fn fragments(document: &Document) -> Vec<bool> {
    let mut flags: Vec<bool> = (document.sentences().iter())
        .map(|sentence| {
            let text = sentence.text();
            !is_terminated(text) || (text.is_ascii() && text.split(' ').nth(2).is_none())
        })
        .collect();
    if 3 * flags.iter().filter(|&&flag| flag).count() > 2 * flags.len() {
        flags.fill(false);
    }
    flags
}

/// `text` in NFC, with typographic quotes, dashes and ellipses as a keyboard types them, so that a
/// model reads the same text from a word processor as from a plain editor.
pub fn plain_punctuation(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return text.into();
    }
    let mut plain = String::with_capacity(text.len());
    for c in text.nfc() {
        match c {
            '‘' | '’' => plain.push('\''),
            '“' | '”' | '„' => plain.push('"'),
            '—' => plain.push_str("--"),
            '–' | '‑' => plain.push('-'),
            '…' => plain.push_str("..."),
            _ => plain.push(c),
        }
    }
    plain.into()
}
