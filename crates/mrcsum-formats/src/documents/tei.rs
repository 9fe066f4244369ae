//! TEI, as GROBID makes it of a paper's PDF.

use mrcsum_text::Prose;

use super::Extracted;
use super::xml::Element;

const SPACED: &[&str] = &["p", "s", "lb", "item"];

fn is_hidden(element: &Element) -> bool {
    matches!(element.name.as_str(), "figure" | "table" | "formula" | "note" | "listBibl")
        || element.name == "ref" && element.attribute("type") == Some("foot")
}

pub(super) fn read(root: &Element, keeps_all: bool) -> Extracted {
    let mut prose = Prose::new();
    if let Some(title) = root.find("teiHeader/fileDesc/titleStmt/title") {
        prose.title(&title.text(is_hidden, SPACED));
    }
    let summary = root.find("teiHeader/profileDesc/abstract");
    let summary = summary.map(|summary| {
        summary.text(|element| is_hidden(element) || element.name == "head", SPACED)
    });
    let body =
        root.find("text/body").filter(|body| !body.text(is_hidden, SPACED).trim().is_empty());
    if let Some(summary) = summary.as_ref().filter(|_| keeps_all || body.is_none()) {
        prose.heading("Abstract", Some(1));
        prose.paragraph(summary);
    }
    body.iter().for_each(|body| add(body, &mut prose));
    for part in root.find("text/back").into_iter().flat_map(Element::elements) {
        if keeps_all || part.attribute("type") == Some("annex") {
            add(part, &mut prose);
        }
    }
    Extracted { prose, summary, ..Extracted::default() }
}

fn add(parent: &Element, prose: &mut Prose) {
    for element in parent.elements().filter(|element| !is_hidden(element)) {
        match element.name.as_str() {
            // GROBID does not nest sections, so only their numbers show their depth.
            "head" => prose.heading(
                &format!(
                    "{} {}",
                    element.attribute("n").unwrap_or(""),
                    element.text(is_hidden, SPACED)
                ),
                None,
            ),
            "p" | "item" => prose.paragraph(&element.text(is_hidden, SPACED)),
            _ => add(element, prose),
        }
    }
}
