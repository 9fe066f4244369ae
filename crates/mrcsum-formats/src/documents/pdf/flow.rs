//! Blocks to the title, headings and paragraphs. Captions, tables, formulas and footnotes are left
//! out, so that a sentence runs on past them.

use std::collections::BTreeSet;

use mrcsum_text::{Prose, is_section_name};

use super::blocks::{self, Block, Kind, LARGE, is_finished};
use super::columns::Line;
use super::hyphens::{Spellings, before_hyphen, is_hangul, is_suspended};
use super::segments::Page;

pub(super) fn prose(pages: Vec<Page>) -> Prose {
    let (body, pages) = blocks::lines(pages);
    let blocks = blocks::of(&pages, body);
    let spellings = Spellings::new(pages.iter().flatten().map(|line| line.segment.text.as_str()));
    let korean = || pages.iter().flatten().filter(|line| line.segment.text.ends_with(is_hangul));
    let draws_spaces =
        10 * korean().filter(|line| line.segment.is_spaced).count() > korean().count();
    let mut flow = Flow { prose: Prose::new(), spellings, draws_spaces, last: None };
    let rest = flow.front_matter(&blocks, body);
    flow.body(rest);
    flow.prose
}

fn without_bullet(text: &str) -> Option<&str> {
    let is_bullet = |c| matches!(c, '•' | '◦' | '▪' | '●' | '■' | '\u{e000}'..='\u{f8ff}');
    text.strip_prefix(is_bullet)
        .or(text.strip_prefix("- "))
        .or(text.strip_prefix("– ").filter(|rest| rest.starts_with(char::is_uppercase)))
        .map(str::trim_start)
}

struct Flow<'a> {
    prose: Prose,
    spellings: Spellings,
    /// Korean is wrapped within words too. Some writers draw the space where a line ends between two.
    draws_spaces: bool,
    /// The last line of the open paragraph. Its hyphen, if it has one, is not yet written.
    last: Option<&'a Line>,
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
                    || self.parts_korean_word(last, text)
            });
            let is_spaced = broken.map_or(!is_unspaced, |before| {
                is_suspended(text) && self.spellings.keeps_hyphen(before, text)
            });
            self.prose.extend(before_hyphen(text).unwrap_or(text), is_spaced);
            self.last = Some(line);
        }
    }

    fn parts_korean_word(&self, Line { segment, .. }: &Line, next: &str) -> bool {
        segment.text.ends_with(is_hangul)
            && next.starts_with(is_hangul)
            && !segment.is_spaced
            && (self.draws_spaces || self.spellings.knows_joined(&segment.text, next))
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
