use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use html_escape::encode_text;
use mrcsum_core::{Document, Summary};

/// A summary, and below it the whole document: the selected sentences marked, each sentence shaded
/// by its score, and TSTR's details linked with the introductory sentences that they support.
pub fn summary(document: &Document, summary: &Summary) -> String {
    let page = Page::new(document, summary);
    format!("<article>\n{}{}{}</article>\n", page.head(), page.details(), page.full_text())
}

struct Page<'a> {
    document: &'a Document,
    summary: &'a Summary,
    /// Keeps anchors apart where one page has many documents.
    prefix: u64,
    /// The details that support each introductory sentence.
    details: BTreeMap<usize, Vec<usize>>,
}

impl<'a> Page<'a> {
    fn new(document: &'a Document, summary: &'a Summary) -> Self {
        let mut hasher = DefaultHasher::new();
        (document.id(), document.text()).hash(&mut hasher);
        let (sentences, mut details) = (summary.sentences(), BTreeMap::<_, Vec<_>>::new());
        for (index, sentence) in sentences.iter().enumerate() {
            if let Some(supported) = sentence.supports().filter(|&other| other < sentences.len()) {
                details.entry(supported).or_default().push(index);
            }
        }
        Self { document, summary, prefix: hasher.finish(), details }
    }

    fn link(&self, arrow: char, index: usize) -> String {
        format!(" <a class=\"link\" href=\"#s{:x}-{index}\">{arrow} {}</a>", self.prefix, index + 1)
    }

    /// A sentence, and a link to its place in the text.
    fn quote(&self, tag: &str, index: usize) -> String {
        let sentence = &self.summary.sentences()[index];
        let source = sentence
            .source()
            .map(|id| format!(" <span class=\"note\">[{}]</span>", encode_text(id)));
        let (text, source) = (encode_text(sentence.text()), source.unwrap_or_default());
        format!("<{tag} dir=\"auto\">{text}{source}{}</{tag}>\n", self.link('↓', index))
    }

    fn head(&self) -> String {
        let Self { document, summary, .. } = self;
        let title = encode_text(document.title().unwrap_or(document.id()));
        let query = summary.query().filter(|_| summary.answered().is_none());
        let query = query.map(|query| format!(" · query: {query}")).unwrap_or_default();
        let about = format!("{} · model: {}{query}", document.id(), summary.model());
        let mut html = format!(
            "<h1 dir=\"auto\">{title}</h1>\n<p class=\"note\">{}</p>\n",
            encode_text(&about)
        );
        for warning in summary.warnings() {
            html += &format!("<p class=\"warning\">{}</p>\n", encode_text(warning));
        }
        if let Some((question, answered)) = summary.query().zip(summary.answered()) {
            let nothing =
                if summary.selected().next().is_none() { "Nothing here answers it. " } else { "" };
            html += &format!(
                "<h2 dir=\"auto\">{}</h2>\n<p class=\"note\">{nothing}Chance of an answer in the text: {:.0}%</p>\n",
                encode_text(question),
                100.0 * answered
            );
        }
        let items: String =
            summary.indices().iter().map(|&index| self.quote("li", index)).collect();
        html + &format!("<ul>\n{items}</ul>\n")
    }

    /// The TSTR paper's figure 4b.
    fn details(&self) -> String {
        if self.details.is_empty() {
            return String::new();
        }
        let mut html = String::from("<h2>From the introduction to its details</h2>\n<dl>\n");
        for (&pointer, details) in &self.details {
            html += &self.quote("dt", pointer);
            html.extend(details.iter().map(|&detail| self.quote("dd", detail)));
        }
        html + "</dl>\n"
    }

    fn full_text(&self) -> String {
        let Self { document, summary, .. } = self;
        let scores = || summary.sentences().iter().map(|sentence| sentence.score());
        let (lowest, highest) = (scores().fold(0.0, f32::min), scores().fold(f32::MIN, f32::max));
        let mut html = String::from(
            "<h2>Full text</h2>\n<p class=\"note\"><mark style=\"--score:1\">In the summary</mark> · \
             <span class=\"shade\" style=\"--score:1\">a high score</span> · \
             <span class=\"shade\" style=\"--score:0.2\">a low one</span></p>\n",
        );
        for section in document.sections() {
            let heading = section.heading().filter(|&heading| Some(heading) != document.title());
            html.extend(heading.map(|heading| format!("<h3>{}</h3>\n", encode_text(heading))));
            html += "<p dir=\"auto\">";
            let (mut previous_end, mut speaker) = (None, None);
            for index in section.sentences() {
                let Some(sentence) = summary.sentences().get(index) else { break };
                let gap =
                    previous_end.and_then(|end| document.text().get(end..sentence.range().start()));
                if gap.is_some_and(|gap| gap.contains('\n')) {
                    html += "</p>\n<p dir=\"auto\">";
                }
                previous_end = Some(sentence.range().end());
                if let Some(name) =
                    sentence.speaker().filter(|&name| speaker.replace(name) != Some(name))
                {
                    html += &format!("<b>{}:</b> ", encode_text(name));
                }
                let shade = (sentence.score() - lowest) / (highest - lowest).max(f32::MIN_POSITIVE);
                html += &self.sentence(index, shade);
            }
            html += "</p>\n";
        }
        html
    }

    fn sentence(&self, index: usize, shade: f32) -> String {
        let sentence = &self.summary.sentences()[index];
        let (open, close) = if sentence.is_selected() {
            ("mark", "mark")
        } else {
            ("span class=\"shade\"", "span")
        };
        let up = sentence.supports().map(|pointer| self.link('↑', pointer));
        let down = self.details.get(&index).into_iter().flatten().map(|&to| self.link('↓', to));
        format!(
            "<{open} id=\"s{:x}-{index}\" style=\"--score:{shade:.2}\" \
             title=\"sentence {}: score {:.3}, rank {}\">{}</{close}>{}\n",
            self.prefix,
            index + 1,
            sentence.score(),
            sentence.rank(),
            encode_text(sentence.text()),
            up.into_iter().chain(down).collect::<String>()
        )
    }
}
