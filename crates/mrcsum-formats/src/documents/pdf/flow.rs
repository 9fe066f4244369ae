//! Lines to the title, headings and paragraphs. Captions, tables, formulas and footnotes are left
//! out, so that a sentence runs on past them.

use std::collections::{BTreeMap, BTreeSet};

use mrcsum_text::{Prose, is_section_name};

use super::columns::{self, Line};
use super::hyphens::{Spellings, before_hyphen};
use super::segments::Page;

/// Sizes as shares of the body's. Below the first, text is part of a figure.
const TINY: f32 = 0.72;
const SMALL: f32 = 0.94;
const LARGE: f32 = 1.07;
/// A size in points that is not tiny, however large the body's is.
const LEGIBLE: f32 = 7.9;
const HEADING_WORDS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Heading,
    Text,
    Small,
    Aside,
}

/// Lines of one kind that follow each other closely in one column.
struct Block<'a> {
    kind: Kind,
    page: usize,
    lines: &'a [Line],
}

pub(super) fn prose(pages: Vec<Page>) -> Prose {
    let body = commonest(
        pages.iter().flat_map(|page| &page.segments).map(|one| (one.size, one.text.len())),
    );
    let order = |mut page: Page| {
        page.segments.retain(|segment| segment.size > (TINY * body).min(LEGIBLE));
        columns::lines(page.segments)
    };
    let pages: Vec<Vec<Line>> = pages.into_iter().map(order).collect();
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
    let spellings = Spellings::new(pages.iter().flatten().map(|line| line.segment.text.as_str()));
    let mut flow = Flow { prose: Prose::new(), spellings, last: None };
    let rest = flow.front_matter(&blocks, body);
    flow.body(rest);
    flow.prose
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

fn is_finished(text: &str) -> bool {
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

fn without_bullet(text: &str) -> Option<&str> {
    let is_bullet = |c| matches!(c, '•' | '◦' | '▪' | '●' | '■' | '\u{e000}'..='\u{f8ff}');
    text.strip_prefix(is_bullet)
        .or(text.strip_prefix("- "))
        .or(text.strip_prefix("– ").filter(|rest| rest.starts_with(char::is_uppercase)))
        .map(str::trim_start)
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
        let visible =
            || lines.iter().flat_map(|line| line.segment.text.chars()).filter(|&c| c != ' ');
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

struct Flow<'a> {
    prose: Prose,
    spellings: Spellings,
    /// The last line of the open paragraph. Its hyphen, if it has one, is not yet written.
    last: Option<&'a Line>,
}

impl Block<'_> {
    fn size(&self) -> f32 {
        self.lines[0].segment.size
    }

    fn text(&self) -> String {
        let joined =
            self.lines.iter().map(|line| line.segment.text.as_str()).collect::<Vec<_>>().join("\n");
        joined.replace("-\n", "-")
    }

    fn is_prose(&self) -> bool {
        self.lines.iter().any(|line| {
            is_finished(&line.segment.text) && line.segment.text.len() > 20
                || line.segment.text.contains(". ")
        }) && self
            .lines
            .iter()
            .any(|line| line.segment.right > 0.9 * line.margins.1 || line.margins.1 == f32::MAX)
    }
}

impl<'a> Flow<'a> {
    /// Takes the title, which is the first page's largest heading before any running text. Returns
    /// what follows it and the authors.
    fn front_matter<'b>(&mut self, blocks: &'b [Block<'a>], body: f32) -> &'b [Block<'a>] {
        let first_page = blocks.first().map_or(1, |block| block.page);
        let opens_body = |block: &Block<'_>| match block.kind {
            Kind::Heading => is_section_name(&block.text()),
            Kind::Text => {
                block.lines.iter().any(|line| is_finished(&line.segment.text))
                    || block.lines.len() > 2 && block.is_prose()
            }
            _ => false,
        };
        let end = blocks
            .iter()
            .position(|block| block.page > first_page || opens_body(block))
            .unwrap_or(0);
        let headings = (0..end).rev().filter(|&index| blocks[index].kind == Kind::Heading);
        let Some(title) = headings.max_by(|&a, &b| blocks[a].size().total_cmp(&blocks[b].size()))
        else {
            return blocks;
        };
        self.prose.page(first_page);
        self.prose.title(&blocks[title].text());
        let is_headed = blocks[end].kind == Kind::Text
            && end - 1 > title
            && blocks[end - 1].kind == Kind::Heading;
        let is_paper =
            blocks[title].size() > LARGE * body && (is_headed || blocks[end].kind == Kind::Heading);
        &blocks[if is_paper { end - usize::from(is_headed) } else { title + 1 }..]
    }

    fn body(&mut self, blocks: &[Block<'a>]) {
        let headings = || blocks.iter().filter(|block| block.kind == Kind::Heading);
        let named = headings()
            .filter(|block| is_section_name(&block.text()))
            .map(Block::size)
            .reduce(f32::min);
        let mut is_small_section = false;
        let with_body: BTreeSet<usize> = blocks
            .iter()
            .filter(|block| block.kind == Kind::Text)
            .map(|block| block.page)
            .collect();
        for (index, block) in blocks.iter().enumerate() {
            let next = blocks.get(index + 1);
            let follows_heading = index > 0 && blocks[index - 1].kind == Kind::Heading;
            // A quotation has running text below it, where a footnote has none.
            let is_quotation = || {
                let is_below = |next: &Block<'_>| {
                    next.page == block.page
                        && next.lines[0].margins == block.lines[0].margins
                        && next.lines[0].segment.y > block.lines[0].segment.y
                };
                block.lines.len() > 1
                    && block.is_prose()
                    && self.last.is_none_or(|last| {
                        is_finished(&last.segment.text) || last.segment.text.ends_with(':')
                    })
                    && next.is_some_and(|next| {
                        matches!(next.kind, Kind::Text | Kind::Heading) && is_below(next)
                    })
            };
            match block.kind {
                // Bold words in a figure or a table head no text.
                Kind::Heading
                    if next.is_none_or(|next| next.kind == Kind::Aside)
                        && !block.text().starts_with(char::is_numeric)
                        && !is_section_name(&block.text()) => {}
                Kind::Heading => {
                    self.end_paragraph();
                    self.prose.page(block.page);
                    let text = block.text();
                    let level = named.map(|size| if block.size() > 0.97 * size { 1 } else { 4 });
                    self.prose
                        .heading(&text, level.filter(|_| !text.starts_with(char::is_numeric)));
                    is_small_section = false;
                }
                Kind::Small if follows_heading && block.is_prose() || is_small_section => {
                    is_small_section = true;
                    self.paragraphs(block);
                }
                // No footnote has a bullet, or a page to itself.
                Kind::Small
                    if is_quotation()
                        || without_bullet(&block.lines[0].segment.text).is_some()
                        || !with_body.contains(&block.page) && block.is_prose() =>
                {
                    self.paragraphs(block)
                }
                Kind::Text => {
                    is_small_section = false;
                    self.paragraphs(block);
                }
                _ => {}
            }
        }
        self.end_paragraph();
    }

    fn paragraphs(&mut self, block: &Block<'a>) {
        for (index, line) in block.lines.iter().enumerate() {
            let mut text = without_bullet(&line.segment.text).unwrap_or(&line.segment.text);
            if text.len() < line.segment.text.len()
                || self.last.is_some_and(|last| ends_paragraph(last, line, index == 0))
            {
                self.end_paragraph();
            }
            let broken = self.last.and_then(|last| before_hyphen(&last.segment.text));
            if broken.is_some_and(|before| self.spellings.keeps_hyphen(before, text)) {
                self.prose.extend("-", false);
            }
            self.prose.page(block.page);
            let (lead_in, rest) = line.segment.text.split_at(line.segment.bold);
            if self.last.is_none()
                && text.len() == line.segment.text.len()
                && !lead_in.is_empty()
                && rest.starts_with(char::is_uppercase)
            {
                self.prose.heading(lead_in.trim_end_matches([' ', '.', ':']), Some(5));
                text = rest;
            }
            let is_unspaced = self.last.is_some_and(|last| {
                last.segment.text.ends_with(['—', '。', '、', '，'])
                    || last.segment.text.ends_with(mrcsum_core::is_unspaced)
            });
            self.prose
                .extend(before_hyphen(text).unwrap_or(text), broken.is_none() && !is_unspaced);
            self.last = Some(line);
        }
    }

    fn end_paragraph(&mut self) {
        if self.last.take().is_some_and(|last| before_hyphen(&last.segment.text).is_some()) {
            self.prose.extend("-", false);
        }
        self.prose.end_paragraph();
    }
}

/// A break after a full stop changes no sentence, so only those after other lines need care.
fn ends_paragraph(last: &Line, next: &Line, opens_block: bool) -> bool {
    let (before, after) = (&last.segment, &next.segment);
    let first_word = after.text.split(' ').next().map_or(0, |word| word.chars().count()) as f32;
    let had_room = last.margins.1 != f32::MAX
        && last.margins.1 - before.right > (first_word * 0.6 + 2.0) * before.size;
    let is_indented = (0.6..4.0).contains(&((after.left - next.margins.0) / after.size));
    if is_finished(&before.text) || before.text.ends_with(':') && opens_block {
        return !after.text.starts_with(char::is_lowercase)
            && (opens_block || had_room || is_indented && after.left > before.left + 2.0);
    }
    let is_apart = opens_block && (0.0..3.0 * after.size).contains(&(after.y - before.y));
    !after.text.starts_with(char::is_lowercase)
        && before_hyphen(&before.text).is_none()
        && (had_room || is_apart)
}
