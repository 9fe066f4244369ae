use mrcsum_tests::{TEXT4, toy_corpus, toy_recipe};
use serde_json::json;

use crate::Sandbox;

#[test]
fn keywords_are_listed_best_first() {
    let sandbox = Sandbox::new(&[(
        "a.txt",
        "Filters clean the water. The filter in the tank is new. Filtering takes an hour.",
    )]);
    assert_eq!(sandbox.run("keywords a.txt --count 1").ends(0, &[]).out, "filter\n");
    assert_eq!(
        sandbox.run("keywords a.txt --count 1 --format json").rows(),
        [json!({"id": "a.txt", "keywords": [{"text": "filter", "score": 1.0}]})]
    );
}

#[test]
fn rouge_gives_pairs_or_means_and_states_its_method() {
    let pairs = ["red kites", "red fox", ""].map(|candidate| {
        format!("{}\n", json!({"id": candidate, "reference": "red kite", "candidate": candidate}))
    });
    let sandbox = Sandbox::new(&[
        ("p.jsonl", &pairs.concat()),
        ("k.jsonl", r#"{"reference": "사과 3개", "candidate": "기차 3대"}"#),
    ]);
    let rows = sandbox.run("rouge p.jsonl --format json").ends(0, &[]).rows();
    assert_eq!(
        (&rows[1]["id"], &rows[1]["rougeLsum"]),
        (&json!("red fox"), &json!({"precision": 0.5, "recall": 0.5, "f1": 0.5}))
    );
    assert_eq!(sandbox.run("rouge p.jsonl --format json --no-stem").rows()[0]["rouge1"]["f1"], 0.5);
    let table = sandbox.run("rouge p.jsonl").out;
    assert!(
        table.contains("rouge1        50.00   50.00   50.00")
            && table.contains("tokenizer: compatible; stemmed"),
        "{table}"
    );
    sandbox.run("rouge k.jsonl --tokenizer compatible").ends(0, &["warning: k.jsonl:1"]);
    sandbox.pipe("rouge -", r#"{"reference": "a"}"#).ends(1, &["-:1", "`candidate`"]);
}

#[test]
fn label_records_its_settings_and_counts_what_got_none() {
    let corpus = ["A storm had damaged the north pier.", "Zebras graze."]
        .map(|summary| format!("{}\n", json!({"text": TEXT4, "summary": summary})));
    let rows = Sandbox::new(&[])
        .pipe("label - --method greedy", &corpus.concat())
        .ends(0, &["with no label: 1"])
        .rows();
    assert_eq!((&rows[0]["extract"], &rows[1]["extract"]), (&json!([1]), &json!([])));
    assert_eq!(
        (&rows[0]["sentences"][2], &rows[0]["labeler"]["method"]),
        (&json!("Repairs will take six weeks."), &json!("greedy"))
    );
}

#[test]
fn a_model_labels_bare_text_for_training() {
    let bare = toy_corpus(6, 1).replace("\"summary\"", "\"unread\"");
    let sandbox = Sandbox::new(&[("bare.jsonl", &bare), ("r.toml", &toy_recipe(""))]);
    let line = "label bare.jsonl --method model --model lite --max-sentences 2";
    let labelled = sandbox.run(line).ends(0, &["with no label: 0"]).rows();
    let summaries = sandbox.run("summarize bare.jsonl -m lite --sentences 2 --format json").rows();
    assert_eq!(labelled.len(), 6);
    for (record, summary) in labelled.iter().zip(&summaries) {
        assert_eq!(record["labeler"]["model"], "lite");
        for (index, sentence) in summary["sentences"].as_array().unwrap().iter().enumerate() {
            let gap =
                record["targets"][index].as_f64().unwrap() - sentence["score"].as_f64().unwrap();
            assert!(gap.abs() < 1e-4);
            assert_eq!(
                record["extract"].as_array().unwrap().contains(&json!(index)),
                sentence["selected"]
            );
        }
    }
    sandbox.run(&format!("{line} --output t.jsonl")).ends(0, &[]);
    sandbox
        .run("train r.toml --train t.jsonl --validation t.jsonl --output m")
        .ends(0, &["6 examples"]);
}

#[test]
fn label_refuses_a_model_that_it_would_not_or_could_not_use() {
    let sandbox = Sandbox::new(&[("c.jsonl", &toy_corpus(1, 1))]);
    sandbox.run("label c.jsonl --model lite").ends(2, &["--model needs --method model"]);
    sandbox.run("label c.jsonl --method model --model bm25").ends(2, &["answers questions"]);
    sandbox.run("label typo.jsonl --method model").ends(1, &["typo.jsonl"]);
}

#[test]
fn a_trained_model_beats_lead_in_evaluate() {
    let sandbox = Sandbox::new(&[
        ("r.toml", &toy_recipe("")),
        ("t.jsonl", &toy_corpus(60, 1)),
        ("v.jsonl", &toy_corpus(20, 2)),
    ]);
    sandbox
        .run("train r.toml --train t.jsonl --validation v.jsonl --output m")
        .ends(0, &["rouge1", "m holds the model"]);
    let line = "evaluate v.jsonl --model lead --model m --sentences 1";
    let rows = sandbox.run(&format!("{line} --format json")).ends(0, &[]).rows();
    assert_eq!((&rows[1]["model"], &rows[1]["documents"]), (&json!("m"), &json!(20)));
    assert!(
        rows[1]["rouge2"].as_f64() > Some(90.0)
            && rows[1]["difference"]["intervals"]["rouge2"][0].as_f64() > Some(0.0)
    );
    assert!(
        sandbox.run(line).out.contains("minus lead")
            && sandbox.run(&format!("{line} --format html")).out.contains("<table>")
    );
}

#[test]
fn a_killed_run_resumes_to_the_same_weights() {
    let recipe = toy_recipe("").replace("epochs = 4", "epochs = 25");
    let sandbox = Sandbox::new(&[("r.toml", &recipe), ("t.jsonl", &toy_corpus(60, 1))]);
    let line = "train r.toml --train t.jsonl --validation t.jsonl --quiet --output";
    let mut child = sandbox.command(&format!("{line} killed")).spawn().unwrap();
    while !sandbox.path("killed/config.json").exists() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    sandbox.run(&format!("{line} killed --resume")).ends(0, &[]);
    sandbox.run(&format!("{line} unbroken")).ends(0, &[]);
    for file in ["checkpoint.safetensors", "weights.safetensors", "metrics.jsonl"] {
        let [killed, unbroken] =
            ["killed", "unbroken"].map(|run| std::fs::read(sandbox.path(run).join(file)).unwrap());
        assert!(killed == unbroken, "{file} differs");
    }
}

#[test]
fn topics_are_fitted_shown_and_saved() {
    let sandbox = Sandbox::new(&[("t.jsonl", &toy_corpus(60, 1))]);
    let rows =
        sandbox.run("topics t.jsonl --topics 3 --words 8 --format json -o m").ends(0, &[]).rows();
    for mut words in mrcsum_tests::TOPICS {
        words.sort_unstable();
        let is_it = |row: &serde_json::Value| {
            words.iter().all(|&word| row["words"].as_array().unwrap().contains(&word.into()))
        };
        assert!(rows.iter().any(is_it), "{words:?} is not among {rows:?}");
    }
    let [one, two] =
        [1, 2].map(|threads| sandbox.run(&format!("topics t.jsonl --threads {threads}")).out);
    assert!(one == two && one.lines().count() == 20);
    assert!(sandbox.run("topics --model m").ends(0, &[]).out.contains("harbour"));
    sandbox.run("topics t.jsonl -o m").ends(2, &["not an empty folder"]);
    sandbox.pipe("topics", TEXT4).ends(1, &["two or more documents"]);
}

#[test]
fn keybert_takes_its_options_and_textrank_refuses_them() {
    let sandbox = Sandbox::new(&[]);
    let [model, encoder] = ["stored/v1/model", "encoders/bert"].map(mrcsum_tests::fixture);
    let mut command = sandbox.command("keywords --method keybert --phrase-words 2 --count 99");
    command.arg("--model").arg(model).arg("--encoder").arg(encoder);
    assert!(
        crate::Output::of(command, TEXT4).ends(0, &[]).out.lines().any(|line| line == "north pier")
    );
    sandbox.pipe("keywords --diversity 0.5", TEXT4).ends(2, &["--method keybert"]);
    sandbox.pipe("keywords --method keybert --diversity 3", TEXT4).ends(2, &["from 0 to 1"]);
}

#[test]
fn evaluate_counts_agreement_with_labelled_sentences() {
    let record = json!({"text": TEXT4, "summary": "Boats wait.", "extract": [1, 2, 3]});
    let line = "evaluate - --model lead --sentences 2 --format json --tokenizer characters";
    let rows = Sandbox::new(&[]).pipe(line, &record.to_string()).ends(0, &[]).rows();
    // One sentence is among both the two selected and the three labelled.
    assert_eq!(rows[0]["extract_f1"]["mean"], 40.0);
    assert!(rows[0]["rouge1"].as_f64() > Some(0.0));
}

#[test]
fn evaluate_takes_the_oracle_and_a_file_of_outputs() {
    let sandbox = Sandbox::new(&[("c.jsonl", &toy_corpus(30, 1))]);
    sandbox.run("summarize c.jsonl -m lead --sentences 1 --format json -o lead.jsonl").ends(0, &[]);
    let line = "evaluate c.jsonl -m lead -m oracle --outputs lead.jsonl --sentences 1 --seed 5";
    let rows = sandbox.run(&format!("{line} --format json")).ends(0, &[]).rows();
    assert_eq!(
        (&rows[1]["rouge2"], &rows[1]["difference"]["p"]["rouge2"]),
        (&json!(100.0), &json!(0.0001))
    );
    assert_eq!(
        (&rows[2]["rougeLsum"], &rows[2]["difference"]["p"]["rouge1"]),
        (&rows[0]["rougeLsum"], &json!(1.0))
    );
    assert!(rows[0]["documents_per_second"].is_f64() && rows[2]["documents_per_second"].is_null());
    assert_eq!(
        (&rows[0]["settings"]["seed"], &rows[0]["settings"]["tokenizers"]),
        (&json!(5), &json!(["compatible"]))
    );
    sandbox.run(&format!("{line} -o lead.jsonl")).ends(2, &["read as the input"]);
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(
            Sandbox::new(&[])
                .run(&format!("completions {shell}"))
                .ends(0, &[])
                .out
                .contains("output-dir")
        );
    }
}

#[test]
fn a_model_that_cannot_do_the_job_is_wrong_usage() {
    let sandbox = Sandbox::new(&[("a.txt", "The pier closed.")]);
    sandbox.run("fetch nosuch").ends(2, &["`nosuch` is not a model folder"]);
    sandbox.run("keywords a.txt --method keybert --model lite").ends(2, &["no encoder"]);
    sandbox.run("keywords a.txt --model lead").ends(2, &["not one trained model"]);
}

#[test]
fn an_error_of_the_library_gets_the_flag_that_would_help() {
    let (corpus, recipe) = (mrcsum_tests::toy_corpus(6, 1), mrcsum_tests::toy_recipe(""));
    let files = [
        ("a.csv", "name,words\nA,One."),
        ("b.jsonl", r#"{"text": "It rained.", "x": [[1]]}"#),
        ("c.jsonl", &corpus),
        ("r.toml", &recipe),
    ];
    let sandbox = Sandbox::new(&files);
    std::fs::write(sandbox.path("d.txt"), b"The caf\xe9 closed. It r\xe9opens soon.").unwrap();
    let train = "train r.toml --train c.jsonl --validation c.jsonl -o m";
    for (line, status, hint) in [
        ("summarize a.csv", 1, "--text-field"),
        ("label b.jsonl", 1, "--summary-field"),
        ("train r.toml --train b.jsonl --validation b.jsonl -o n", 1, "--summary-field"),
        ("extract b.jsonl --max-bytes 5", 1, "--max-bytes raises"),
        ("extract b.jsonl --max-depth 2", 1, "--max-depth raises"),
        ("summarize d.txt -m lead", 0, "--encoding names"),
        ("summarize d.txt --device cuda:999", 2, "--device cpu"),
        ("summarize d.txt --device cpu --precision f16", 2, "--int8"),
        (&format!("{train} --kernels composed --precision f16"), 2, "--precision bf16"),
        (train, 0, "holds the model"),
        (train, 2, "--resume"),
    ] {
        sandbox.run(line).ends(status, &[hint]);
    }
}
