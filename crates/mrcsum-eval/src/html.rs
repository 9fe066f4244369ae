//! Self-contained pages with no scripts. All text from documents and models is escaped.
//!
//! A page is [`START`], any number of fragments, and [`END`], so it can be written as it grows.

use html_escape::encode_text;
use mrcsum_core::{Document, Summary};
use mrcsum_rouge::Estimate;

use crate::Report;

/// The beginning of a page.
pub const START: &str = concat!(
    "<!doctype html>\n<html>\n<head>\n<meta charset=\"utf-8\">\n",
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n",
    "<title>mrcsum</title>\n<style>\n",
    include_str!("page.css"),
    "</style>\n</head>\n<body>\n"
);

/// The end of a page.
pub const END: &str = "</body>\n</html>\n";

/// A summary, and below it the whole document with the selected sentences marked.
pub fn summary(document: &Document, summary: &Summary) -> String {
    let mut html =
        format!("<article>\n<h1>{}</h1>\n", encode_text(document.title().unwrap_or(document.id())));
    let query = summary.query().map(|query| format!(" · query: {query}")).unwrap_or_default();
    let about = format!("{} · model: {}{query}", document.id(), summary.model());
    html += &format!("<p class=\"note\">{}</p>\n", encode_text(&about));
    html.extend(
        summary
            .warnings()
            .iter()
            .map(|warning| format!("<p class=\"warning\">{}</p>\n", encode_text(warning))),
    );
    html += "<ul>\n";
    html.extend(
        summary
            .selected()
            .map(|sentence| format!("<li dir=\"auto\">{}</li>\n", encode_text(sentence.text()))),
    );
    html += "</ul>\n<h2>Full text</h2>\n";
    for section in document.sections() {
        let heading = section.heading().filter(|&heading| Some(heading) != document.title());
        html.extend(heading.map(|heading| format!("<h3>{}</h3>\n", encode_text(heading))));
        html += "<p dir=\"auto\">";
        let mut previous_end = None;
        for sentence in summary.sentences().get(section.sentences()).unwrap_or_default() {
            let gap =
                previous_end.and_then(|end| document.text().get(end..sentence.range().start()));
            if gap.is_some_and(|gap| gap.contains('\n')) {
                html += "</p>\n<p dir=\"auto\">";
            }
            previous_end = Some(sentence.range().end());
            let tag = if sentence.is_selected() { "mark" } else { "span" };
            let (score, rank, text) =
                (sentence.score(), sentence.rank(), encode_text(sentence.text()));
            html += &format!("<{tag} title=\"score {score:.3}, rank {rank}\">{text}</{tag}>\n");
        }
        html += "</p>\n";
    }
    html + "</article>\n"
}

/// A table of the results of a comparison on `corpus`. `method` says how ROUGE was set.
pub fn comparison(corpus: &str, reports: &[Report], method: &str) -> String {
    let cells = |estimates: &[Estimate; 4], mean: fn(f64) -> String| {
        let cell = |e: &Estimate| {
            format!(
                "<td>{}<br><span class=\"note\">{:.2} to {:.2}</span></td>",
                mean(e.mean),
                e.low,
                e.high
            )
        };
        estimates.iter().map(cell).collect::<String>()
    };
    let mut html = format!("<h1>{}</h1>\n<table>\n", encode_text(corpus));
    html += "<tr><th>model</th><th>ROUGE-1</th><th>ROUGE-2</th><th>ROUGE-L</th><th>ROUGE-Lsum</th><th>words</th></tr>\n";
    for report in reports {
        let scores = cells(&report.scores, |mean| format!("{mean:.2}"));
        html += &format!(
            "<tr><th>{}</th>{scores}<td>{:.1}</td></tr>\n",
            encode_text(&report.model),
            report.words
        );
        if let Some(difference) = &report.difference {
            let (first, gaps) =
                (encode_text(&reports[0].model), cells(difference, |mean| format!("{mean:+.2}")));
            html += &format!("<tr><td class=\"note\">minus {first}</td>{gaps}<td></td></tr>\n");
        }
    }
    let documents = reports.first().map_or(0, |report| report.documents);
    html + &format!(
        "</table>\n<p class=\"note\">Mean F1 over {documents} documents, {}, with 95% bootstrap intervals.</p>\n",
        encode_text(method)
    )
}
