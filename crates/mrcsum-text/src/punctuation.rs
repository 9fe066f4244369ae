//! Classes of punctuation, and what they say about a sentence.

use std::borrow::Cow;

use mrcsum_core::{Document, TextRange};
use unicode_normalization::UnicodeNormalization;

/// White space, and the invisible marks that editors leave at the edges of lines.
pub(crate) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

pub(crate) fn is_terminator(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…' | '؟' | '।') || is_wide_terminator(c)
}

/// A full stop of a script that puts no space after it.
pub(crate) fn is_wide_terminator(c: char) -> bool {
    matches!(c, '。' | '｡' | '．' | '！' | '？')
}

pub(crate) fn is_closer(c: char) -> bool {
    matches!(c, '"' | '\'' | '”' | '’' | ')' | ']' | '»' | '」' | '』' | '）' | '*' | '_')
}

pub(crate) fn is_opener(c: char) -> bool {
    matches!(c, '"' | '\'' | '“' | '‘' | '(' | '[' | '«' | '„' | '¿' | '¡' | '`' | '*' | '_')
}

/// The mark that ends `text`, looking through closing quotes and footnote numbers.
pub(crate) fn final_mark(text: &str) -> Option<char> {
    let mut text = text;
    while let Some((before, note)) = text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
        if !is_footnote(note) {
            break;
        }
        text = before;
    }
    // Reference numbers that lost their superscript: `rose.12,14`.
    let unnumbered =
        text.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, ',' | '-' | '–'));
    if unnumbered.strip_suffix('.').is_some_and(|words| words.ends_with(char::is_lowercase)) {
        text = unnumbered;
    }
    text.trim_end_matches(|c| is_closer(c) || is_blank(c)).chars().next_back()
}

/// Whether this, between square brackets, is a reference such as `12` or `3, 5-7`.
pub(crate) fn is_footnote(note: &str) -> bool {
    note.starts_with(|c: char| c.is_ascii_digit())
        && note.chars().all(|c| c.is_ascii_digit() || matches!(c, ',' | ' ' | '-' | '–'))
}

pub(crate) fn is_terminated(text: &str) -> bool {
    final_mark(text).is_some_and(is_terminator)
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
