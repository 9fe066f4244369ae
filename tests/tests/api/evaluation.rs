use mrcsum::eval::{Comparison, html};
use mrcsum::formats::Reader;
use mrcsum::{Evaluation, Length, Model, Result};
use mrcsum_tests::TEXT4;
use serde_json::json;

use mrcsum_tests::assert_fails;

const REFERENCES: [&str; 2] = [
    "Repairs will take six weeks.\nThe harbour closed on Monday.",
    "A storm had damaged the north pier.",
];

fn run(evaluation: Evaluation<'_>) -> Result<Comparison> {
    let line =
        |id: usize| format!("{}\n", json!({"id": id, "text": TEXT4, "summary": REFERENCES[id]}));
    let corpus = std::io::Cursor::new(line(0) + &line(1));
    evaluation.run(Reader::new().read("c.jsonl", corpus), |scored| scored)
}

fn score_outputs(name: &str, contents: impl AsRef<[u8]>) -> Result<Comparison> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    let outputs = Reader::new().outputs(folder.path().join(name))?;
    run(Evaluation::new(Length::Auto).with_outputs("<i>theirs", outputs))
}

#[test]
fn the_oracle_keeps_within_the_length() {
    let words = |length| run(Evaluation::new(length).with_oracle()).unwrap().reports()[0].words;
    assert_eq!(
        [Length::Auto, Length::Sentences(1), Length::Ratio(0.25)].map(words),
        [8.5, 6.0, 6.0]
    );
    assert_eq!(words(Length::Words(5)), 5.0);
}

#[test]
fn outputs_in_any_usual_form_get_the_same_scores() {
    // In the other order than the reference's, so that ROUGE-Lsum needs its sentences found.
    let (first, second) =
        ("The harbour closed on Monday. Repairs will take six weeks.", REFERENCES[1]);
    let marked = first.replace(". ", ".<q>");
    let files = [
        (
            "ids.jsonl",
            format!(
                "{}\n{}",
                json!({"id": "1", "summary": second}),
                json!({"ID": 0, "summary": first})
            ),
        ),
        (
            "rows.json",
            json!([{"summary": "x", "prediction": first}, {"summary_text": [second]}]).to_string(),
        ),
        (
            "other.json",
            json!([{"doc_id": 1, "pred": second}, {"doc_id": 0, "pred": first}]).to_string(),
        ),
        ("strings.json", json!([first, second]).to_string()),
        ("test.hypo", format!("{first}\n{second}\n\n")),
        ("windows.txt", format!("\u{feff}{marked}\r\n{second}")),
    ];
    for (name, contents) in files {
        let report = &score_outputs(name, contents).unwrap().reports()[0];
        assert_eq!((report.scores[0].mean, report.scores[3].mean), (100.0, 100.0), "{name}");
        assert_eq!((report.sentences, report.documents_per_second), (1.5, None), "{name}");
    }
}

#[test]
fn outputs_that_may_belong_to_other_documents_are_refused() {
    let row = r#"{"id": 0, "summary": "A."}"#;
    assert_fails(score_outputs("o.txt", "A.\nB.\nC.\n"), &["o.txt", "3 summaries", "2 documents"]);
    assert_fails(score_outputs("o.jsonl", row), &["o.jsonl", "no summary of the document 1"]);
    assert_fails(score_outputs("o.jsonl", [row; 2].join("\n")), &["o.jsonl:2", "same `id`"]);
    assert_fails(
        score_outputs("o.jsonl", format!("{row}\n{{\"summary\": \"\"}}")),
        &["some have none"],
    );
    assert_fails(score_outputs("o.jsonl", r#"{"text": "A."}"#), &["o.jsonl:1", "`summary`"]);
}

#[test]
fn a_report_has_charts_and_keeps_names_as_text() {
    let lead = || Model::load("lead").unwrap();
    let evaluation =
        Evaluation::new(Length::Auto).with_model("<script>", lead()).with_model("<img>", lead());
    let page = html::comparison("<b>", &run(evaluation).unwrap());
    assert_eq!(page.matches("<svg").count(), 6);
    assert!(!["<script", "<img", "<b>"].iter().any(|tag| page.contains(tag)));
    assert!(page.contains("p = 1.0000") && page.contains("tokenizer: compatible; stemmed"));
}

#[test]
fn every_link_of_a_papers_page_has_its_anchor() {
    let document = mrcsum::text::parse(
        "Introduction\nWells run dry. Owls hoot.\n\nResults\nThe wells ran dry in May. Cats nap.",
    );
    let summary = Model::load("paper").unwrap().summarize(&document, Length::Ratio(1.0)).unwrap();
    let page = html::summary(&document, &summary);
    assert!(page.contains("<dt dir=\"auto\">Wells run dry.") && page.contains("↑ 1</a>"));
    assert!(page.contains("--score:1.00"));
    for link in page.split("href=\"#").skip(1).map(|rest| rest.split('"').next().unwrap()) {
        assert_eq!(page.matches(&format!("id=\"{link}\"")).count(), 1, "{link}");
    }
}
