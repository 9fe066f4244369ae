//! A mistake costs no file, and gives no wrong score.

use std::fs::File;
use std::io::Read;

use mrcsum_tests::{copy_of, fixture, toy_corpus, toy_recipe};

use crate::Sandbox;

fn sandbox() -> Sandbox {
    Sandbox::new(&[
        ("c.jsonl", &toy_corpus(6, 1)),
        ("out", "Mine."),
        ("recipe.toml", &toy_recipe("")),
    ])
}

#[test]
fn a_run_in_which_nothing_succeeds_leaves_its_output_file_alone() {
    let sandbox = sandbox();
    for command in [
        "summarize c.jsonl -m lead --text-field txet",
        "summarize c.jsonl -m lead --text-field txet --format json --errors inline",
        "label c.jsonl --summary-field smmary",
    ] {
        sandbox.run(&format!("{command} -o out")).ends(1, &["the record has no"]);
        assert_eq!(sandbox.read("out"), "Mine.");
    }
}

#[test]
fn nothing_that_a_run_reads_is_written_over() {
    let (sandbox, model) = (sandbox(), copy_of("stored/v1/model"));
    let model = model.path().display();
    sandbox
        .run(&format!("summarize c.jsonl -m {model} -o {model}/weights.safetensors"))
        .ends(2, &["would be read"]);

    let sandbox = Sandbox::new(&[("a.txt", "It rained."), ("a.summary.txt", "Mine.")]);
    sandbox.run("summarize a.txt a.summary.txt -m lead --output-dir .").ends(0, &[]);
    assert_eq!(
        [sandbox.read("a.summary.txt"), sandbox.read("a-2.summary.txt")],
        ["Mine.", "It rained.\n"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn standard_output_may_not_be_appended_to_an_input() {
    let sandbox = sandbox();
    let corpus = File::options().append(true).open(sandbox.path("c.jsonl")).unwrap();
    let output = sandbox.command("label c.jsonl").stdout(corpus).output().unwrap();
    assert_eq!((output.status.code(), sandbox.read("c.jsonl")), (Some(2), toy_corpus(6, 1)));
}

#[test]
fn evaluate_respects_another_runs_lock() {
    let sandbox = sandbox();
    let held = File::open(sandbox.path("out")).unwrap();
    held.lock().unwrap();
    sandbox.run("evaluate c.jsonl -m lead -o out").ends(2, &["another run"]);
    drop(held);
    assert_eq!(sandbox.read("out"), "Mine.");
}

#[test]
fn an_output_named_gz_is_gzipped_and_can_be_resumed() {
    let sandbox = sandbox();
    sandbox.run("label c.jsonl -o out.gz --resume").ends(0, &[]);
    let (whole, mut text) = (std::fs::read(sandbox.path("out.gz")).unwrap(), String::new());
    flate2::read::MultiGzDecoder::new(&whole[..]).read_to_string(&mut text).unwrap();
    assert_eq!(text, sandbox.run("label c.jsonl").out);
    for kept in [whole.len() / 2, whole.len()] {
        std::fs::write(sandbox.path("out.gz"), &whole[..kept]).unwrap();
        sandbox.run("label c.jsonl -o out.gz --resume").ends(0, &[]);
        assert_eq!(std::fs::read(sandbox.path("out.gz")).unwrap(), whole);
    }
}

#[test]
fn nothing_is_scored_that_is_not_the_systems_own_summary() {
    let row =
        r#"{"id": 1, "text": "It rained. We left.", "summary": "It rained.", "bart": "We left."}"#;
    let sandbox = Sandbox::new(&[
        ("c.jsonl", row),
        ("twice.jsonl", &format!("{row}\n{row}")),
        ("perfect.jsonl", r#"{"id": 1, "summary": "It rained."}"#),
        ("pairs.jsonl", r#"{"reference": null, "candidate": ""}"#),
    ]);
    assert_eq!(
        sandbox.run("evaluate c.jsonl -m c.jsonl").ends(1, &["is the reference", "bart"]).out,
        ""
    );
    assert!(sandbox.run("evaluate c.jsonl -m perfect.jsonl").ends(0, &[]).out.contains("100.00"));
    sandbox.run("evaluate twice.jsonl -m perfect.jsonl").ends(1, &["has this id"]);
    assert_eq!(sandbox.run("rouge pairs.jsonl").ends(1, &["both empty"]).out, "");
}

#[test]
fn an_empty_document_is_skipped_in_training_and_evaluation() {
    let (sandbox, empty) = (sandbox(), r#"{"text": "", "summary": "It rained."}"#);
    std::fs::write(sandbox.path("c.jsonl"), toy_corpus(6, 1) + empty).unwrap();
    for command in ["evaluate c.jsonl -m lead -q", "label c.jsonl"] {
        sandbox.run(command).ends(0, &["6 done, 0 failed, 1 empty and skipped"]);
    }
    sandbox.pipe("evaluate - -m lead", empty).ends(1, &["every document is empty"]);
    let train = "train recipe.toml --train c.jsonl --validation c.jsonl -o model --resume";
    sandbox.run(train).ends(0, &["empty documents skipped: 1"]);

    std::fs::remove_file(sandbox.path("model/weights.safetensors")).unwrap();
    sandbox.run(train).ends(1, &["model is lost", "weights.safetensors"]);
}

#[test]
fn a_damaged_cache_changes_no_score() {
    let (sandbox, [model, encoder]) =
        (sandbox(), ["stored/v1/model", "encoders/bert"].map(fixture));
    let command = format!(
        "evaluate c.jsonl -m {} --encoder {} --cache states",
        model.display(),
        encoder.display()
    );
    sandbox.run(&command).ends(0, &[]);
    let first =
        |folder: std::path::PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let entry = first(first(sandbox.path("states")));
    let states = std::fs::read(&entry).unwrap();
    std::fs::write(&entry, vec![0; states.len()]).unwrap();
    sandbox.run(&command).ends(0, &[]);
    assert_eq!(std::fs::read(&entry).unwrap(), states);
}

#[test]
fn a_huge_limit_on_sentences_is_no_limit() {
    let rows = |limit| {
        sandbox().run(&format!("label c.jsonl --method beam --max-sentences {limit}")).rows()
    };
    assert_eq!(rows(u32::MAX as u64 * 1000)[0]["extract"], rows(6)[0]["extract"]);
}

#[test]
fn no_message_drives_the_terminal() {
    let output = sandbox().run("summarize \u{1b}[2Jgone.txt -m lead").ends(1, &["gone.txt"]);
    assert!(!output.err.contains('\u{1b}'));
}

#[test]
fn a_flag_that_the_model_cannot_use_gets_a_warning() {
    let warnings = ["--int8 has no effect", "--query has no effect"];
    sandbox().run("summarize out -m paper --int8 --query textrank").ends(0, &warnings);
    sandbox().run("evaluate c.jsonl -m lead --int8 --query textrank").ends(0, &warnings);
    sandbox().run("summarize out -m lexrank --title Mine").ends(0, &["--title has no effect"]);
    assert_eq!(sandbox().run("summarize out -m lite --title Mine").err, "");
}

#[test]
fn a_transcripts_speakers_are_shown_beside_their_words() {
    let sandbox = Sandbox::new(&[("a.vtt", "WEBVTT\n\n00:02.500 --> 00:04.000\n<v Ann>We agree.")]);
    assert_eq!(sandbox.run("summarize a.vtt -m lead").out, "Ann: We agree.\n");
    let row = &sandbox.run("summarize a.vtt -m lead --format json").rows()[0]["sentences"][0];
    assert_eq!(
        serde_json::json!([row["speaker"], row["time"], row["text"]]),
        serde_json::json!(["Ann", 2.5, "We agree."])
    );
}
