//! Which earlier sentence a sentence cannot be understood without.

use std::ops::Range;

use mrcsum_core::Document;

use super::phrases::{
    ASIDES, CONNECTIVES, DEMONSTRATIVES, INNER_DEMONSTRATIVES, ORDINALS, PRESENT, PRONOUNS, Plain,
    SPOKEN_OPENERS,
};

/// How many sentences back a pronoun's name, or a list's last item, is looked for.
const REACH: usize = 8;
/// A connective answers the drift of the text, so any of this many sentences before it will do.
const THREAD: usize = 3;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    /// `This`: it points at the sentence before.
    Previous,
    /// `But`: it goes on from what was being said.
    Connective,
    /// `He`: it goes on from the last that named its subject.
    Pronoun,
    /// `Third,`: it goes on from the item before.
    Item(usize),
}

/// None lies beyond a heading, where a sentence starts afresh.
pub(super) fn antecedents(document: &Document, plain: &[Plain]) -> Vec<Range<usize>> {
    let link = |(index, plain)| Link::of(plain, document.turn_of(index).is_some());
    let links = Vec::from_iter(plain.iter().enumerate().map(link));
    let of = |index: usize, first: usize| {
        let (mut before, link) = ((first..index).rev().take(REACH), links[index]?);
        let previous = before.clone().next()?;
        let nearest = match link {
            Link::Previous | Link::Connective | Link::Item(0) => None,
            Link::Pronoun => before.find(|&one| links[one] != Some(link)),
            Link::Item(place) => before.find(|&one| links[one] == Some(Link::Item(place - 1))),
        };
        let (end, count) =
            (nearest.unwrap_or(previous) + 1, if link == Link::Connective { THREAD } else { 1 });
        Some(end.saturating_sub(count).max(first)..end)
    };
    let sections = document.sections().iter().map(|section| section.sentences());
    sections
        .flat_map(|all| all.clone().map(move |index| of(index, all.start).unwrap_or(0..0)))
        .collect()
}

impl Link {
    fn of(plain: &Plain, is_spoken: bool) -> Option<Self> {
        // Speakers open with `So` and `And` whatever came before.
        let mut text = plain.text().trim_start_matches(|c: char| c.is_ascii_digit() || c == ' ');
        while let Some(rest) = SPOKEN_OPENERS.strip(text).filter(|_| is_spoken) {
            text = rest;
        }
        let (first, rest) = text.split_once(' ').unwrap_or((text, ""));
        let next = || rest.split(' ').take(7);
        // `It is clear that` and `It takes a year to` point forwards.
        let is_dummy = first == "it"
            && next().any(|word| ["that", "to", "whether", "if"].contains(&word))
            || first == "il" && next().take(2).any(|word| ["y", "faut", "agit"].contains(&word));
        if let Some(place) = ORDINALS.iter().position(|&word| word == first) {
            plain.opens_with_comma().then_some(Self::Item(place))
        } else if PRONOUNS.strip(text).is_some() && !is_dummy || plain.quotes_a_pronoun() {
            Some(Self::Pronoun)
        } else {
            let inner = text.match_indices(' ').take(3).map(|(at, _)| &text[at + 1..]);
            let points_back = (DEMONSTRATIVES.strip(text).into_iter())
                .chain(inner.filter_map(|rest| INNER_DEMONSTRATIVES.strip(rest)))
                .any(|rest| !rest.split(' ').take(2).any(|word| PRESENT.has(word)));
            let goes_on = CONNECTIVES.strip(text).is_some() || next().any(|word| ASIDES.has(word));
            points_back.then_some(Self::Previous).or(goes_on.then_some(Self::Connective))
        }
    }
}
