//! Where the words of a text are, and their plain spelling.

use std::sync::LazyLock;

use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use mrcsum_core::is_unspaced;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use crate::korean::is_hangul;

static SEGMENTER: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_auto(WordBreakInvariantOptions::default()));

/// Visits the start, the end and the [`fold`]ed spelling of each word.
///
/// A word is a run of letters and digits, which may hold an apostrophe or a soft hyphen. In a
/// script without spaces, ICU's dictionaries divide the run.
pub(crate) fn for_each_word(text: &str, mut visit: impl FnMut(usize, usize, &str)) {
    let is_letter = |c: char| c.is_alphanumeric() || !c.is_ascii() && is_combining_mark(c);
    let mut folded = String::new();
    let mut chars = text.char_indices().peekable();
    while let Some((start, first)) = chars.next() {
        if !first.is_alphanumeric() {
            continue;
        }
        let mut end = start + first.len_utf8();
        while let Some((offset, c)) = chars.next() {
            // Before Hangul it closes a quotation, and a particle follows.
            let goes_on = |&(_, next): &(usize, char)| next.is_alphabetic() && !is_hangul(next);
            if is_letter(c) {
                end = offset + c.len_utf8();
            } else if !(matches!(c, '\'' | '’' | '\u{ad}') && chars.peek().is_some_and(goes_on)) {
                break;
            }
        }
        let run = &text[start..end];
        let mut from = 0;
        let mut emit = |to: usize| {
            fold(&run[from..to], &mut folded);
            visit(start + std::mem::replace(&mut from, to), start + to, &folded);
        };
        if run.is_ascii() || !run.contains(is_unspaced) || run.contains(is_hangul) {
            emit(run.len());
        } else {
            SEGMENTER.segment_str(run).skip(1).for_each(emit);
        }
    }
}

/// Writes `word` into `folded` in lower case and NFKC.
pub(crate) fn fold(word: &str, folded: &mut String) {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
    } else {
        let plain =
            word.chars().filter(|&c| c != '\u{ad}').map(|c| if c == '’' { '\'' } else { c });
        folded.extend(plain.nfkc().flat_map(char::to_lowercase));
    }
}
