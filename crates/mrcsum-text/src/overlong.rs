//! Text without sentence punctuation, cut into pieces that a summary can hold.

use mrcsum_core::TextRange;

use crate::korean::composed_len;
use crate::punctuation::{is_blank, trim};

/// A run of more words, or more characters, is not a sentence but unpunctuated text.
const LONGEST_SENTENCE: (usize, usize) = (150, 1200);
/// The size that such text is cut to.
const SEGMENT: (usize, usize) = (30, 240);

/// Cuts `text[run]` into short segments if it is too long to be a sentence.
pub(crate) fn cut_overlong(text: &str, run: TextRange) -> Option<Vec<TextRange>> {
    let slice = &text[run];
    if slice.len() < 2 * LONGEST_SENTENCE.0 || prefix_len(slice, LONGEST_SENTENCE) == slice.len() {
        return None;
    }
    let (mut segments, mut start) = (Vec::new(), run.start());
    while start < run.end() {
        let end = start + prefix_len(&text[start..run.end()], SEGMENT);
        segments.extend(trim(text, start, end));
        start = end;
    }
    Some(segments)
}

/// The length of the longest prefix within both limits, cut between words where there are any.
fn prefix_len(text: &str, (max_words, max_chars): (usize, usize)) -> usize {
    let (mut words, mut chars, mut word_start, mut in_word) = (0, 0, 0, false);
    for (offset, c) in text.char_indices() {
        let visible = !is_blank(c);
        if visible && !in_word {
            (words, word_start) = (words + 1, offset);
        }
        in_word = visible;
        chars += usize::from(visible) * composed_len(c.encode_utf8(&mut [0; 4]));
        if words > max_words || chars > max_chars {
            return if words > 1 { word_start } else { offset };
        }
    }
    text.len()
}
