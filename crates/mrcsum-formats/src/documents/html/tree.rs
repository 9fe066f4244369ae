//! A page's tree, built within the limits.

use std::cell::Cell;

use dom_query::{Document, NodeId, NodeRef};
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::{Tracer, TreeBuilderOpts};
use html5ever::{ParseOpts, parse_document};
use mrcsum_core::Result;

use crate::documents::tags::{Piece, pieces};
use crate::options::Options;

/// The parser's time grows with the square of the depth, so it is fed this many bytes between checks.
const STEP: usize = 4096;

/// Counts the elements that the parser holds open, and those that it would reopen.
#[derive(Default)]
struct Held(Cell<usize>);

impl Tracer for Held {
    type Handle = NodeId;

    fn trace_handle(&self, _: &NodeId) {
        self.0.update(|count| count + 1);
    }
}

pub(super) fn parse(html: &str, options: &Options) -> Result<Document> {
    options.check_tags(html, 16)?;
    let html = html.trim_start_matches('\u{feff}');
    let head = &html[..html.floor_char_boundary(1024)];
    let closed = (head.contains("<?xml") || head.contains("xhtml")).then(|| with_end_tags(html));
    let mut rest = closed.as_deref().unwrap_or(html);
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let mut parser =
        parse_document(Document::default(), ParseOpts { tree_builder, ..ParseOpts::default() });
    while !rest.is_empty() {
        let (step, held);
        ((step, rest), held) = (rest.split_at(rest.floor_char_boundary(STEP)), Held::default());
        parser.process(step.into());
        parser.tokenizer.sink.trace_handles(&held);
        options.check_depth(held.0.get().saturating_sub(4) / 2)?;
    }
    let page = parser.finish();
    options.check_depth(depth(page.root()))?;
    Ok(page)
}

/// XHTML closes an element in its start tag, which HTML's parser takes for one left open.
fn with_end_tags(xhtml: &str) -> String {
    let mut html = String::with_capacity(xhtml.len());
    for piece in pieces(xhtml) {
        match piece {
            Piece::Text(text) => html += text,
            Piece::Tag { name: "!", .. } => {}
            Piece::Tag { name, rest, is_end } => {
                html.extend([if is_end { "</" } else { "<" }, name, rest, ">"]);
                // The parser ignores the end of any other element that cannot have one.
                if rest.ends_with('/') && !name.eq_ignore_ascii_case("br") {
                    html.extend(["</", name, ">"]);
                }
            }
        }
    }
    html
}

fn depth(root: NodeRef<'_>) -> usize {
    let (mut pending, mut deepest) = (vec![(root, 0)], 0);
    while let Some((node, depth)) = pending.pop() {
        deepest = deepest.max(depth);
        pending.extend(node.element_children().into_iter().map(|child| (child, depth + 1)));
    }
    deepest
}
