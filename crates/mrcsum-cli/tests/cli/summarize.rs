use std::process::Stdio;

use mrcsum_tests::{TEXT4, toy_corpus};
use serde_json::json;

use crate::Sandbox;

#[test]
fn standard_input_gives_a_sentence_a_line_and_nothing_else() {
    let output = Sandbox::new(&[]).pipe("summarize --model lead --sentences 2", TEXT4).ends(0, &[]);
    assert_eq!(
        (&*output.out, &*output.err),
        ("The harbour closed on Monday.\nA storm had damaged the north pier.\n", "")
    );
}

#[test]
fn json_lists_every_sentence_with_byte_offsets() {
    let sandbox = Sandbox::new(&[(
        "a.txt",
        "Café prices rose. 물가가\n올랐다. Rents fell.".replace('\n', "  ").as_str(),
    )]);
    let rows =
        sandbox.run("summarize a.txt --model lead --sentences 1 --format json").ends(0, &[]).rows();
    let sentences = json!([
        {"index": 0, "text": "Café prices rose.", "start": 0, "end": 18, "score": 1.0, "rank": 1, "selected": true, "section": null, "supports": null, "source": null},
        {"index": 1, "text": "물가가 올랐다.", "start": 19, "end": 40, "score": 0.5, "rank": 2, "selected": false, "section": null, "supports": null, "source": null},
        {"index": 2, "text": "Rents fell.", "start": 41, "end": 52, "score": 0.33333334, "rank": 3, "selected": false, "section": null, "supports": null, "source": null},
    ]);
    let expected = json!({"id": "a.txt", "model": "lead", "title": null, "query": null, "answered": null, "summary": "Café prices rose.", "sentences": sentences, "warnings": []});
    assert_eq!(rows, [expected]);
}

#[test]
fn the_title_is_the_query() {
    let sandbox = Sandbox::new(&[("a.txt", TEXT4)]);
    let row = &sandbox.run("summarize a.txt --model lite --title Ferries --format json").rows()[0];
    assert_eq!((&row["title"], &row["query"]), (&json!("Ferries"), &json!("Ferries")));
    let row = &sandbox.run("summarize a.txt --model lite --format json").rows()[0];
    assert_eq!(row["query"].as_str().unwrap().split(' ').count(), 5);
}

#[test]
fn a_failed_input_is_reported_and_the_rest_go_on() {
    let sandbox = Sandbox::new(&[
        ("a.txt", TEXT4),
        ("empty.txt", " \n"),
        ("c.jsonl", "{\"id\": \"x\", \"text\": \"One.\"}\nnot json\n"),
    ]);
    let output =
        sandbox.run("summarize a.txt missing.txt empty.txt c.jsonl --model lead --sentences 1");
    let output = output
        .ends(1, &["missing.txt: ", "empty.txt: the document is empty", "c.jsonl:2: invalid JSON"]);
    assert_eq!(output.out, "==> a.txt <==\nThe harbour closed on Monday.\n\n==> x <==\nOne.\n\n");
    sandbox
        .run("summarize a.txt --model lite --words 3")
        .ends(1, &["a.txt: no sentence fits in 3 words"]);
    sandbox.run("summarize a.txt --model nwes").ends(2, &["`nwes`", "news, lite"]);
}

#[test]
fn wrong_usage_ends_with_status_2_before_any_work() {
    let sandbox = Sandbox::new(&[("a.txt", TEXT4)]);
    for flags in [
        "--sentences 1 --words 9",
        "--sentences 0",
        "--ratio 2",
        "--resume",
        "--with-text",
        "--device cuda",
        "--threads 0",
        "--output a.txt",
    ] {
        assert_eq!(sandbox.run(&format!("summarize a.txt {flags}")).ends(2, &["error"]).out, "");
    }
    sandbox.run("summarize . --output-dir out").ends(2, &["read as the input"]);
    if cfg!(target_os = "linux") {
        let redirected = sandbox
            .command("summarize --output a.txt")
            .stdin(std::fs::File::open(sandbox.path("a.txt")).unwrap())
            .output();
        assert_eq!(redirected.unwrap().status.code(), Some(2));
    }
    assert_eq!(sandbox.read("a.txt"), TEXT4);
}

#[test]
fn a_batch_on_any_threads_gives_what_each_document_gets_alone() {
    let corpus = toy_corpus(40, 1);
    let sandbox = Sandbox::new(&[]);
    let run = |threads: usize, input: &str| {
        sandbox
            .pipe(&format!("summarize --model lite --format json --threads {threads}"), input)
            .ends(0, &[])
            .rows()
    };
    let rows = run(3, &corpus);
    assert_eq!(rows, run(1, &corpus));
    assert_eq!(rows[17], run(2, corpus.lines().nth(17).unwrap())[0]);
    assert!(
        rows.iter().enumerate().all(|(index, row)| row["id"].as_str() == Some(&index.to_string()))
    );
}

#[test]
fn each_document_gets_a_file_of_its_own_inside_the_folder() {
    let corpus: String = [("../up", "One."), ("UP", "Two."), ("", "Three.")]
        .map(|(id, text)| format!("{}\n", json!({"id": id, "text": text})))
        .concat();
    let sandbox = Sandbox::new(&[("c.jsonl", &corpus)]);
    sandbox.run("summarize c.jsonl --model lead --output-dir out").ends(0, &[]);
    assert_eq!(
        ["up", "UP-2", "document"].map(|name| sandbox.read(&format!("out/{name}.summary.txt"))),
        ["One.\n", "Two.\n", "Three.\n"]
    );
}

#[test]
fn a_documents_text_stays_text() {
    let record = json!({"id": "<i>", "title": "<img src=x>", "text": "It ran <script>alert(1)</script> & \u{1b}[2J stopped."}).to_string();
    let sandbox = Sandbox::new(&[]);
    let page = sandbox.pipe("summarize --model lite --format html", &record).ends(0, &[]).out;
    assert!(
        page.starts_with("<!doctype html>")
            && page.ends_with("</html>\n")
            && page.contains("&lt;script&gt;")
    );
    assert!(!["<script", "<img", "<i>"].iter().any(|tag| page.contains(tag)));
    assert!(!sandbox.pipe("summarize --model lite", &record).out.contains('\u{1b}'));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new(&[("c.jsonl", &toy_corpus(500, 1))]);
    let mut child = sandbox
        .command("summarize c.jsonl --model lead --format json")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_pdfs_sentences_have_pages_and_offsets_into_the_extracted_text() {
    let sandbox = Sandbox::new(&[]);
    for name in ["wells.pdf", "scanned.pdf", "wells.html"] {
        std::fs::copy(mrcsum_tests::fixture("files").join(name), sandbox.path(name)).unwrap();
    }
    let line = "summarize wells.pdf scanned.pdf wells.html --model lead --format json --with-text";
    let rows = sandbox.run(line).ends(1, &["scanned.pdf", "OCR"]).rows();
    let (last, text) = (&rows[0]["sentences"][4], rows[0]["text"].as_str().unwrap());
    let [start, end] = ["start", "end"].map(|edge| last[edge].as_u64().unwrap() as usize);
    assert_eq!((last["text"].as_str(), last["page"].as_u64()), (Some(&text[start..end]), Some(1)));
    assert!(rows[1]["sentences"][4].get("page").is_none());
    assert_eq!(sandbox.run("extract wells.pdf").out, format!("{text}\n"));
    let all = sandbox.run("summarize wells.pdf --model lead --format json --all-sections").rows();
    assert_eq!(all[0]["sentences"][6]["page"], 2);
}
