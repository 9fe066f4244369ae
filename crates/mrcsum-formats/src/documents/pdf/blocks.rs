//! Lines to blocks, each told by its size, weight and place to be a heading, text or an aside.

use std::collections::BTreeMap;

use mrcsum_text::{is_contents_line, is_section_name};

use super::columns::{self, Line};
use super::segments::Page;

/// Sizes as shares of the body's. Below the first, text is part of a figure.
const TINY: f32 = 0.72;
const SMALL: f32 = 0.94;
pub(super) const LARGE: f32 = 1.07;
/// A size in points that is not tiny, however large the body's is.
const LEGIBLE: f32 = 7.9;
const HEADING_WORDS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Heading,
    Text,
    Small,
    Aside,
}

/// Lines of one kind that follow each other closely in one column.
pub(super) struct Block<'a> {
    pub(super) kind: Kind,
    pub(super) page: usize,
    pub(super) lines: &'a [Line],
}

/// The size of the running text, and each page's legible lines in reading order.
pub(super) fn lines(pages: Vec<Page>) -> (f32, Vec<Vec<Line>>) {
    let body = commonest(
        pages.iter().flat_map(|page| &page.segments).map(|one| (one.size, one.text.len())),
    );
    let order = |mut page: Page| {
        page.segments.retain(|segment| segment.size > (TINY * body).min(LEGIBLE));
        let mut lines = columns::lines(page.segments);
        lines.retain(|line| !is_contents_line(&line.segment.text));
        lines
    };
    (body, pages.into_iter().map(order).collect())
}

pub(super) fn of(pages: &[Vec<Line>], body: f32) -> Vec<Block<'_>> {
    let steps = pages
        .iter()
        .flat_map(|lines| lines.windows(2))
        .map(|pair| (pair[1].segment.y - pair[0].segment.y) / pair[1].segment.size);
    let leading =
        commonest(steps.filter(|step| (0.9..3.0).contains(step)).map(|step| (step, 1))).max(1.1);
    let measures = Measures { body, leading };
    let mut blocks = Vec::new();
    for (index, lines) in pages.iter().enumerate() {
        let runs = lines.chunk_by(|a, b| measures.is_one_block(a, b));
        blocks.extend(runs.map(|lines| Block {
            kind: measures.kind(lines),
            page: index + 1,
            lines,
        }));
    }
    blocks
}

/// The value, to a tenth, with the most weight.
fn commonest(values: impl Iterator<Item = (f32, usize)>) -> f32 {
    let mut weights = BTreeMap::<i64, usize>::new();
    values.for_each(|(value, weight)| {
        *weights.entry((value * 10.0).round() as i64).or_default() += weight
    });
    weights
        .into_iter()
        .max_by_key(|&(_, weight)| weight)
        .map_or(1.0, |(value, _)| value as f32 / 10.0)
}

pub(super) fn is_finished(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')']).ends_with(['.', '!', '?', '。', '！', '？'])
}

fn is_bold(line: &Line) -> bool {
    line.segment.bold == line.segment.text.len()
}

/// Whether a line is a table's. The space after a bold lead-in can be as wide as between cells.
fn is_row(line: &Line) -> bool {
    let ends_in_number = line.segment.text.ends_with(char::is_numeric);
    line.gap > 1.1 && ends_in_number || line.gap > 2.5 && (line.segment.bold == 0 || is_bold(line))
}

fn is_caption(text: &str) -> bool {
    let rest = ["Figure", "Fig.", "Table", "FIGURE", "TABLE", "Algorithm", "그림", "표"]
        .iter()
        .find_map(|name| text.strip_prefix(name));
    let number = rest.and_then(|rest| rest.split_whitespace().next());
    number.is_some_and(|number| number.contains(char::is_numeric) && number.ends_with([':', '.']))
}

struct Measures {
    /// The size of the running text.
    body: f32,
    /// The usual distance between its lines, in ems.
    leading: f32,
}

impl Measures {
    fn is_one_block(&self, a: &Line, b: &Line) -> bool {
        let step = (b.segment.y - a.segment.y) / b.segment.size;
        let is_named = |line: &Line| {
            is_section_name(&line.segment.text)
                && line.segment.text.starts_with(|c: char| !c.is_lowercase())
        };
        (0.0..1.25 * self.leading).contains(&step)
            && (a.segment.size / b.segment.size - 1.0).abs() < 0.05
            && is_row(a) == is_row(b)
            // A bold lead-in may run over into a second line.
            && (is_bold(a) == is_bold(b) || is_bold(a) && b.segment.bold > 0 || !is_bold(a) && !is_finished(&a.segment.text))
            && !(is_named(a) || is_named(b) && is_finished(&a.segment.text))
    }

    fn kind(&self, lines: &[Line]) -> Kind {
        let (first, last) = (&lines[0], &lines[lines.len() - 1].segment.text);
        let (text, size) = (&first.segment.text, first.segment.size / self.body);
        let words: usize = lines.iter().map(|line| line.segment.text.split(' ').count()).sum();
        let is_number = |c: &char| c.is_ascii_digit() || *c == '.';
        let visible = || {
            lines
                .iter()
                .flat_map(|line| line.segment.text.chars())
                .skip_while(is_number)
                .filter(|&c| c != ' ')
        };
        let is_wordy = 3 * visible().filter(|c| c.is_alphabetic()).count() > 2 * visible().count();
        let is_inset = |line: &Line| line.segment.left - line.margins.0 > 3.0 * line.segment.size;
        let stands_out = size > LARGE || size > SMALL && lines.iter().all(is_bold);
        match () {
            () if is_caption(text) || is_row(first) && !is_finished(last) => Kind::Aside,
            () if lines.len() == 1
                && is_section_name(text)
                && !text.starts_with(char::is_lowercase) =>
            {
                Kind::Heading
            }
            () if stands_out
                && is_wordy
                && words <= 2 * HEADING_WORDS
                && !last.ends_with(['.', ',']) =>
            {
                Kind::Heading
            }
            () if lines.iter().all(is_inset)
                && (!is_wordy || words < 8 * lines.len() && !is_finished(last)) =>
            {
                Kind::Aside
            }
            () if size < SMALL => Kind::Small,
            () => Kind::Text,
        }
    }
}

impl Block<'_> {
    pub(super) fn size(&self) -> f32 {
        self.lines[0].segment.size
    }

    pub(super) fn text(&self) -> String {
        let joined =
            self.lines.iter().map(|line| line.segment.text.as_str()).collect::<Vec<_>>().join("\n");
        joined.replace("-\n", "-")
    }

    pub(super) fn is_prose(&self) -> bool {
        self.lines.iter().any(|line| {
            is_finished(&line.segment.text) && line.segment.text.len() > 20
                || line.segment.text.contains(". ")
        }) && self
            .lines
            .iter()
            .any(|line| line.segment.right > 0.9 * line.margins.1 || line.margins.1 == f32::MAX)
    }
}
