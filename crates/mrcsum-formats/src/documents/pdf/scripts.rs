//! Glyphs that are not read as they stand: those drawn twice, exponents, fractions and notes' marks.

use std::collections::HashMap;

use super::glyphs::Glyph;
use crate::documents::notation;

/// Some writers draw a letter, a word or a line twice to make it bold, less than this many ems apart.
const OVERPRINT: f32 = 0.09;

pub(super) fn once_each(glyphs: &[Glyph]) -> Vec<Glyph> {
    let mut drawn = HashMap::with_capacity(glyphs.len());
    let is_new = |glyph: &&Glyph| {
        let reach = OVERPRINT * glyph.size;
        let cell = |dx: f32, dy: f32| {
            let [x, y] = [glyph.x + dx, glyph.y + dy].map(|at| (at / (2.0 * reach)).floor() as i32);
            (glyph.shape, x, y)
        };
        let is_near = |&(x, y): &(f32, f32)| (glyph.x - x).abs().max((glyph.y - y).abs()) < reach;
        let corners = [(-reach, -reach), (-reach, reach), (reach, -reach), (reach, reach)];
        let is_copy = corners.iter().any(|&(dx, dy)| drawn.get(&cell(dx, dy)).is_some_and(is_near));
        drawn.insert(cell(0.0, 0.0), (glyph.x, glyph.y));
        !is_copy
    };
    glyphs.iter().filter(is_new).cloned().collect()
}

/// `glyphs` with each run of small raised ones made one glyph on the line, which spells it out.
pub(super) fn on_the_line(mut glyphs: &[Glyph]) -> Vec<Glyph> {
    let mut line: Vec<Glyph> = Vec::with_capacity(glyphs.len());
    while let [next, rest @ ..] = glyphs {
        let Some(base) = &base(&line).filter(|base| is_raised(next, base) && is_beside(next, base))
        else {
            line.push(next.clone());
            glyphs = rest;
            continue;
        };
        let is_script =
            |glyph: &&Glyph| glyph.size < 0.85 * base.size && (glyph.y - base.y).abs() < base.size;
        let is_joined = |pair: &&[Glyph]| {
            is_script(&&pair[1]) && pair[1].x < right(&pair[..1]) + 0.5 * base.size
        };
        let small = &glyphs[..1 + glyphs.windows(2).take(40).take_while(is_joined).count()];
        let (above, below) =
            small.split_at(small.iter().take_while(|glyph| is_raised(glyph, base)).count());
        let is_word = |a: &Glyph, b: &Glyph| b.x - a.x - a.width < 0.15 * base.size;
        let word =
            line[line.len().saturating_sub(4)..].chunk_by(is_word).next_back().unwrap_or_default();
        let before: String = word.iter().map(|glyph| &*glyph.text).collect();
        let mut text = before.clone();
        let used = if is_fraction(above, below, base) {
            // TeX leaves a little room around every fraction.
            text.extend(
                (above[0].x.min(below[0].x) > right(word) + 0.25 * base.size).then_some(' '),
            );
            notation::divide(&mut text, &spelled(above), &spelled(below));
            small
        } else {
            if !is_note(&before, &spelled(above)) {
                notation::raise(&mut text, &spelled(above));
            }
            above
        };
        let (x, text) = (base.x + base.width, text.split_off(before.len()));
        line.push(Glyph { text, x, width: right(used) - x, ..base.clone() });
        glyphs = &glyphs[used.len()..];
    }
    line
}

/// The end of `line`, at the size of its word: small capitals are no larger than an exponent.
fn base(line: &[Glyph]) -> Option<Glyph> {
    let last = line.last()?;
    let level = line.iter().rev().take(8).take_while(|glyph| (glyph.y - last.y).abs() < 0.1);
    Some(Glyph {
        size: level.map(|glyph| glyph.size).fold(0.0, f32::max),
        text: String::new(),
        ..*last
    })
}

fn is_raised(glyph: &Glyph, base: &Glyph) -> bool {
    glyph.size < 0.85 * base.size && (0.2..0.8).contains(&((base.y - glyph.y) / base.size))
}

fn is_beside(glyph: &Glyph, base: &Glyph) -> bool {
    (-0.3..0.8).contains(&((glyph.x - base.x - base.width) / base.size))
}

fn right(glyphs: &[Glyph]) -> f32 {
    glyphs.iter().map(|glyph| glyph.x + glyph.width).fold(f32::MIN, f32::max)
}

fn spelled(glyphs: &[Glyph]) -> String {
    on_the_line(glyphs).iter().map(|glyph| &*glyph.text).collect()
}

/// A fraction's parts share their middle, and stand clear of what is before them. Indices start together.
fn is_fraction(above: &[Glyph], below: &[Glyph], base: &Glyph) -> bool {
    let ([top, ..], [bottom, ..]) = (above, below) else { return false };
    let offset = (top.x + right(above) - bottom.x - right(below)) / 2.0;
    bottom.y > base.y + 0.1 * base.size
        && offset.abs() < 0.15 * base.size
        && top.x.min(bottom.x) > base.x + base.width + 0.07 * base.size
}

/// Whether `script`, raised after `text`, is a footnote's or a reference's mark, and not an exponent.
fn is_note(text: &str, script: &str) -> bool {
    let is_word = text.chars().rev().take_while(|c| c.is_alphabetic()).count() > 2;
    !script.contains(char::is_alphabetic)
        && (text.ends_with(['.', ',', ';', ':', '”', '"', '?'])
            || is_word
            || script.ends_with(')') && !script.contains('('))
}
