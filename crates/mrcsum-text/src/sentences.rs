//! Sentence boundaries within one paragraph.
//!
//! Each decision looks only at the words beside a mark. Quotes are paired up only where a particle
//! follows the second, so a stray one cannot swallow the rest of a text.

use std::cell::LazyCell;

use mrcsum_core::{TextRange, is_unspaced};

use crate::abbreviations::{
    Abbreviations, Stop, is_small_starter, is_speech_verb, is_starter, stop_after,
};
use crate::korean::{closes_sentence, composed_len, is_hangul, is_quotative, may_close_sentence};
use crate::lists::ordinals;
use crate::punctuation::{
    is_blank, is_opener, is_terminated, is_terminator, is_wide_terminator, trim,
};
use crate::quotations::{embedded_end, is_quote};
use crate::trailers::{self, REACH, near_start};

/// The longest aside in parentheses that is kept in one piece, in bytes.
const LONGEST_ASIDE: usize = 200;

/// The sentences of `text[paragraph]`.
pub(crate) fn split(text: &str, paragraph: TextRange, words: &Abbreviations<'_>) -> Vec<TextRange> {
    let (text, mut start) = (&text[..paragraph.end()], paragraph.start());
    let mut sentences = Vec::new();
    let mut at = start;
    let has_particles = !text[start..].is_ascii();
    let starts_small = LazyCell::new(|| mostly_starts_small(&text[paragraph]));
    let is_mark = |c| c == '(' || is_terminator(c) || has_particles && is_quote(c);
    while let Some(offset) = text[at..].find(is_mark) {
        let mark = at + offset;
        if text[mark..].starts_with(is_quote) {
            at = embedded_end(text, mark).unwrap_or(text.ceil_char_boundary(mark + 1));
            continue;
        }
        if text[mark..].starts_with('(') {
            at = skip_aside(text, start, mark);
            continue;
        }
        let marks_end = text.len() - text[mark..].trim_start_matches(is_terminator).len();
        let closers_end = trailers::skip_closers(text, marks_end);
        at = trailers::skip(text, mark, closers_end);
        let boundary = Boundary {
            before: &text[start..mark],
            marks: &text[mark..marks_end],
            closers: &text[marks_end..closers_end],
            is_annotated: at > closers_end,
            words,
            starts_small: &|| *starts_small,
            after: &text[at..],
        };
        if boundary.ends_sentence() {
            sentences.extend(trim(text, start, at));
            start = text.len() - text[at..].trim_start_matches(is_blank).len();
            at = start;
        }
    }
    if has_particles && sentences.is_empty() && !is_terminated(&text[start..]) {
        return at_korean_endings(text, start);
    }
    sentences.extend(trim(text, start, text.len()));
    sentences
}

/// The sentences of a paragraph that has no full stops.
fn at_korean_endings(text: &str, mut start: usize) -> Vec<TextRange> {
    let mut sentences = Vec::new();
    let mut words = text[start..].split(is_blank).filter(|word| !word.is_empty()).peekable();
    let mut is_quoted = false;
    while let (Some(word), Some(next)) = (words.next(), words.peek()) {
        is_quoted ^= word.matches(['"', '“', '”']).count() % 2 == 1;
        if !is_quoted && may_close_sentence(word) && closes_sentence(word, next) {
            let end = word.as_ptr().addr() - text.as_ptr().addr() + word.len();
            sentences.extend(trim(text, std::mem::replace(&mut start, end), end));
        }
    }
    sentences.extend(trim(text, start, text.len()));
    sentences
}

/// Where to look on from a `(`: at the last character inside it, if it is a short aside.
fn skip_aside(text: &str, sentence_start: usize, open: usize) -> usize {
    let close = text.as_bytes()[open..].iter().take(LONGEST_ASIDE).position(|&byte| byte == b')');
    match close {
        Some(offset) if open == sentence_start => {
            text.floor_char_boundary(open + offset - 1).max(open + 1)
        }
        Some(offset) => open + offset,
        None => open + 1,
    }
}

