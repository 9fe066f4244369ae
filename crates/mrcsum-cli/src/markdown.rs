//! A summary as Markdown, under its document's headings.

use mrcsum::{Document, ScoredSentence, Section, Summary};

/// Under the document's title, or else `name` if one is given. Of several, each has its own title or id.
pub(crate) fn summary(document: &Document, summary: &Summary, name: Option<&str>) -> String {
    if document.passages().is_empty() {
        return outline(document, summary.sentences(), name);
    }
    let parts = document.split().zip(document.passages()).filter_map(|(part, passage)| {
        let own = &summary.sentences()[passage.sentences()];
        own.iter().any(ScoredSentence::is_selected).then(|| outline(&part, own, Some(passage.id())))
    });
    Vec::from_iter(parts).join("\n")
}

/// A list under each heading that leads to a selected sentence.
fn outline(document: &Document, sentences: &[ScoredSentence], name: Option<&str>) -> String {
    let title = document.title().or(name);
    let mut blocks = Vec::from_iter(title.map(|title| format!("# {}\n", escape(title))));
    // The headings above this place that are not yet written.
    let mut pending = Vec::<&Section>::new();
    for section in document.sections() {
        pending.retain(|above| (1..section.level()).contains(&above.level()));
        pending
            .extend(section.heading().filter(|&heading| Some(heading) != title).and(Some(section)));
        let selected = sentences[section.sentences()].iter().filter(|one| one.is_selected());
        let list = String::from_iter(selected.map(item));
        if !list.is_empty() {
            blocks.extend(pending.drain(..).map(heading).chain([list]));
        }
    }
    blocks.join("\n")
}

fn heading(section: &Section) -> String {
    let marks = "#".repeat(1 + section.level().clamp(1, 5));
    format!("{marks} {}\n", escape(section.heading().unwrap_or_default()))
}

fn item(sentence: &ScoredSentence) -> String {
    let speaker = sentence.speaker().map(|name| format!("**{}:** ", escape(name)));
    let place = sentence.source().map(escape).or(sentence.page().map(|page| format!("p. {page}")));
    let place = place.map(|place| format!(" *({place})*"));
    format!(
        "- {}{}{}\n",
        speaker.unwrap_or_default(),
        unlisted(escape(sentence.text())),
        place.unwrap_or_default()
    )
}

/// `text` on one line, with nothing that could be taken for markup.
fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.trim().chars().map(|c| if c.is_whitespace() { ' ' } else { c }) {
        escaped.extend("\\`*_[]<>&|~$#".contains(c).then_some('\\').into_iter().chain([c]));
    }
    escaped
}

/// `text` with no opening that would start a list, whose mark comes after nothing or after digits.
fn unlisted(mut text: String) -> String {
    let mark = text.find(|c: char| !c.is_ascii_digit());
    if let Some(at) = mark.filter(|&at| text[at..].starts_with(['-', '+', '.', ')'])) {
        text.insert(at, '\\');
    }
    text
}
