//! Word files: the body as it reads with all tracked changes accepted.

mod runs;
mod styles;

use std::collections::HashMap;

use mrcsum_core::{Document, ErrorKind, Result};

use self::runs::Runs;
use self::styles::{Role, Styles};
use super::archive::Archive;
use super::xml::{self, Element};
use super::{Extracted, is_running_text};
use crate::identify::{Content, identify};
use crate::options::{Options, Size};
use crate::{encoding, invalid};

/// How deep Word files may be within each other.
const DEEPEST_CHUNK: usize = 8;

pub(super) fn read(bytes: &[u8], options: &Options) -> Result<Extracted> {
    let options = &Options { encoding: None, ..options.clone() };
    let mut archive = Archive::open(bytes, options)?;
    let is_spreadsheet = archive.zip.index_for_name("xl/workbook.xml").is_some();
    // Word on the web writes the second.
    let names = ["document.xml", "document2.xml"];
    let Some(name) = names
        .into_iter()
        .find(|name| archive.zip.index_for_name(&format!("word/{name}")).is_some())
    else {
        return Err(invalid(match is_spreadsheet {
            true => "this is an Excel workbook: save it as CSV",
            false => "this is a zip archive but no Word file: unpack it, or save it as DOCX",
        }));
    };
    let mut part = |name: &str| -> Result<Element> {
        let Some(bytes) = archive.part(name)? else { return Ok(Element::default()) };
        let (text, _) = encoding::decode(bytes, None, options)?;
        Ok(xml::parse(&text, options).map_err(|error| error.at(name))?.0)
    };
    let (document, styles) = (part(&format!("word/{name}"))?, part("word/styles.xml")?);
    let links = part(&format!("word/_rels/{name}.rels"))?;
    let links =
        links.elements().filter_map(|link| link.attribute("Id").zip(link.attribute("Target")));
    let mut body = Body {
        archive,
        options,
        styles: Styles::new(&styles),
        links: links.collect(),
        extracted: Extracted::default(),
        open: String::new(),
        rows: Vec::new(),
        has_prose: false,
    };
    body.add(&document, false)?;
    Ok(body.finish())
}

struct Body<'a> {
    archive: Archive<'a>,
    options: &'a Options,
    styles: Styles<'a>,
    links: HashMap<&'a str, &'a str>,
    extracted: Extracted,
    /// The text of paragraphs that run on into the next.
    open: String,
    /// The cells that are no running text.
    rows: Vec<Vec<String>>,
    has_prose: bool,
}

impl Body<'_> {
    fn add(&mut self, parent: &Element, in_table: bool) -> Result<()> {
        for element in parent.elements() {
            match element.name.as_str() {
                "p" => self.paragraph(element, in_table),
                "altChunk" => self.chunk(element)?,
                "tr" if element.find("trPr/del").is_some() => {}
                "tr" => {
                    self.rows.push(Vec::new());
                    self.add(element, true)?;
                }
                _ => self.add(element, in_table)?,
            }
        }
        Ok(())
    }

    fn paragraph(&mut self, paragraph: &Element, in_table: bool) {
        let mut runs = Runs { styles: &self.styles, paragraph, boxed: 0, lacks_symbol: false };
        runs.write(paragraph, &mut self.open);
        self.extracted.omitted += runs.boxed;
        if runs.lacks_symbol {
            self.warn("symbols of a picture font, such as Wingdings, were left out".into());
        }
        let drop_cap = paragraph.find("pPr/framePr").and_then(|frame| frame.attribute("dropCap"));
        let has_no_end =
            ["pPr/rPr/del", "pPr/rPr/moveFrom"].iter().any(|mark| paragraph.find(mark).is_some());
        if has_no_end && !in_table || drop_cap.is_some_and(|kind| kind != "none") {
            return;
        }
        let (text, prose) = (std::mem::take(&mut self.open), &mut self.extracted.prose);
        match self.styles.role(paragraph) {
            _ if text.trim().is_empty() => {}
            Some(Role::Title) => prose.title(&text),
            Some(Role::Heading(level)) => prose.heading(&text, Some(level)),
            Some(Role::Aside) => self.extracted.omitted += text.len(),
            None if !in_table || is_running_text(&text) => {
                prose.paragraph(&text);
                self.has_prose = true;
            }
            None => self.rows.last_mut().into_iter().for_each(|row| row.push(text.clone())),
        }
    }

    /// A file of another format that stands in the body, as programs that make reports write it.
    fn chunk(&mut self, chunk: &Element) -> Result<()> {
        let target = chunk.attribute("id").and_then(|id| self.links.remove(id)).unwrap_or("");
        let name = target.strip_prefix('/').map_or_else(|| format!("word/{target}"), String::from);
        let bytes = self.archive.part(&name)?;
        match bytes
            .ok_or_else(|| invalid("it is missing"))
            .and_then(|bytes| self.embedded(&name, bytes))
        {
            Ok(document) => {
                for section in document.sections() {
                    self.extracted.prose.heading(section.heading().unwrap_or(""), None);
                    for sentence in &document.sentences()[section.sentences()] {
                        self.extracted.prose.paragraph(sentence.text());
                        self.has_prose = true;
                    }
                }
            }
            Err(error) if error.kind() == ErrorKind::TooLarge => return Err(error),
            Err(error) => self.warn(format!("its part {name:.80} was not read: {error}")),
        }
        self.options.check(Size::Text, self.extracted.prose.size())
    }

    fn embedded(&self, name: &str, bytes: Vec<u8>) -> Result<Document> {
        let options = Options { chunks: self.options.chunks + 1, ..self.options.clone() };
        let content = identify(name, Box::new(&bytes[..]), &options)?.0;
        match content {
            Content::Document(format) if options.chunks <= DEEPEST_CHUNK => {
                Ok(super::read(format, bytes, &options)?.0)
            }
            _ => Err(invalid("it is no document")),
        }
    }

    fn warn(&mut self, warning: String) {
        let warnings = &mut self.extracted.warnings;
        if warnings.len() < 10 && !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    /// Tables are read row by row where there is nothing else.
    fn finish(mut self) -> Extracted {
        self.extracted.prose.paragraph(&self.open);
        for row in self.rows.iter().map(|cells| cells.join(" | ")) {
            match self.has_prose {
                true => self.extracted.omitted += row.len(),
                false => self.extracted.prose.paragraph(&row),
            }
        }
        self.extracted
    }
}
