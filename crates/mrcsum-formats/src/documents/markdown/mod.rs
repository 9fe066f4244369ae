//! Markdown without its markup: no code blocks, tables, pictures, notes or link targets.

mod dialects;

use mrcsum_text::FrontMatter;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use self::dialects::{without_asides, without_directives};
use super::tags::{Piece, is_block, pieces};
use super::{Extracted, is_running_text, notation};

/// Whether a text that is not named as Markdown has markup that prose would not.
pub(super) fn is_marked(text: &str) -> bool {
    let any_line = |test: fn(&str) -> bool| text.split(['\n', '\r']).any(test);
    let signs = [
        any_line(|line| {
            let marked = line.trim_start_matches('\u{feff}').strip_prefix('#');
            marked.is_some_and(|rest| rest.trim_start_matches('#').starts_with(' '))
        }),
        any_line(|line| line.starts_with("```") || line.starts_with("~~~")),
        any_line(|line| line.starts_with('|') && line.contains("--")),
        text.contains("]("),
        text.contains("**"),
    ];
    FrontMatter::of(text).is_some() || signs.iter().filter(|&&sign| sign).count() > 1
}

/// In a text that `is_guessed` to be Markdown, an indented paragraph is prose, not code.
pub(super) fn read(text: &str, is_guessed: bool) -> Extracted {
    let text = text
        .trim_start_matches('\u{feff}')
        .replace("\r\n", "\n")
        .replace('\r', "\n")
        .replace('\u{a0}', " ");
    let (mut extracted, mut body) = (Extracted::default(), text.as_str());
    if let Some(front) = FrontMatter::of(&text) {
        body = &text[front.end()..];
        front.title().iter().for_each(|title| extracted.prose.title(title));
    }
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS
        | Options::ENABLE_HEADING_ATTRIBUTES
        | Options::ENABLE_GFM
        | Options::ENABLE_MATH;
    let mut writer = Writer { extracted, ..Writer::default() };
    let (mut hidden, mut html) = (0_usize, String::new());
    for event in Parser::new_ext(&without_directives(body), options) {
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if is_guessed && hidden == 0 => {
                writer.end_block(None);
            }
            Event::End(TagEnd::CodeBlock) if hidden == 0 => {
                for paragraph in std::mem::take(&mut writer.block).split("\n\n") {
                    writer.extracted.prose.paragraph(paragraph);
                }
            }
            Event::Start(tag) if hidden > 0 || is_hidden(&tag) => hidden += 1,
            Event::End(_) if hidden > 0 => hidden -= 1,
            Event::Text(text) if hidden > 0 => writer.extracted.omitted += text.len(),
            _ if hidden > 0 => {}
            Event::Start(Tag::Paragraph | Tag::Item | Tag::Heading { .. } | Tag::HtmlBlock)
            | Event::End(TagEnd::Paragraph | TagEnd::Item) => writer.end_block(None),
            Event::End(TagEnd::Heading(level)) => writer.end_block(Some(level as usize)),
            Event::Text(text) | Event::Code(text) => writer.block += &text,
            // As likely two prices as a formula.
            Event::InlineMath(text) => writer.block.extend(["$", &text, "$"]),
            Event::SoftBreak | Event::HardBreak | Event::DisplayMath(_) => writer.block.push('\n'),
            Event::InlineHtml(tag) => writer.html(&tag),
            Event::Html(line) => html += &line,
            Event::End(TagEnd::HtmlBlock) => {
                writer.html(&std::mem::take(&mut html));
                writer.end_block(None);
            }
            _ => {}
        }
    }
    writer.extracted
}

fn is_hidden(tag: &Tag<'_>) -> bool {
    matches!(
        tag,
        Tag::CodeBlock(_)
            | Tag::Table(_)
            | Tag::Image { .. }
            | Tag::FootnoteDefinition(_)
            | Tag::Strikethrough
            | Tag::Link { link_type: LinkType::Autolink, .. }
    )
}

#[derive(Default)]
struct Writer {
    extracted: Extracted,
    block: String,
    /// The HTML element whose text is not added as it stands, and where in the block that begins.
    open: Option<(String, usize)>,
}

impl Writer {
    fn end_block(&mut self, level: Option<usize>) {
        let text = without_asides(&std::mem::take(&mut self.block));
        self.open = None;
        match level {
            Some(_) => self.extracted.prose.heading(&text, level),
            None if text.contains(char::is_alphanumeric) => self.extracted.prose.paragraph(&text),
            None => {}
        }
    }

    fn html(&mut self, html: &str) {
        for piece in pieces(html) {
            match piece {
                Piece::Text(text) => self.block += &html_escape::decode_html_entities(text),
                Piece::Tag { name, is_end, .. } => self.tag(&name.to_ascii_lowercase(), is_end),
            }
        }
    }

    fn tag(&mut self, name: &str, is_end: bool) {
        if let Some((_, start)) = self.open.take_if(|(open, _)| is_end && open == name) {
            let inside = self.block.split_off(start);
            match name {
                "sup" => notation::raise(&mut self.block, &inside),
                "sub" => notation::lower(&mut self.block, &inside),
                "td" if is_running_text(&inside) => self.extracted.prose.paragraph(&inside),
                _ => {}
            }
            return;
        }
        match name {
            "br" => self.block.push('\n'),
            _ if self.open.is_some() => self.block.extend(is_block(name).then_some(' ')),
            "sup" | "sub" | "del" | "s" | "strike" | "script" | "style" | "pre" | "svg" | "td"
            | "th" | "figcaption" | "summary"
                if !is_end =>
            {
                self.open = Some((name.into(), self.block.len()))
            }
            _ if is_block(name) => self.end_block(
                name.strip_prefix('h').and_then(|level| level.parse().ok()).filter(|_| is_end),
            ),
            _ => {}
        }
    }
}
