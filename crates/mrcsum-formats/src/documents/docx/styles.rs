//! What a paragraph's or a run's style says about it.

use std::collections::HashMap;

use crate::documents::xml::Element;

/// How many styles a style may be based on, one after another.
const LONGEST_LINEAGE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Title,
    Heading(usize),
    /// A caption, a table of contents, code.
    Aside,
}

pub(super) struct Styles<'a>(HashMap<&'a str, &'a Element>);

pub(super) fn value<'a>(element: &'a Element, path: &str) -> Option<&'a str> {
    element.find(path)?.attribute("val")
}

impl<'a> Styles<'a> {
    pub(super) fn new(part: &'a Element) -> Self {
        Self(
            part.named("style")
                .filter_map(|style| Some((style.attribute("styleId")?, style)))
                .collect(),
        )
    }

    fn lineage<'b>(&'b self, first: Option<&'b str>) -> impl Iterator<Item = &'b str> {
        std::iter::successors(first, |id| value(self.0.get(id)?, "basedOn")).take(LONGEST_LINEAGE)
    }

    /// The property `name` of a `run`: its own, or its style's, or its paragraph's style's.
    pub(super) fn property<'b>(
        &'b self,
        paragraph: &'b Element,
        run: &'b Element,
        name: &str,
    ) -> Option<&'b Element> {
        let styles = self
            .lineage(value(run, "rPr/rStyle"))
            .chain(self.lineage(value(paragraph, "pPr/pStyle")));
        let holders = [run].into_iter().chain(styles.filter_map(|id| self.0.get(id).copied()));
        holders.filter_map(|holder| holder.find("rPr")).find_map(|all| all.find(name))
    }

    /// A style's id is in the writer's language, and its name in English.
    pub(super) fn role(&self, paragraph: &Element) -> Option<Role> {
        let outlined = |element: &Element| {
            let level: usize = value(element, "pPr/outlineLvl")?.parse().ok()?;
            (level < 9).then(|| Role::Heading(level + 1))
        };
        let named = |name: &str| match name.to_lowercase().replace(' ', "").as_str() {
            "title" => Some(Role::Title),
            "caption" | "subtitle" | "author" | "date" | "sourcecode" | "bibliography"
            | "tableoffigures" => Some(Role::Aside),
            name if name.starts_with("toc") => Some(Role::Aside),
            name => name.strip_prefix("heading")?.parse().ok().map(Role::Heading),
        };
        outlined(paragraph).or_else(|| {
            self.lineage(value(paragraph, "pPr/pStyle")).find_map(|id| match self.0.get(id) {
                Some(style) => value(style, "name").and_then(named).or_else(|| outlined(style)),
                None => named(id),
            })
        })
    }
}
