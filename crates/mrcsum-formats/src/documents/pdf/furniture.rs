//! Running heads and feet, page numbers, and the line numbers of a manuscript.

use std::collections::{HashMap, HashSet};

use super::segments::{Page, Segment};

/// The share of a page's height, at its top and at its bottom, where heads and feet are.
const MARGIN: f32 = 0.13;

pub(super) fn remove(pages: &mut [Page]) {
    // What it says apart from its numbers, and about where.
    let key = |segment: &Segment| {
        (
            segment.text.chars().filter(|c| c.is_alphabetic()).collect::<String>(),
            (segment.y / 6.0).round() as i32,
        )
    };
    let in_margin =
        |segment: &Segment, height: f32| !(MARGIN..1.0 - MARGIN).contains(&(segment.y / height));
    let mut counts: HashMap<_, usize> = HashMap::new();
    for page in pages.iter() {
        let own = page.segments.iter().filter(|segment| in_margin(segment, page.height)).map(key);
        own.collect::<HashSet<_>>()
            .into_iter()
            .for_each(|key| *counts.entry(key).or_default() += 1);
    }
    let often = if pages.len() > 5 { 3 } else { 2 };
    for Page { height, segments } in pages {
        let mut by_height: Vec<f32> = segments.iter().map(|segment| segment.y).collect();
        by_height.sort_by(f32::total_cmp);
        let is_outermost = |segment: &Segment| {
            [by_height[0], by_height[by_height.len() - 1]]
                .iter()
                .any(|edge| (segment.y - edge).abs() < 3.0)
        };
        let has_line_numbers =
            segments.iter().filter(|segment| segment.text.parse::<u32>().is_ok()).count() > 15;
        segments.retain(|segment| {
            let repeats = in_margin(segment, *height) && counts[&key(segment)] >= often;
            let is_number =
                is_page_number(&segment.text) && (is_outermost(segment) || has_line_numbers);
            // A heading's number may stand apart from it, at the top of many pages.
            !(is_number || repeats && !key(segment).0.is_empty())
        });
    }
}

/// `7`, `- 7 -`, `vii`, `Page 7 of 12`.
fn is_page_number(text: &str) -> bool {
    let is_part = |word: &str| {
        word.chars().all(|c| c.is_ascii_digit())
            || word.chars().all(|c| "ivx".contains(c))
            || ["Page", "page", "of"].contains(&word)
    };
    !text.ends_with('.')
        && text.split(|c: char| !c.is_alphanumeric()).all(is_part)
        && text.len() < 20
}
