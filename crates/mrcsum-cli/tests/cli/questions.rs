use mrcsum_tests::{TEXT4, fixture};
use serde_json::{Value, json};

use crate::{Output, Sandbox};

fn ask(sandbox: &Sandbox, line: &str, question: &str) -> Output {
    let mut command = sandbox.command(line);
    command.args(["--question", question]);
    Output::of(command, "")
}

fn corpus(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn a_question_keeps_what_answers_it_which_may_be_nothing() {
    let sandbox = Sandbox::new(&[("a.txt", TEXT4)]);
    let line = "summarize a.txt --model bm25";
    let found = ask(&sandbox, line, "How many weeks will repairs take?").ends(0, &[]);
    assert_eq!((&*found.out, &*found.err), ("Repairs will take six weeks.\n", ""));

    let other = "Who painted the chapel?";
    assert_eq!(ask(&sandbox, line, other).ends(0, &["a.txt: nothing here answers it"]).out, "");
    let row = &ask(&sandbox, &format!("{line} --format json"), other).ends(0, &[]).rows()[0];
    assert_eq!((&row["summary"], &row["query"]), (&json!(""), &json!(other)));
    assert!(row["answered"].as_f64().unwrap() < 0.5);
    assert_eq!(ask(&sandbox, &format!("{line} --sentences 2"), other).out.lines().count(), 2);

    let page = ask(&sandbox, &format!("{line} --format html"), "<b>Who?").ends(0, &[]).out;
    assert!(page.contains("&lt;b&gt;Who?</h2>") && page.contains("Nothing here answers it"));
}

#[test]
fn a_question_that_cannot_be_asked_is_wrong_usage() {
    let sandbox = Sandbox::new(&[("a.txt", TEXT4)]);
    ask(&sandbox, "summarize a.txt", " ").ends(2, &["--question is empty"]);
    ask(&sandbox, "summarize a.txt -m lite", "Why?").ends(2, &["`lite` cannot take a question"]);
    sandbox.run("summarize a.txt -m bm25").ends(1, &["a.txt", "needs a question", "--question"]);
    sandbox.run("summarize a.txt -m lead --threshold 2").ends(2, &["from 0 to 1"]);
    sandbox.run("summarize a.txt -m lead --errors inline").ends(2, &["--format json"]);
}

#[test]
fn only_a_model_that_needs_a_question_reads_it_unasked() {
    let record = json!({"text": TEXT4, "question": "Which dock?", "ask": "Which pier?"});
    let sandbox = Sandbox::new(&[("c.jsonl", &corpus(&[record]))]);
    let query = |flags: &str| {
        let output = sandbox.run(&format!("summarize c.jsonl --format json {flags}"));
        output.ends(0, &[]).rows()[0]["query"].clone()
    };
    assert_eq!(query("-m bm25"), "Which dock?");
    assert_eq!(query("-m bm25 --question-field ask"), "Which pier?");
    assert_eq!(query("-m lead"), Value::Null);
    sandbox.run("summarize c.jsonl -m bm25 --question-field query").ends(1, &["query"]);
}

#[test]
fn passages_are_ranked_together_and_named() {
    let documents = json!([
        {"id": "storm", "title": "Storm", "text": TEXT4},
        {"text": "Gulls sat. The ferry leaves at noon."},
    ]);
    let record = json!({"question": "When does the noon ferry leave?", "documents": documents});
    let sandbox = Sandbox::new(&[("c.jsonl", &corpus(&[record]))]);
    let line = "summarize c.jsonl -m bm25 --sentences 2";
    assert_eq!(
        sandbox.run(line).ends(0, &[]).out,
        "[storm] Ferries will use the river dock until then.\n[1] The ferry leaves at noon.\n"
    );
    let row = &sandbox.run(&format!("{line} --format json --with-text")).rows()[0];
    let best = &row["sentences"][5];
    assert_eq!(json!([best["rank"], best["source"], best["start"]]), json!([1, "1", 11]));
    assert_eq!(row["documents"][1], json!({"id": "1", "text": documents[1]["text"]}));
}

#[test]
fn each_record_of_a_pipe_has_its_own_length_and_its_own_line() {
    let record = |id: &str, options: Value| json!({"id": id, "text": TEXT4, "options": options});
    let records = [
        record("a", json!({"sentences": 1})),
        record("b", json!({"sentence": 1})),
        record("c", json!({"threshold": 0.3})),
        record("d", Value::Null),
        record("e", json!({"tokens": 1})),
    ];
    let line =
        "summarize -m lead --sentences 2 --format json --options-field options --errors inline";
    let rows = Sandbox::new(&[]).pipe(line, &(corpus(&records) + "{\n")).ends(1, &[]).rows();
    let lengths = rows.iter().map(|row| row["summary"].as_str().map(|text| text.lines().count()));
    assert_eq!(Vec::from_iter(lengths), [Some(1), None, Some(3), Some(2), None, None]);
    assert_eq!((&rows[1]["id"], &rows[4]["id"]), (&json!("b"), &json!("e")));
    assert!(rows[1]["error"].as_str().unwrap().contains("unknown field `sentence`"));
}

#[test]
fn tokens_are_counted_by_the_tokenizer_that_is_named() {
    let sandbox = Sandbox::new(&[("a.txt", "The storm closed the pier. The pier was closed.")]);
    std::fs::copy(fixture("encoders/bert/tokenizer.json"), sandbox.path("t.json")).unwrap();
    let lines = |flags: &str| {
        sandbox.run(&format!("summarize a.txt -m lead {flags}")).ends(0, &[]).out.lines().count()
    };
    // They have 6 and 5 tokens. The estimate is 7, 1 for the line break, and 5.
    let counted = "--budget-tokenizer t.json --tokens";
    assert_eq!([10, 11].map(|tokens| lines(&format!("{counted} {tokens}"))), [1, 2]);
    assert_eq!([12, 13].map(|tokens| lines(&format!("--tokens {tokens}"))), [1, 2]);
    sandbox.run("summarize a.txt -m lead --budget-tokenizer no.json").ends(2, &["no.json"]);
}

#[test]
fn evaluate_scores_answers_as_by_hand() {
    let record = |question, extract: &[usize]| json!({"text": TEXT4, "question": question, "extract": extract});
    let records = [
        record("How many weeks will repairs take?", &[2]),
        record("Which pier had storm damage?", &[1, 3]),
        record("Who painted the chapel?", &[]),
    ];
    let sandbox = Sandbox::new(&[("c.jsonl", &corpus(&records))]);
    let line = "evaluate c.jsonl -m lead -m bm25";
    let rows = sandbox.run(&format!("{line} --format json")).ends(0, &[]).rows();
    let near = |row: usize, path: &str, expected: f64| {
        let found = rows[row]["questions"].pointer(path).unwrap().as_f64().unwrap();
        assert!((found - expected).abs() < 1e-6, "{row} {path}: {found}");
    };
    // The lead ranks the evidence third, and second and fourth. BM25: first, and first and fourth.
    near(0, "/map/mean", 100.0 * (1.0 / 3.0 + 0.5) / 2.0);
    near(0, "/precision_at_1/mean", 0.0);
    near(0, "/balanced_accuracy", 50.0);
    near(1, "/map/mean", 100.0 * (1.0 + 0.75) / 2.0);
    near(1, "/evidence_kept", 75.0);
    near(1, "/words_kept", 100.0 * (5.0 + 7.0) / 50.0);
    near(1, "/balanced_accuracy", 100.0);
    assert!(sandbox.run(line).out.contains("questions: 2 with an answer, 1 without"));
}
