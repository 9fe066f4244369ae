//! Word files: the body as it reads with all tracked changes accepted.

use std::collections::HashMap;
use std::io::Cursor;

use mrcsum_core::Result;
use mrcsum_text::Prose;
use zip::ZipArchive;

use super::xml::{self, Element, Node};
use super::{Extracted, is_running_text};
use crate::options::{Options, Size};
use crate::{encoding, invalid};

/// How many styles a style may be based on, one after another.
const LONGEST_LINEAGE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Title,
    Heading(usize),
    /// A caption, a table of contents, code.
    Aside,
}

type Styles<'a> = HashMap<&'a str, &'a Element>;

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Extracted> {
    let damaged = |cause: zip::result::ZipError| {
        invalid(format!("the Word file or zip archive is cut off or damaged ({cause})"))
            .with_source(cause)
    };
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let is_spreadsheet = archive.index_for_name("xl/workbook.xml").is_some();
    let mut part = |name: &str| -> Result<Option<Element>> {
        let Some(index) = archive.index_for_name(name) else { return Ok(None) };
        let file = archive.by_index(index).map_err(damaged)?;
        let bytes = options.read(file, Size::Markup, |cause| damaged(cause.into()))?;
        let (text, _) =
            encoding::decode(bytes, None, &Options { encoding: None, ..options.clone() })?;
        Ok(Some(xml::parse(&text, options).map_err(|error| error.at(name))?.0))
    };
    // Word on the web writes the second.
    let document = part("word/document.xml")?
        .map_or_else(|| part("word/document2.xml"), |found| Ok(Some(found)))?;
    let Some(document) = document else {
        return Err(invalid(match is_spreadsheet {
            true => "this is an Excel workbook: save it as CSV",
            false => "this is a zip archive but no Word file: unpack it, or save it as DOCX",
        }));
    };
    let styles = part("word/styles.xml")?.unwrap_or_default();
    let styles = styles
        .named("style")
        .filter_map(|style| Some((style.attribute("styleId")?, style)))
        .collect();
    let mut prose = Prose::new();
    add(&document, &styles, false, &mut prose);
    Ok(Extracted { prose, ..Extracted::default() })
}

fn add(parent: &Element, styles: &Styles<'_>, in_table: bool, prose: &mut Prose) {
    for element in parent.elements() {
        if element.name != "p" {
            add(element, styles, in_table || element.name == "tbl", prose);
            continue;
        }
        let mut text = String::new();
        runs(element, &mut text);
        match role(element, styles) {
            Some(Role::Title) => prose.title(&text),
            Some(Role::Heading(level)) => prose.heading(&text, Some(level)),
            None if !in_table || is_running_text(&text) => prose.paragraph(&text),
            _ => {}
        }
    }
}

fn value<'a>(element: &'a Element, path: &str) -> Option<&'a str> {
    element.find(path)?.attribute("val")
}

/// A style's id is in the writer's language, and its name in English.
fn role(paragraph: &Element, styles: &Styles<'_>) -> Option<Role> {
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
    let first = value(paragraph, "pPr/pStyle");
    let lineage = std::iter::successors(first, |id| value(styles.get(id)?, "basedOn"));
    outlined(paragraph).or_else(|| {
        lineage.take(LONGEST_LINEAGE).find_map(|id| match styles.get(id) {
            Some(style) => value(style, "name").and_then(named).or_else(|| outlined(style)),
            None => named(id),
        })
    })
}

fn runs(parent: &Element, text: &mut String) {
    for node in &parent.children {
        match node {
            Node::Text(own) if parent.name == "t" => *text += own,
            Node::Text(_) => {}
            Node::Element(element) => match element.name.as_str() {
                "tab" | "br" | "cr" => text.push(' '),
                "noBreakHyphen" => text.push('-'),
                "pPr" | "del" | "moveFrom" | "drawing" | "pict" | "object" | "Fallback"
                | "oMathPara" | "rt" => {}
                "r" if element
                    .find("rPr/vanish")
                    .is_some_and(|on| !matches!(on.attribute("val"), Some("0" | "false"))) => {}
                _ => runs(element, text),
            },
        }
    }
}
