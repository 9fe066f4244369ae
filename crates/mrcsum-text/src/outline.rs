//! The kind of each section of a paper, and which blocks are outside its body.

use mrcsum_core::SectionKind;

use crate::headings::is_title;
use crate::layout::Block;
use crate::section_names::{exact_kind, is_outside_body, kind, split_number};

/// More words than this under `Abstract` mean that the next heading was missed.
const LONGEST_ABSTRACT: usize = 700;
/// The most words of authors and addresses that may stand before an abstract.
const LONGEST_FRONT_MATTER: usize = 250;

/// The kind of the section that each block is in.
pub(crate) fn kinds(text: &str, blocks: &[Block]) -> Vec<SectionKind> {
    let mut outline = Outline::default();
    let structured = structured_abstract(text, blocks).unwrap_or_default();
    let mut kinds = Vec::with_capacity(blocks.len());
    for (index, block) in blocks.iter().enumerate() {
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
    }
    bound_abstract(text, blocks, &mut kinds);
    keep_prose_references(text, blocks, &mut kinds);
    kinds
}

#[derive(Default)]
struct Outline {
    /// The level and the kind of each heading that the next one may be under.
    open: Vec<(usize, SectionKind)>,
    current: SectionKind,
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
    let cites = |entry: &&str| {
        entry.contains("://")
            || entry.split(|c: char| !c.is_ascii_digit()).any(|number| number.len() == 4)
    };
    if 2 * listed().filter(cites).count() < listed().count() {
        kinds
            .iter_mut()
            .filter(|kind| **kind == SectionKind::References)
            .for_each(|kind| *kind = SectionKind::Other);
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