/// Whether several sentences of `paragraph` open with a small letter, and more than with a capital.
fn mostly_starts_small(paragraph: &str) -> bool {
    let tokens = || paragraph.split_whitespace();
    let starts = tokens()
        .zip(tokens().skip(1))
        .filter(|(last, _)| last.strip_suffix('.').is_some_and(is_whole_word));
    let (small, capital): (Vec<_>, Vec<_>) =
        starts.partition(|(_, next)| next.starts_with(char::is_lowercase));
    small.len() > capital.len().max(1)
}

/// Whether `word` is unlikely to be an abbreviation, even an unknown one.
fn is_whole_word(word: &str) -> bool {
    word.len() > 1
        && word.chars().all(char::is_lowercase)
        && word.contains(['a', 'e', 'i', 'o', 'u', 'y'])
        && stop_after(word) == Stop::Ends
}

/// A possible end of a sentence.
struct Boundary<'a> {
    /// The sentence so far.
    before: &'a str,
    marks: &'a str,
    closers: &'a str,
    /// Whether a note's mark or an emoji follows those.
    is_annotated: bool,
    words: &'a Abbreviations<'a>,
    starts_small: &'a dyn Fn() -> bool,
    /// The rest of the paragraph.
    after: &'a str,
}

impl Boundary<'_> {
    fn ends_sentence(&self) -> bool {
        if self.marks.ends_with(is_wide_terminator) {
            return self.marks != "．" || !self.before.ends_with(char::is_numeric);
        }
        if self.before.ends_with(is_unspaced) && self.after.starts_with(is_unspaced) {
            return matches!(self.marks, "!" | "?");
        }
        if self.after.starts_with(is_hangul) {
            return self.closers.is_empty()
                && self.marks.len() == 1
                && may_close_sentence(self.before)
                && !is_quotative(self.after);
        }
        if !self.closers.is_empty() && is_quotative(self.after.trim_start_matches(is_blank))
            || self.is_within_date()
        {
            return false;
        }
        if !self.after.starts_with(is_blank) {
            // A script's own full stop is in no address or number.
            let is_plain = self.marks.is_ascii() || self.marks.contains('…');
            let is_set_off = self.is_annotated && self.after.starts_with(char::is_uppercase);
            return is_set_off
                || !is_plain
                    && self.closers.is_empty()
                    && self.after.starts_with(char::is_alphabetic)
                || self.lacks_only_a_space();
        }
        let next = self.after.trim_start_matches(is_blank);
        let next = near_start(next).trim_start_matches(|c| is_opener(c) || is_blank(c));
        let Some(first) = next.chars().next() else { return false };
        if matches!(first, ',' | ';' | ':' | ')' | '.')
            || self.is_list_number()
            || self.is_german_short_form(next)
        {
            return false;
        }
        let word = leading_word(next);
        // An initial is not the article `A` or the pronoun `I`.
        let is_abbreviated = next[word.len()..].starts_with('.');
        let starter = || self.words.is_starter(word) && !is_abbreviated;
        let is_code = self.after.trim_start().starts_with('`');
        if first.is_lowercase() && !is_code && !self.may_start_small(word) {
            return false;
        }
        let previous = self.previous_token();
        match self.marks {
            "." => match self.words.stop_after(word_of(previous)) {
                // The last dot of a spaced ellipsis.
                Stop::Ends if previous.is_empty() && self.before.ends_with(". ") => starter(),
                Stop::Ends => true,
                Stop::Continues => false,
                Stop::EndsBeforeCapital => first.is_uppercase() && word.len() > 1 || starter(),
                Stop::EndsOutsideCitation => {
                    let is_numeral = word.bytes().all(|byte| b"IVX".contains(&byte)) && word != "I";
                    starter()
                        || first.is_uppercase() && !is_abbreviated && !is_numeral && word != "Code"
                }
                Stop::EndsBeforeStarter => {
                    let closes_quote = self.closers.contains(['"', '”']) && first.is_uppercase();
                    starter() || closes_quote || first.is_uppercase() && self.is_after_year()
                }
            },
            "..." | "…" | ".." if self.closers.is_empty() => {
                starter() && !previous.is_empty() && word != "I"
            }
            "!" if matches!(previous, "Yahoo" | "Jeopardy" | "E" | "OK") => starter(),
            _ if self.closers.is_empty() => true,
            _ => first.is_alphabetic() && !next.split(is_blank).skip(1).take(2).any(attributes),
        }
    }

    /// `noon.Engineers`, but not `example.org`, `www.Example.com` or `path.Join(`.
    fn lacks_only_a_space(&self) -> bool {
        let after = near_start(self.after);
        let word = leading_word(after);
        let mut letters = word.chars();
        let capitalized = letters.next().is_some_and(char::is_uppercase)
            && (is_starter(word) || word.len() > 2 && letters.all(char::is_lowercase));
        if !capitalized || matches!(word, "Com" | "Net" | "Org") {
            return false;
        }
        let previous = word_of(self.previous_token());
        let is_word = previous.len() > 1 && previous.chars().all(char::is_alphanumeric);
        let stands_alone = after[word.len()..].starts_with(|c| is_blank(c) || ",'’".contains(c));
        let is_name = previous.starts_with(char::is_uppercase);
        is_word
            && stands_alone
            && stop_after(previous) == Stop::Ends
            && (!is_name || is_starter(word))
    }

    /// A small letter opens a sentence in `iPhone`, and for a writer who spares capitals.
    fn may_start_small(&self, word: &str) -> bool {
        let first = near_start(self.before).chars().find(|c| c.is_alphanumeric());
        let writes_small = word == "i" || first.is_some_and(char::is_lowercase);
        let is_careless = || {
            !self.marks.contains("..")
                && is_whole_word(self.previous_token())
                && (is_small_starter(word) && self.words.is_english() || (self.starts_small)())
        };
        word.contains(char::is_uppercase)
            || self.closers.is_empty() && (writes_small || is_careless())
    }

    /// Russian's `г.` is a year after a number, and a town before a name.
    fn is_after_year(&self) -> bool {
        let before = [" г", " гг"].iter().find_map(|year| self.before.strip_suffix(year));
        before.is_some_and(|before| before.ends_with(char::is_numeric))
    }

    /// Korean writes a date as `2024. 3. 15.`, and ends no sentence with a number.
    fn is_within_date(&self) -> bool {
        let token = self.previous_token();
        let is_number =
            !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        is_number && self.marks == "." && near_start(self.after).contains(is_hangul)
    }

    /// `z. B.` and `am 3. Oktober`.
    fn is_german_short_form(&self, next: &str) -> bool {
        let token = self.previous_token();
        let is_ordinal =
            (1..=2).contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_digit());
        let before = &self.before[..self.before.len() - token.len()];
        let follows = |word: &&str| {
            before
                .strip_suffix(' ')
                .and_then(|before| before.strip_suffix(word))
                .is_some_and(|rest| !rest.ends_with(char::is_alphabetic))
        };
        token == "z" && next.starts_with("B.")
            || is_ordinal
                && ["am", "Am", "im", "Im", "vom", "zum", "dem", "den", "der", "Der", "des"]
                    .iter()
                    .any(follows)
    }

    /// `1.` or `2.3.` with nothing before it.
    fn is_list_number(&self) -> bool {
        let is_number = self.before.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let is_letter = self.before.len() <= 9 && composed_len(self.before) == 1
            || ordinals(self.before).next().is_some();
        self.marks == "." && (is_letter || is_number && self.before.len() <= 5)
    }

    fn previous_token(&self) -> &str {
        let near = self.before.ceil_char_boundary(self.before.len().saturating_sub(REACH));
        self.before[near..].rsplit(is_blank).next().unwrap_or("")
    }
}

/// The word in a token such as `(e.g` or `ex-Gov`.
fn word_of(token: &str) -> &str {
    token
        .rsplit(|c| is_opener(c) && c != '\'' || matches!(c, ')' | '-' | '—' | '–'))
        .next()
        .unwrap_or("")
        .trim_start_matches('\'')
}

fn leading_word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric()).next().unwrap_or("")
}

fn attributes(token: &str) -> bool {
    token.ends_with(['.', ',']) && is_speech_verb(leading_word(token))
}
