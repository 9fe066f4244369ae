//! Running heads and feet, page numbers, watermarks, and the line numbers of a manuscript.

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
        remove_watermarks(segments);
        remove_line_numbers(segments);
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

/// Large words that smaller text is printed over.
fn remove_watermarks(segments: &mut Vec<Segment>) {
    let covers = |mark: &Segment, line: &Segment| {
        mark.size > 2.0 * line.size
            && (mark.y - 0.7 * mark.size..mark.y + 0.5 * line.size).contains(&line.y)
            && mark.right.min(line.right) - mark.left.max(line.left) > mark.size
    };
    let large = segments.iter().filter(|mark| mark.size > 20.0).take(100);
    let marks: Vec<(f32, f32)> = large
        .filter(|mark| segments.iter().any(|line| covers(mark, line)))
        .map(|mark| (mark.y, mark.size))
        .collect();
    segments.retain(|segment| !marks.contains(&(segment.y, segment.size)));
}

/// Numbers that count up in a margin, outside all the text.
fn remove_line_numbers(segments: &mut Vec<Segment>) {
    let is_line = |one: &&Segment| one.text.len() > 30;
    let lines = || segments.iter().filter(is_line);
    let left = lines().map(|line| line.left).fold(f32::MAX, f32::min);
    let right = lines().map(|line| line.right).fold(f32::MIN, f32::max);
    let size = lines().map(|line| line.size).sum::<f32>() / lines().count() as f32;
    for is_outside in [&|one: &Segment| one.right < left, &|one: &Segment| one.left > right]
        as [&dyn Fn(&Segment) -> bool; 2]
    {
        let number = |one: &Segment| {
            one.text.parse::<u32>().ok().filter(|_| is_outside(one) && one.size < 1.05 * size)
        };
        let mut numbers: Vec<u32> = segments.iter().filter_map(number).collect();
        numbers.sort_unstable();
        let steps =
            numbers.windows(2).filter(|pair| matches!(pair[1] - pair[0], 1 | 5 | 10)).count();
        if steps > 0 && 2 * steps >= numbers.len() {
            segments.retain(|one| number(one).is_none());
        }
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
