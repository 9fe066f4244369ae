//! Text with a few tags in it, which is not worth a tree.

pub(super) enum Piece<'a> {
    Text(&'a str),
    /// A comment's name is `!`. `rest` is all between the name and the `>`.
    Tag {
        name: &'a str,
        rest: &'a str,
        is_end: bool,
    },
}

/// The most bytes in a tag. It keeps a text of stray `<` linear.
const LONGEST: usize = 4096;

/// A `<` that opens no tag is text.
pub(super) fn pieces(mut text: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let (piece, rest) = match tag(text) {
            Some(found) => found,
            None if text.is_empty() => return None,
            None => {
                let end = text
                    .bytes()
                    .skip(1)
                    .position(|byte| byte == b'<')
                    .map_or(text.len(), |at| at + 1);
                (Piece::Text(&text[..end]), &text[end..])
            }
        };
        text = rest;
        Some(piece)
    })
}

fn tag(text: &str) -> Option<(Piece<'_>, &str)> {
    if let Some(comment) = text.strip_prefix("<!--") {
        let after = comment.split_once("-->").map_or("", |(_, after)| after);
        return Some((Piece::Tag { name: "!", rest: "", is_end: false }, after));
    }
    let (inside, _) =
        text[..text.floor_char_boundary(LONGEST)].strip_prefix('<')?.split_once('>')?;
    let named = inside.trim_start_matches('/');
    let rest = named.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '-');
    // WebVTT has tags that are a time.
    let is_tag = named.starts_with(|c: char| c.is_ascii_alphabetic()) || rest.starts_with(':');
    let (name, is_end) = (&named[..named.len() - rest.len()], named.len() < inside.len());
    is_tag.then(|| (Piece::Tag { name, rest, is_end }, &text[inside.len() + 2..]))
}

/// Whether a browser starts a new line for the element. Any other is inline, known or not.
#[rustfmt::skip]
pub(super) fn is_block(name: &str) -> bool {
    matches!(
        name,
        "address" | "article" | "aside" | "blockquote" | "body" | "caption" | "center" | "dd" | "details"
        | "dialog" | "dir" | "div" | "dl" | "dt" | "fieldset" | "figcaption" | "figure" | "footer" | "form"
        | "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "header" | "hgroup" | "hr" | "html" | "legend" | "li"
        | "main" | "menu" | "nav" | "ol" | "p" | "pre" | "search" | "section" | "summary" | "table"
        | "tbody" | "td" | "tfoot" | "th" | "thead" | "tr" | "ul"
    )
}
