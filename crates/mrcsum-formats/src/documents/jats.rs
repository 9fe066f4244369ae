//! JATS, the XML of PubMed Central and of most journals.

use mrcsum_text::Prose;

use super::Extracted;
use super::xml::Element;

const SPACED: &[&str] = &["p", "break", "list-item", "title", "term"];

#[rustfmt::skip]
fn is_hidden(element: &Element) -> bool {
    // A raised reference number would run into its word.
    element.name == "sup" && element.find("xref").is_some()
        || element.name == "xref" && (element.find("sup").is_some() || element.attribute("ref-type") == Some("fn"))
        || matches!(
            element.name.as_str(),
            "fig" | "fig-group" | "table-wrap" | "table-wrap-group" | "array" | "disp-formula" | "tex-math"
                | "annotation" | "code" | "preformat" | "supplementary-material" | "media" | "graphic"
                | "fn" | "fn-group" | "ref-list" | "label" | "object-id" | "caption" | "glossary" | "kwd-group"
        )
}

fn text(element: &Element) -> String {
    element.text(is_hidden, SPACED)
}

pub(super) fn read(article: &Element, keeps_all: bool) -> Extracted {
    let (mut prose, meta) = (Prose::new(), article.find("front/article-meta"));
    if let Some(title) = meta.and_then(|meta| meta.find("title-group/article-title")) {
        prose.title(&text(title));
    }
    // The others are teasers and summaries for lay readers.
    let summary = meta.and_then(|meta| {
        meta.named("abstract").min_by_key(|one| one.attribute("abstract-type").is_some())
    });
    let summary = summary.map(|summary| {
        summary.text(|element| is_hidden(element) || element.name == "title", SPACED)
    });
    let body = article.find("body").filter(|body| !text(body).trim().is_empty());
    if let Some(summary) = summary.as_ref().filter(|_| keeps_all || body.is_none()) {
        prose.heading("Abstract", Some(1));
        prose.paragraph(summary);
    }
    body.iter().for_each(|body| add(body, 0, &mut prose));
    for part in article.find("back").into_iter().flat_map(Element::elements) {
        match part.name.as_str() {
            "app-group" => add(part, 0, &mut prose),
            "ack" if keeps_all => add(part, 1, &mut prose),
            _ => {}
        }
    }
    Extracted { prose, summary, ..Extracted::default() }
}

fn add(parent: &Element, level: usize, prose: &mut Prose) {
    for element in parent.elements().filter(|element| !is_hidden(element)) {
        match element.name.as_str() {
            "title" if matches!(parent.name.as_str(), "sec" | "app" | "ack") => {
                prose.heading(&text(element), Some(level))
            }
            "sec" | "app" => add(element, level + 1, prose),
            "p" => prose.paragraph(&text(element)),
            _ => add(element, level, prose),
        }
    }
}
