//! A page's text, cut where a browser starts a new line.

use dom_query::{NodeId, NodeRef};
use mrcsum_core::collapse;
use mrcsum_text::{Prose, is_terminated};

use super::clutter;
use crate::documents::tags::is_block;
use crate::documents::{is_running_text, notation};

const LINE_BREAK: char = '\u{2028}';

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Kind {
    #[default]
    Text,
    Heading(usize),
    /// Little but a link.
    Link,
    /// A table's, and no running text.
    Cell,
}

#[derive(Clone, Default)]
pub(super) struct Block {
    pub(super) text: String,
    pub(super) kind: Kind,
    pub(super) is_beside: bool,
    /// The `<article>` or `<main>` that it is in.
    pub(super) region: Option<NodeId>,
}

impl Block {
    pub(super) fn is_prose(&self) -> bool {
        self.kind == Kind::Text && is_terminated(&self.text) && is_running_text(&self.text)
    }
}

pub(super) fn of(root: &NodeRef<'_>) -> Vec<Block> {
    let mut walk = Walk::default();
    walk.children(root, Place::default());
    walk.end_block(Place::default());
    walk.blocks
}

/// Adds all of `blocks` that is prose and not the `title`. Returns the bytes of the cells left out.
pub(super) fn write(blocks: &[Block], title: &str, prose: &mut Prose) -> usize {
    let (mut omitted, has_text) = (0, blocks.iter().any(|block| block.kind == Kind::Text));
    for Block { text, kind, .. } in blocks.iter().filter(|block| collapse(&block.text) != title) {
        match *kind {
            Kind::Link => {}
            Kind::Cell if has_text => omitted += text.len(),
            // A standfirst is a paragraph.
            Kind::Heading(level) if text.len() < 60 || !is_terminated(text) => {
                prose.heading(text, Some(level))
            }
            _ => {
                // Before a small letter, a line break only wraps the text.
                for line in text.split(LINE_BREAK) {
                    if !line.trim_start().starts_with(char::is_lowercase) {
                        prose.end_paragraph();
                    }
                    prose.extend(line, true);
                }
                prose.end_paragraph();
            }
        }
    }
    omitted
}

/// What the elements around a text say of it.
#[derive(Clone, Copy, Default)]
struct Place {
    kind: Kind,
    in_link: bool,
    is_beside: bool,
    region: Option<NodeId>,
}

#[derive(Default)]
struct Walk {
    blocks: Vec<Block>,
    text: String,
    /// The bytes of the text that are a link's.
    linked: usize,
}

impl Walk {
    fn children(&mut self, parent: &NodeRef<'_>, place: Place) {
        for node in parent.children_it(false) {
            match node.node_name() {
                Some(name) => self.element(&node, &name, place),
                None if node.is_text() => {
                    let text = node.text();
                    self.linked += if place.in_link { text.trim().len() } else { 0 };
                    self.text += &text;
                }
                None => {}
            }
        }
    }

    fn element(&mut self, node: &NodeRef<'_>, name: &str, outer: Place) {
        let in_link = outer.in_link || name == "a" && node.has_attr("href");
        match name {
            "head" | "title" | "script" | "noscript" | "iframe" => {}
            "br" => self.text.push(LINE_BREAK),
            "sup" => notation::raise(&mut self.text, &node.text()),
            "sub" => notation::lower(&mut self.text, &node.text()),
            _ if is_block(name) => {
                let level = name.strip_prefix('h').and_then(|level| level.parse().ok());
                let inner = Place {
                    kind: level.map_or(
                        if name == "table" { Kind::Cell } else { outer.kind },
                        Kind::Heading,
                    ),
                    in_link,
                    is_beside: outer.is_beside || clutter::is_beside(node),
                    region: if matches!(name, "article" | "main") {
                        Some(node.id)
                    } else {
                        outer.region
                    },
                };
                self.end_block(outer);
                self.children(node, inner);
                self.end_block(inner);
            }
            _ => self.children(node, Place { in_link, ..outer }),
        }
    }

    fn end_block(&mut self, Place { kind, is_beside, region, .. }: Place) {
        let (text, linked) = (std::mem::take(&mut self.text), std::mem::take(&mut self.linked));
        let plain = collapse(&text);
        let kind = match kind {
            Kind::Heading(_) => kind,
            _ if 4 * linked > 3 * plain.len() && !plain.ends_with('.') => Kind::Link,
            Kind::Cell if is_running_text(&plain) => Kind::Text,
            _ => kind,
        };
        if plain.contains(char::is_alphanumeric) {
            self.blocks.push(Block { text, kind, is_beside, region });
        }
    }
}
