//! The kind and the depth of each section, and which blocks are outside a document's body.

use mrcsum_core::SectionKind;

use crate::citations;
use crate::headings::is_title;
use crate::layout::Block;
use crate::punctuation::is_terminated;
use crate::section_names::{exact_kind, is_further_reading, is_outside_body, kind, split_number};

/// More words than this under `Abstract` mean that the next heading was missed.
const LONGEST_ABSTRACT: usize = 700;
/// The most words of authors and addresses that may stand before an abstract.
const LONGEST_FRONT_MATTER: usize = 250;

/// The kind and the [level](mrcsum_core::Section::level) of the section that each block is in.
pub(crate) fn of(
    text: &str,
    blocks: &[Block],
) -> impl Iterator<Item = (SectionKind, usize)> + use<> {
    let mut outline = Outline::default();
    let structured = structured_abstract(text, blocks).unwrap_or_default();
    let (mut kinds, mut levels) = (Vec::with_capacity(blocks.len()), Vec::new());
    let last_levelled = blocks.iter().rposition(|block| {
        matches!(*block, Block::Heading(range, level) if level.or(split_number(&text[range]).0).is_some())
    });
    for (index, block) in blocks.iter().enumerate() {
        outline.has_more_levels = Some(index) < last_levelled;
        match *block {
            _ if structured.contains(&index) => outline.current = SectionKind::Abstract,
            Block::Heading(range, level) => outline.enter(
                &text[range],
                level,
                index == 0 && is_title(&text[range]) && text[range].split_whitespace().count() > 3,
            ),
            Block::Paragraph(_) => {}
        }
        kinds.push(outline.current);
        levels.push(outline.depth);
    }
    bound_abstract(text, blocks, &mut kinds);
    keep_prose_references(text, blocks, &mut kinds);
    find_lists_of_sources(text, blocks, &mut kinds);
    lift_title(text, blocks, &mut levels);
    kinds.into_iter().zip(levels)
}

#[derive(Default)]
struct Outline {
    /// The level and the kind of each heading that the next one may be under.
    open: Vec<(usize, SectionKind)>,
    current: SectionKind,
    /// That of the latest heading, from 1.
    depth: usize,
    /// Whether a heading with a level is still to come.
    has_more_levels: bool,
    /// Whether the paper is past its introduction.
    is_under_way: bool,
}

impl Outline {
    fn enter(&mut self, heading: &str, level: Option<usize>, is_title: bool) {
        let own = match if is_title { SectionKind::Other } else { kind(heading) } {
            // A later `Background` or `Overview`.
            SectionKind::Introduction
                if self.is_under_way && heading.to_lowercase().contains("background") =>
            {
                SectionKind::RelatedWork
            }
            SectionKind::Introduction if self.is_under_way => SectionKind::Other,
            // Korean's word for an abstract is also that for a closing summary.
            SectionKind::Abstract if self.is_under_way => SectionKind::Conclusion,
            own => own,
        };
        let level = level.or(split_number(heading).0);
        self.open.retain(|&(open, _)| level.is_none_or(|level| open < level));
        let parent = self.open.last().map_or(SectionKind::Other, |&(_, kind)| kind);
        let runs_on = !matches!(
            self.current,
            SectionKind::Abstract | SectionKind::Introduction | SectionKind::Acknowledgements
        );
        let is_within = own == SectionKind::Other && (!self.open.is_empty() || self.current != own);
        self.depth = match level {
            Some(_) => self.open.len() + 1,
            // Between numbered headings, one without a number starts no chapter.
            None if self.has_more_levels && !self.open.is_empty() => self.open.len() + 1,
            None if is_within && runs_on => self.open.len().max(1) + 1,
            None => 1,
        };
        self.current = match level {
            _ if is_outside_body(own) => own,
            Some(_) if parent != SectionKind::Other => parent,
            // With nothing to show its depth, an unknown heading is taken for a subsection's.
            None if own == SectionKind::Other && runs_on => self.current,
            _ => own,
        };
        self.open.extend(level.map(|level| (level, self.current)));
        self.is_under_way |= !matches!(self.current, SectionKind::Other | SectionKind::Abstract);
    }
}

fn words(text: &str, blocks: &[Block]) -> usize {
    blocks.iter().map(|block| text[block.range()].split_whitespace().count()).sum()
}

