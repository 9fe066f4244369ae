//! Lines to paragraphs and headings.
//!
//! A line break may be wrapping, the end of a paragraph or the end of a heading. The width of the
//! lines around it tells which.

use mrcsum_core::{TextRange, is_unspaced};

use crate::abbreviations::{Stop, is_dangling, stop_after};
use crate::korean::{composed_len, may_close_sentence};
use crate::punctuation::{is_blank, is_opener, is_terminated, trim};
use crate::section_names::exact_kind;
use crate::{headings, lists};

/// Editors wrap text to widths in this range, in characters.
const WRAP_WIDTHS: std::ops::RangeInclusive<usize> = 20..=135;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Block {
    /// With its level from 1, where markup gives one.
    Heading(TextRange, Option<usize>),
    Paragraph(TextRange),
}

impl Block {
    pub(crate) fn range(self) -> TextRange {
        let (Self::Heading(range, _) | Self::Paragraph(range)) = self;
        range
    }
}

/// The non-blank lines of `text`, in runs that no blank line interrupts.
pub(crate) fn line_runs(text: &str) -> Vec<Vec<TextRange>> {
    let mut runs = vec![Vec::new()];
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r', '\u{b}', '\u{85}', '\u{2028}', '\u{2029}']) {
        let completes_crlf = line == "\n" && text[..start].ends_with('\r');
        let end = start + line.len();
        match (trim(text, start, end), runs.last_mut()) {
            (Some(range), Some(run)) => run.push(range),
            (None, Some(run)) if !run.is_empty() && !completes_crlf => runs.push(Vec::new()),
            _ => {}
        }
        start = end;
    }
    runs
}

/// The headings and paragraphs in `runs` of lines.
pub(crate) fn blocks(text: &str, runs: &[Vec<TextRange>]) -> Vec<Block> {
    let mut blocks = Vec::new();
    runs.iter().for_each(|run| unwrap_lines(text, run, &mut blocks));
    headings::mark_unpunctuated(text, &mut blocks);
    blocks
}

fn unwrap_lines(text: &str, lines: &[TextRange], blocks: &mut Vec<Block>) {
    let width = wrap_width(text, lines);
    let (mut open, items) = (None::<TextRange>, lists::items(text, lines));
    for (index, &range) in lines.iter().enumerate() {
        let line = &text[range];
        let next = lines.get(index + 1).map(|&next| &text[next]);
        let whole = TextRange::new(open.take().unwrap_or(range).start(), range.end());
        let is_alone = whole == range;
        if let Some(heading) = headings::marked(text, range).filter(|_| is_alone) {
            blocks.push(heading);
        } else if is_rule(line) {
            // It underlines a heading or divides the page, and says nothing.
        } else if let Some(rule) =
            next.filter(|next| is_alone && is_rule(next) && !is_terminated(line))
        {
            blocks.push(Block::Heading(range, Some(if rule.starts_with('=') { 1 } else { 2 })));
        } else if is_alone && exact_kind(line).is_some() {
            blocks.push(Block::Heading(range, None));
        } else if next.is_some_and(|next| !items[index + 1] && continues(line, next, width)) {
            open = Some(whole);
        } else {
            blocks.push(Block::Paragraph(whole));
        }
    }
}

/// The width that `lines` were wrapped to, if they look wrapped.
fn wrap_width(text: &str, lines: &[TextRange]) -> Option<usize> {
    let (_, inner) = lines.split_last()?;
    let is_open = |line: &str| {
        let last = line.rsplit(is_blank).next().and_then(|word| word.strip_suffix('.'));
        !(is_terminated(line) || may_close_sentence(line))
            || last.is_some_and(|word| stop_after(word) != Stop::Ends)
    };
    let open = inner.iter().filter(|&&line| is_open(&text[line])).count();
    let is_prose = lines.iter().any(|&line| is_terminated(&text[line]));
    let broken_mid_sentence = lines.windows(2).any(|pair| {
        !is_terminated(&text[pair[0]]) && text[pair[1]].starts_with(char::is_lowercase)
    });
    if !(broken_mid_sentence || is_prose && 2 * open > inner.len()) {
        return None;
    }
    let mut widths: Vec<usize> = lines.iter().map(|&line| composed_len(&text[line])).collect();
    widths.sort_unstable();
    // Not the widest: a long address may overshoot.
    let width = widths[widths.len() * 9 / 10];
    let columns = if text[lines[0]].starts_with(is_unspaced) { 2 * width } else { width };
    (WRAP_WIDTHS.contains(&width) || WRAP_WIDTHS.contains(&columns)).then_some(width)
}

/// Whether `next` goes on with the paragraph of `line`.
fn continues(line: &str, next: &str, width: Option<usize>) -> bool {
    if is_rule(next) || opens_with(next, &['#']) || next.starts_with("##") {
        return false;
    }
    let opens_section = exact_kind(next).is_some()
        && (is_terminated(line) || !next.starts_with(char::is_lowercase));
    if opens_section || is_turn(line) && is_turn(next) {
        return false;
    }
    let last_word = line.rsplit(is_blank).next().unwrap_or("");
    let unfinished = next.trim_start_matches(is_opener).starts_with(char::is_lowercase)
        || line.ends_with(',')
        || is_dangling(last_word);
    if unfinished && !is_terminated(line) {
        return true;
    }
    width.is_some_and(|width| {
        let next_word = next.split(is_blank).next().unwrap_or("");
        // Text without spaces is wrapped at any character.
        let longest_word = if next.starts_with(is_unspaced) { 1 } else { usize::MAX };
        let is_full =
            10 * (composed_len(line) + 1 + composed_len(next_word).min(longest_word)) > 9 * width;
        is_full && (is_terminated(line) || !is_title_case(line))
    })
}

/// `Alice: ...`, in a chat or among a mail's headers.
pub(crate) fn is_turn(line: &str) -> bool {
    line.starts_with(char::is_uppercase)
        && line.split(is_blank).next().is_some_and(|word| word.ends_with(':'))
}

fn is_title_case(line: &str) -> bool {
    line.contains(char::is_uppercase)
        && !line.contains([',', '.'])
        && !line.split(is_blank).any(|word| word.len() > 4 && word.starts_with(char::is_lowercase))
        && line.rsplit(is_blank).next().is_some_and(|word| word.starts_with(char::is_uppercase))
        && 3 * line.split(is_blank).filter(|word| word.starts_with(char::is_lowercase)).count()
            <= line.split(is_blank).count()
}

/// Whether `line` starts with one of `marks` and a space of any kind.
pub(crate) fn opens_with(line: &str, marks: &[char]) -> bool {
    line.strip_prefix(marks).is_some_and(|rest| rest.starts_with(is_blank))
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && line.chars().all(|c| matches!(c, '-' | '=' | '*' | '_' | '~' | ' '))
}
