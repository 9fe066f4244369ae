use html_escape::encode_text;
use mrcsum_rouge::Estimate;

use super::chart;
use crate::{Answers, Comparison, Difference, Report};

const MEASURES: [&str; 4] = ["ROUGE-1", "ROUGE-2", "ROUGE-L", "ROUGE-Lsum"];

/// The results of a `comparison` on `corpus`, as tables and charts.
pub fn comparison(corpus: &str, comparison: &Comparison) -> String {
    let reports = comparison.reports();
    let Some(first) = reports.first() else { return String::new() };
    let about = format!("{} documents; {}.", first.documents, comparison.method());
    let mut html = format!(
        "<h1>{}</h1>\n<p class=\"note\">{}</p>\n",
        encode_text(corpus),
        encode_text(&about)
    );
    if let Some(answers) = reports.iter().find_map(|report| report.answers) {
        let cells = |report: &Report| {
            report.answers.iter().flat_map(Answers::cells).map(|(_, cell)| cell).collect()
        };
        html += &table(&answers.cells().map(|(heading, _)| heading), &reports, cells);
    }
    let has_extracts = reports.iter().any(|report| report.extract_f1.is_some());
    let headings: Vec<_> =
        MEASURES.into_iter().chain(has_extracts.then_some("extract F1")).collect();

    let scores = |report: &Report| {
        let extract = has_extracts.then(|| report.extract_f1.map(score).unwrap_or_default());
        let speed = report.documents_per_second.map(|speed| format!("{speed:.1}"));
        let lengths = [report.sentences, report.words].map(|mean| format!("{mean:.1}"));
        let cells = report.scores.map(score).into_iter().chain(extract).chain(lengths);
        cells.chain([speed.unwrap_or_default()]).collect()
    };
    html += &table(&[&headings, &["sentences", "words", "docs/s"][..]].concat(), &reports, scores);
    for (metric, name) in MEASURES.iter().enumerate() {
        let rows: Vec<_> = reports.iter().map(|one| (&*one.model, one.scores[metric])).collect();
        html += &chart::intervals(name, &rows, false);
    }
    if reports.len() == 1 {
        return html;
    }

    html += &format!("<h2>Minus {}, on the same documents</h2>\n", encode_text(&first.model));
    html += &table(&headings, &reports[1..], |report| {
        report.difference.iter().flatten().chain(&report.extract_difference).map(gap).collect()
    });
    for (metric, name) in MEASURES.iter().enumerate().take(2) {
        let rows =
            reports.iter().filter_map(|one| Some((&*one.model, one.difference?[metric].estimate)));
        html += &chart::intervals(&format!("Difference in {name}"), &Vec::from_iter(rows), true);
    }
    html
}

fn table(headings: &[&str], reports: &[Report], cells: impl Fn(&Report) -> Vec<String>) -> String {
    let mut html = format!(
        "<div class=\"wide\"><table>\n<tr><th>model</th><th>{}</th></tr>\n",
        headings.join("</th><th>")
    );
    for report in reports {
        let (model, cells) = (encode_text(&report.model), cells(report).join("</td><td>"));
        html += &format!("<tr><th>{model}</th><td>{cells}</td></tr>\n");
    }
    html + "</table></div>\n"
}

fn score(Estimate { mean, low, high, .. }: Estimate) -> String {
    format!("{mean:.2}<br><span class=\"note\">{low:.2} to {high:.2}</span>")
}

fn gap(difference: &Difference) -> String {
    let (Estimate { mean, low, high, .. }, p) = (difference.estimate, difference.p_value);
    format!("{mean:+.2}<br><span class=\"note\">{low:+.2} to {high:+.2}<br>p = {p:.4}</span>")
}