/// Gives the abstract the front matter before it, and no more text than an abstract has.
fn bound_abstract(text: &str, blocks: &[Block], kinds: &mut [SectionKind]) {
    let Some(start) = kinds.iter().position(|&kind| kind == SectionKind::Abstract) else { return };
    let end =
        start + kinds[start..].iter().take_while(|&&kind| kind == SectionKind::Abstract).count();
    if end == blocks.len() || words(text, &blocks[start..end]) > LONGEST_ABSTRACT {
        kinds[end.min(start + 2)..end].fill(SectionKind::Other);
    }
    if words(text, &blocks[..start]) <= LONGEST_FRONT_MATTER {
        kinds[..start].fill(SectionKind::Abstract);
    }
}

/// Outside a paper, `References` may head advice on hiring. A list of sources has years or links.
fn keep_prose_references(text: &str, blocks: &[Block], kinds: &mut [SectionKind]) {
    if kinds.iter().any(|kind| {
        !matches!(kind, SectionKind::Other | SectionKind::References | SectionKind::Introduction)
    }) {
        return;
    }
    let listed = || {
        let within =
            blocks.iter().zip(&*kinds).filter(|&(_, &kind)| kind == SectionKind::References);
        within
            .filter(|(block, _)| matches!(block, Block::Paragraph(_)))
            .map(|(block, _)| &text[block.range()])
    };
    let cites = |entry: &&str| entry.contains("://") || citations::has_year(entry);
    if 2 * listed().filter(cites).count() < listed().count() {
        kinds
            .iter_mut()
            .filter(|kind| **kind == SectionKind::References)
            .for_each(|kind| *kind = SectionKind::Other);
    }
}

/// Under any heading, a section that is nearly all citations or links is one of references. Under
/// one such as `See also`, bare titles count too.
fn find_lists_of_sources(text: &str, blocks: &[Block], kinds: &mut [SectionKind]) {
    let mut start = 0;
    for run in blocks.chunk_by(|_, next| matches!(next, Block::Paragraph(_))) {
        if let (1.., [Block::Heading(heading, _), entries @ ..]) = (start, run) {
            let is_named = is_further_reading(&text[*heading]);
            let is_source = |entry: &&Block| {
                let entry = &text[entry.range()];
                citations::is_entry(entry) || is_named && !is_terminated(entry)
            };
            let sources = entries.iter().filter(is_source).count();
            if sources >= if is_named { 1 } else { 3 } && 4 * sources >= 3 * entries.len() {
                kinds[start..start + run.len()].fill(SectionKind::References);
            }
        }
        start += run.len();
    }
}

/// Gives the title level 0. Where all other headings are under it, they move up with it.
fn lift_title(text: &str, blocks: &[Block], levels: &mut [usize]) {
    let Some(&Block::Heading(top, _)) = blocks.first() else { return };
    let is_heading = |(block, _): &(&Block, &usize)| matches!(block, Block::Heading(..));
    let others = blocks.iter().zip(&*levels).skip(1).filter(is_heading).map(|(_, &level)| level);
    if others.min().is_some_and(|least| least > 1) {
        levels.iter_mut().for_each(|level| *level = level.saturating_sub(1));
    } else if is_title(&text[top]) {
        levels[0] = 0;
    }
}

/// The blocks of an abstract that has its own `Background`, `Methods` and `Results`. In plain text
/// only the second introduction after them shows that they were subsections.
fn structured_abstract(text: &str, blocks: &[Block]) -> Option<std::ops::Range<usize>> {
    let named = |block: &Block| {
        if let Block::Heading(range, _) = *block { exact_kind(&text[range]) } else { None }
    };
    let start = blocks.iter().position(|block| named(block) == Some(SectionKind::Abstract))?;
    let summed_up = |block: &Block| {
        matches!(named(block), Some(SectionKind::Results | SectionKind::Conclusion))
    };
    let last_part = start + blocks[start..].iter().position(summed_up)?;
    let body = last_part
        + blocks[last_part..]
            .iter()
            .position(|block| named(block) == Some(SectionKind::Introduction))?;
    (words(text, &blocks[start..body]) <= LONGEST_ABSTRACT).then_some(start..body)
}
