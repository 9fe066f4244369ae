//! Telling a heading from a sentence that lacks its full stop.
//!
//! A heading can never be in a summary, so a doubtful line stays a sentence.

use mrcsum_core::{TextRange, is_unspaced};

use crate::abbreviations::Abbreviations;
use crate::korean::{composed_len, may_close_sentence};
use crate::layout::{Block, is_turn};
use crate::lists::is_bullet;
use crate::punctuation::{is_terminated, trim};
use crate::section_names::{exact_kind, split_number};

const HEADING_WORDS: usize = 10;
const TITLE_WORDS: usize = 24;
/// The longest title in a script without capitals, in characters.
const CASELESS_TITLE: usize = 80;

/// A Markdown heading such as `## Results`.
pub(crate) fn marked(text: &str, line: TextRange) -> Option<Block> {
    let words = text[line].trim_start_matches('#');
    let hashes = text[line].len() - words.len();
    if hashes == 0 || hashes == 1 && !words.starts_with(char::is_whitespace) {
        return None;
    }
    trim(text, line.start() + hashes, line.end()).map(|range| Block::Heading(range, Some(hashes)))
}

/// Turns short unpunctuated lines into headings where prose follows them.
pub(crate) fn mark_unpunctuated(text: &str, blocks: &mut [Block]) {
    let is_named = |block: &Block| matches!(*block, Block::Heading(range, _) if exact_kind(&text[range]).is_some());
    let is_paper = blocks.iter().any(is_named);
    let mut pending: Vec<usize> = Vec::new();
    for index in 0..blocks.len() {
        let line = &text[blocks[index].range()];
        let is_heading = matches!(blocks[index], Block::Heading(..));
        let is_chat =
            is_turn(line) && blocks.get(index + 1).is_some_and(|next| is_turn(&text[next.range()]));
        let is_title = index == 0 && is_caseless_title(text, blocks);
        if !is_heading && !is_chat && (is_title || looks_like_heading(line, index == 0, is_paper)) {
            pending.push(index);
            continue;
        }
        if is_heading || is_terminated(line) || line.contains(". ") || line.ends_with(':') {
            // Lines in a row are a list, but for any at the end that are numbered ever deeper.
            let depth = |index: usize| split_number(&text[blocks[index].range()]).0;
            let leads = |own: usize| depth(own).is_some() && depth(own) < depth(own + 1);
            let above = pending.iter().rev().skip(1).take_while(|&&own| leads(own)).count();
            let is_apart =
                pending.len() == 1 || is_heading && pending.last().is_some_and(|&own| leads(own));
            let headings = if is_apart || above > 0 { above + 1 } else { 0 };
            pending.retain(|&own| own + headings >= index || own == 0 && depth(0).is_none());
            pending
                .iter()
                .for_each(|&index| blocks[index] = Block::Heading(blocks[index].range(), None));
        }
        pending.clear();
    }
}

/// Without capitals to go by, only a first line is set apart: by having no full stop and not ending
/// as a sentence does, or by a blank line after it.
fn is_caseless_title(text: &str, blocks: &[Block]) -> bool {
    let [first, second, ..] = blocks else { return false };
    let (line, gap) = (&text[first.range()], &text[first.range().end()..second.range().start()]);
    let is_apart = gap.matches('\n').count().max(gap.matches('\r').count()) > 1;
    line.contains(|c: char| c.is_alphabetic() && !c.is_lowercase() && !c.is_uppercase())
        && composed_len(line) <= CASELESS_TITLE
        && !(is_terminated(line) || is_bullet(line) || line.ends_with([',', ';', ':', '，', '、']))
        && !line.contains(['\n', '\r', '。'])
        && !line.contains(". ")
        && (is_apart || !may_close_sentence(line))
}

fn looks_like_heading(line: &str, is_first: bool, is_paper: bool) -> bool {
    let max_words = if is_first { TITLE_WORDS } else { HEADING_WORDS };
    if is_terminated(line)
        || line.ends_with([',', ';', ':'])
        || line.starts_with('>')
        || is_bullet(line)
        || line.split_whitespace().nth(max_words).is_some()
    {
        return false;
    }
    let (number, words) = split_number(line);
    let letters = || words.chars().filter(|c| c.is_alphabetic());
    // A script without capitals gives no sign, and a Latin acronym within it is none either.
    let cased = letters().filter(|c| c.is_uppercase() || c.is_lowercase()).count();
    let is_capitalized =
        letters().next().is_some_and(char::is_uppercase) && 4 * cased > 3 * letters().count();
    (is_capitalized || is_paper && number.is_some() && words.starts_with(char::is_alphabetic))
        && !is_statement(words, is_first)
        && crate::sentences::split(words, TextRange::new(0, words.len()), &Abbreviations::of(""))
            .len()
            == 1
}

/// Whether the line reads as something said to the reader. A title may have any verb.
#[rustfmt::skip]
fn is_statement(line: &str, is_title: bool) -> bool {
    let mut words = line.split(|c: char| c.is_whitespace() || matches!(c, '\'' | '’'));
    let first = words.next().unwrap_or("");
    matches!(first, "Hi" | "Hello" | "Dear" | "Please" | "Thanks")
        || !is_title && (matches!(first, "I" | "We" | "You" | "He" | "She" | "It" | "They" | "Do" | "Don")
            || words.any(|word| matches!(word, "will" | "was" | "were" | "has" | "had" | "must")))
}

/// One word, such as `Introduction`, or a numbered heading, names a part and not the whole.
pub(crate) fn is_title(heading: &str) -> bool {
    let is_first_section =
        heading.split_whitespace().next() == Some("1") || heading.starts_with("1.");
    !is_first_section
        && exact_kind(heading).is_none()
        && (heading.split_whitespace().nth(1).is_some() || heading.matches(is_unspaced).count() > 4)
}
