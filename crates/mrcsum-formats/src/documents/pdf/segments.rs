//! Glyphs to runs of words on one baseline. Distances are in ems.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::glyphs::{Glyph, Ink};
use super::scripts;
use crate::documents::notation;

const SPACE: f32 = 0.15;
/// Wider than any space in a line, and narrower than the gutter between columns.
const GAP: f32 = 1.1;
/// A bold letter has at least this much of the ink of a regular one.
const BOLD_INK: f32 = 1.22;

pub(super) struct Page {
    pub(super) height: f32,
    pub(super) segments: Vec<Segment>,
}

#[derive(Clone, Default)]
pub(super) struct Segment {
    pub(super) text: String,
    pub(super) left: f32,
    pub(super) right: f32,
    pub(super) y: f32,
    pub(super) size: f32,
    /// How many of its first bytes are bold.
    pub(super) bold: usize,
    /// Whether a space was drawn after it.
    pub(super) is_spaced: bool,
    /// The end in `text` and the shape of each letter, until [`mark_bold`] has used them.
    letters: Vec<(u32, u32)>,
}

pub(super) fn of(glyphs: &[Glyph]) -> Vec<Segment> {
    let goes_on = |a: &Glyph, b: &Glyph| {
        let em = a.size.max(b.size);
        // A watermark is far larger than the line that it crosses.
        (a.y - b.y).abs() < 0.7 * em
            && em < 3.0 * a.size.min(b.size)
            && b.x > a.x - 0.6 * em
            && b.x - a.x - a.width < GAP * em
    };
    scripts::on_the_line(&scripts::once_each(glyphs))
        .chunk_by(goes_on)
        .map(segment)
        .filter(|segment| !segment.text.is_empty())
        .collect()
}

fn segment(glyphs: &[Glyph]) -> Segment {
    let mut sizes: Vec<&Glyph> = glyphs.iter().collect();
    sizes.sort_by(|a, b| a.size.total_cmp(&b.size));
    // Above the median, so that small capitals and indices do not make a line small.
    let Glyph { size, y, .. } = *sizes[sizes.len() * 4 / 5];
    let mut segment = Segment { left: f32::MAX, right: f32::MIN, y, size, ..Segment::default() };
    let (mut previous, mut is_spaced, mut accent): (Option<&Glyph>, _, _) = (None, false, None);
    for glyph in glyphs {
        is_spaced |= previous.is_some_and(|last| glyph.x - last.x - last.width > SPACE * size);
        previous = Some(glyph);
        if glyph.text.trim().is_empty() {
            // A note's mark leaves no text.
            is_spaced |= !glyph.text.is_empty();
            continue;
        }
        (segment.left, segment.right) =
            (segment.left.min(glyph.x), segment.right.max(glyph.x + glyph.width));
        if let Some(mark) = combining(&glyph.text) {
            accent = Some(mark);
        } else {
            segment.text.extend(
                (std::mem::take(&mut is_spaced) && !segment.text.is_empty()).then_some(' '),
            );
            let is_ligature = glyph.text.starts_with(|c| ('\u{fb00}'..='\u{fb06}').contains(&c));
            match accent.take() {
                Some(mark) => {
                    segment.text.extend(glyph.text.replace('ı', "i").chars().chain([mark]).nfc())
                }
                None if is_ligature => segment.text.extend(glyph.text.nfkc()),
                // At a line's start, such a character is a bullet of any picture font.
                None if glyph.text.starts_with(|c| ('\u{f020}'..'\u{f100}').contains(&c))
                    && !segment.text.is_empty() =>
                {
                    segment
                        .text
                        .extend(glyph.text.chars().filter_map(|c| notation::symbol(c.into())))
                }
                None => segment.text += &glyph.text,
            }
            if glyph.text.starts_with(char::is_alphabetic) {
                segment.letters.push((segment.text.len() as u32, glyph.shape as u32));
            }
        }
    }
    Segment { is_spaced, ..segment }
}

/// TeX draws an accent on its own, before its letter.
fn combining(text: &str) -> Option<char> {
    let pairs = [
        ("´", '\u{301}'),
        ("¨", '\u{308}'),
        ("ˆ", '\u{302}'),
        ("˜", '\u{303}'),
        ("ˇ", '\u{30c}'),
        ("¸", '\u{327}'),
    ];
    pairs.into_iter().find(|&(spacing, _)| spacing == text).map(|(_, mark)| mark)
}

/// Finds the bold words that segments open with, by comparing each letter with its commonest shape.
pub(super) fn mark_bold(pages: &mut [Page], inks: &[Ink]) {
    let mut usual: HashMap<&str, &Ink> = HashMap::new();
    for ink in inks {
        usual
            .entry(&ink.text)
            .and_modify(|best| {
                if ink.uses > best.uses {
                    *best = ink
                }
            })
            .or_insert(ink);
    }
    for segment in pages.iter_mut().flat_map(|page| &mut page.segments) {
        let (mut letters, mut end) =
            (std::mem::take(&mut segment.letters).into_iter().peekable(), 0);
        for word in segment.text.split_inclusive(' ') {
            end += word.len();
            let (mut bold, mut all) = (0, 0);
            while let Some((_, shape)) = letters.next_if(|&(at, _)| at as usize <= end) {
                let ink = &inks[shape as usize];
                (bold, all) = (
                    bold + usize::from(ink.area > BOLD_INK * usual[ink.text.as_str()].area),
                    all + 1,
                );
            }
            match all {
                0 if segment.bold == 0 => {}
                _ if 2 * bold >= all => segment.bold = end,
                _ => break,
            }
        }
    }
}
