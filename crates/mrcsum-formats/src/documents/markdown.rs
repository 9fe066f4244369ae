//! Markdown without its markup: no code blocks, tables, pictures, notes or link targets.

use mrcsum_text::FrontMatter;
use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::Extracted;

/// The longest Pandoc citation or note that is taken out, in bytes.
const LONGEST_ASIDE: usize = 600;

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
    FrontMatter::of(text).is_some()
        || text.contains("](http")
        || signs.iter().filter(|&&sign| sign).count() > 1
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
    let (mut block, mut hidden) = (String::new(), 0_usize);
    for event in Parser::new_ext(body, options) {
        let mut end_block = |level: Option<usize>| {
            let text = without_asides(&std::mem::take(&mut block));
            match level {
                Some(_) => extracted.prose.heading(&text, level),
                None if text.contains(char::is_alphanumeric) => extracted.prose.paragraph(&text),
                None => {}
            }
        };
        match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) if is_guessed && hidden == 0 => {
                end_block(None);
            }
            Event::End(TagEnd::CodeBlock) if hidden == 0 => {
                for paragraph in std::mem::take(&mut block).split("\n\n") {
                    extracted.prose.paragraph(paragraph);
                }
            }
            Event::Start(tag) if hidden > 0 || is_hidden(&tag) => hidden += 1,
            Event::End(_) if hidden > 0 => hidden -= 1,
            _ if hidden > 0 => {}
            Event::Start(Tag::Paragraph | Tag::Item | Tag::Heading { .. })
            | Event::End(TagEnd::Paragraph | TagEnd::Item) => end_block(None),
            Event::End(TagEnd::Heading(level)) => end_block(Some(level as usize)),
            Event::Text(text) | Event::Code(text) => block += &text,
            // As likely two prices as a formula.
            Event::InlineMath(text) => block.extend(["$", &text, "$"]),
            Event::SoftBreak | Event::HardBreak | Event::DisplayMath(_) => block.push(' '),
            Event::InlineHtml(tag) if tag.starts_with("<br") => block.push(' '),
            _ => {}
        }
    }
    extracted
}

fn is_hidden(tag: &Tag<'_>) -> bool {
    matches!(
        tag,
        Tag::CodeBlock(_)
            | Tag::Table(_)
            | Tag::Image { .. }
            | Tag::HtmlBlock
            | Tag::FootnoteDefinition(_)
            | Tag::Strikethrough
            | Tag::Link { link_type: LinkType::Autolink, .. }
    )
}

/// `text` without Pandoc's citations, `[see @alder2011]`, and its notes, `^[as here]`.
fn without_asides(text: &str) -> String {
    let (mut kept, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('[') {
        let inside = after[..after.floor_char_boundary(LONGEST_ASIDE)]
            .split_once(']')
            .map(|(inside, _)| inside);
        let cites = |inside: &str| inside.split([' ', '-']).any(|word| word.starts_with('@'));
        match inside.filter(|inside| before.ends_with('^') || cites(inside)) {
            Some(inside) => {
                kept += before.trim_end_matches(['^', ' ']);
                rest = &after[inside.len() + 1..];
            }
            None => {
                kept.extend([before, "["]);
                rest = after;
            }
        }
    }
    kept + rest
}
