//! The bullets and numbers that open a list's items.

use mrcsum_core::TextRange;
use rustc_hash::FxHashSet;

use crate::layout::opens_with;
use crate::punctuation::{is_blank, trim};

#[rustfmt::skip]
const ROMAN: [&str; 20] = [
    "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii", "xiv", "xv", "xvi",
    "xvii", "xviii", "xix", "xx",
];

pub(crate) fn is_bullet(line: &str) -> bool {
    line.starts_with(['•', '◦', '▪'])
        || opens_with(line, &['-', '*', '+', '□', '■', '○', '●', '※', '▶', 'ㅇ'])
}

/// A list item's words, or a quoted line's. An item that is only a bullet stays whole.
pub(crate) fn without_bullet(text: &str, item: TextRange) -> TextRange {
    let after = text.ceil_char_boundary(item.start() + 1).min(item.end());
    let is_quoted =
        text[item].strip_prefix("> ").is_some_and(|rest| rest.starts_with(char::is_alphabetic));
    trim(text, after, item.end()).filter(|_| is_bullet(&text[item]) || is_quoted).unwrap_or(item)
}

/// The ways of counting that `label` belongs to, with its place in each: `i` is a letter and a numeral.
pub(crate) fn ordinals(label: &str) -> impl Iterator<Item = (u8, usize)> {
    let case = u8::from(label.starts_with(char::is_uppercase));
    let number = label.parse().ok().filter(|_| label.len() < 4);
    let letter = label.parse().ok().filter(char::is_ascii_alphabetic).map(|c| c as usize);
    let numeral = ROMAN.iter().position(|numeral| numeral.eq_ignore_ascii_case(label));
    let ways = [(0, number), (1, letter), (2 + case, numeral)];
    ways.into_iter().filter_map(|(way, place)| Some((way, place?)))
}

/// `iv` of `iv.`, `iv)` or `(iv)`.
fn label(line: &str) -> &str {
    let token = line.split_once(is_blank).map_or("", |(token, _)| token);
    token.strip_suffix(['.', ')']).unwrap_or("").trim_start_matches('(')
}

/// Which of `lines` open an item. A letter or a larger number may as well be part of a wrapped
/// sentence, so it needs the one before or after it on another line.
pub(crate) fn items(text: &str, lines: &[TextRange]) -> Vec<bool> {
    let all: FxHashSet<_> = lines.iter().flat_map(|&line| ordinals(label(&text[line]))).collect();
    let is_counted = |(way, place): (u8, usize)| {
        all.contains(&(way, place + 1)) || all.contains(&(way, place.wrapping_sub(1)))
    };
    let is_item = |line: &str| {
        line.strip_prefix(|c: char| c.is_ascii_digit())
            .is_some_and(|rest| opens_with(rest, &['.', ')']))
            || is_bullet(line)
            || ordinals(label(line)).any(is_counted)
    };
    lines.iter().map(|&line| is_item(&text[line])).collect()
}
