//! What stands after a sentence's final mark and still belongs to it.

use crate::punctuation::{
    SMILEYS, is_blank, is_closer, is_emoji, is_footnote, is_note_mark, is_two_faced,
};

/// How far a decision looks to either side, in characters. It keeps splitting linear.
pub(crate) const REACH: usize = 48;

pub(crate) fn near_start(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}

fn is_apart(rest: &str) -> bool {
    rest.chars().next().is_none_or(is_blank)
}

/// Steps over closing quotes and brackets.
pub(crate) fn skip_closers(text: &str, at: usize) -> usize {
    // Before a word, `“` opens the next sentence.
    let rest = Some(text[at..].trim_start_matches(|c| is_closer(c) || is_two_faced(c)))
        .filter(|rest| !rest.starts_with(char::is_alphanumeric))
        .unwrap_or(text[at..].trim_start_matches(is_closer));
    // French sets `»` off, and a quote within a quote is often closed as `.' "`.
    let outer =
        rest.strip_prefix(is_blank).and_then(|rest| rest.strip_prefix(['"', '”', '»', '›']));
    text.len() - outer.filter(|outer| is_apart(outer)).unwrap_or(rest).len()
}

/// Steps on from `at` over the notes' marks and the emoji of the sentence that ends at `mark`.
pub(crate) fn skip(text: &str, mark: usize, at: usize) -> usize {
    let mut rest = &text[at..];
    while let Some(after) = after_note(rest).or_else(|| after_emoji(rest)) {
        rest = after;
    }
    (text.len() - rest.len()).max(skip_reference(text, mark))
}

fn after_note(text: &str) -> Option<&str> {
    let Some(inside) = text.strip_prefix('[') else {
        let next = text.strip_prefix(is_note_mark)?;
        return Some(
            next.strip_prefix(',').filter(|rest| rest.starts_with(is_note_mark)).unwrap_or(next),
        );
    };
    let (note, _) = near_start(inside).split_once(']').filter(|(note, _)| is_footnote(note))?;
    Some(&inside[note.len() + 1..])
}

fn after_emoji(text: &str) -> Option<&str> {
    let text = text.strip_prefix(' ').unwrap_or(text);
    let smiley = |smiley: &&str| Some(text.strip_prefix(smiley)?.trim_start_matches([')', '(']));
    text.strip_prefix(is_emoji)
        .or_else(|| SMILEYS.iter().find_map(smiley).filter(|rest| is_apart(rest)))
}

/// Steps over reference numbers that lost their superscript, as in `rose.12,14 The`.
fn skip_reference(text: &str, mark: usize) -> usize {
    let after = text[mark..].strip_prefix('.').map_or("", near_start);
    let rest =
        after.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ',' | '-' | '–'));
    let follows_word = text[..mark].chars().rev().take(4).all(char::is_lowercase);
    let is_note = follows_word
        && after.starts_with(|c: char| c.is_ascii_digit())
        && rest.starts_with(is_blank)
        && rest.trim_start().starts_with(char::is_uppercase);
    if is_note { mark + 1 + after.len() - rest.len() } else { mark }
}
