//! Training with no recipe, a short one or a built-in one.

use mrcsum_tests::{fixture, tiny_encoder, toy_corpus, toy_recipe};
use serde_json::{Value, json};

use crate::Sandbox;

fn config(sandbox: &Sandbox, folder: &str) -> Value {
    serde_json::from_str(&sandbox.read(&format!("{folder}/config.json"))).unwrap()
}

fn validations(sandbox: &Sandbox, folder: &str) -> Vec<Value> {
    let log = sandbox.read(&format!("{folder}/metrics.jsonl"));
    let rows = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.filter(|row| row["score"].is_number()).collect()
}

#[test]
fn one_command_suits_a_shipped_model_to_a_corpus() {
    let sandbox = Sandbox::new(&[("t.jsonl", &toy_corpus(100, 1))]);
    let said = ["20 of the 100 records are held out", "step 0: rouge1", "training helped"];
    let run = sandbox.run("train --init lite --train t.jsonl --output mine").ends(0, &said);
    assert!(!run.err.contains("warning") && run.err.lines().last().unwrap().contains("helped"));
    assert_eq!(validations(&sandbox, "mine")[0]["step"], 0);
    let config = config(&sandbox, "mine");
    // Its summaries have one sentence, and `lite` gives at least two.
    assert_eq!(
        (&config["name"], &config["selection"]["min_sentences"]),
        (&json!("mine"), &json!(1))
    );
}

#[test]
fn a_short_recipe_takes_its_model_from_init_which_stays_if_nothing_beats_it() {
    let whole = toy_recipe(&tiny_encoder("{ lora = { rank = 2, alpha = 4 } }"));
    let short = "head.dropout = 0.0\ntraining.epochs = 1\ntraining.learning_rate = 1e-12\nselection.max_sentences = 3";
    let sandbox = Sandbox::new(&[
        ("whole.toml", &whole),
        ("short.toml", short),
        ("named.toml", &format!("init = 'first'\n{short}")),
        ("t.jsonl", &toy_corpus(20, 1)),
    ]);
    sandbox.run("train whole.toml --train t.jsonl -o first").ends(0, &[]);
    sandbox.run("train short.toml --train t.jsonl -o none").ends(2, &["`init`"]);
    for (recipe, folder) in [("short.toml --init first", "a"), ("named.toml", "b")] {
        let line = format!("train {recipe} --train t.jsonl -o {folder}");
        sandbox.run(&line).ends(0, &["the model of step 0", "did not help"]);
        let [first, second] = ["first", folder].map(|folder| config(&sandbox, folder));
        assert_eq!(first["encoder"], second["encoder"]);
        assert_eq!(
            (&second["head"]["width"], &second["head"]["dropout"]),
            (&json!(8), &json!(0.0))
        );
        assert_eq!(second["selection"]["max_sentences"], 3);
        let scores = |model| {
            let line = format!("summarize t.jsonl -m {model} --sentences 1 --format json");
            sandbox.run(&line).rows()[0]["sentences"].clone()
        };
        assert_eq!(scores("first"), scores(folder));
    }
}

#[test]
fn a_shipped_recipe_needs_no_file_and_fresh_weights_are_never_kept() {
    let sandbox = Sandbox::new(&[("t.jsonl", &toy_corpus(10, 1))]);
    sandbox.run("train lite --train t.jsonl -o m").ends(0, &["step 0"]);
    assert_eq!(validations(&sandbox, "m")[0]["best"], false);
    sandbox.run("train --train t.jsonl -o n").ends(2, &["RECIPE"]);
}

#[test]
fn the_built_in_recipes_are_the_documented_ones() {
    let built_in = fixture("../../crates/mrcsum/recipes").read_dir().unwrap();
    let same = built_in.map(Result::unwrap).map(|file| {
        let paths = [file.path(), fixture("../../docs/recipes").join(file.file_name())];
        let [copy, original] = paths.map(|path| std::fs::read_to_string(path).unwrap());
        assert_eq!(copy, original);
    });
    assert_eq!(same.count(), 8);
}

#[test]
fn validation_data_is_kept_apart_or_warned_of() {
    let (corpus, one) = (toy_corpus(10, 1), toy_corpus(1, 1));
    let sandbox = Sandbox::new(&[
        ("t.jsonl", &corpus),
        ("v.jsonl", &(one.clone() + &toy_corpus(2, 2))),
        ("one.jsonl", &one.repeat(2)),
    ]);
    let train = |rest| sandbox.run(&format!("train --init lite --train {rest}"));
    train("t.jsonl --validation v.jsonl -o a").ends(0, &["warning: 1 of the 3 validation records"]);
    assert!(!train("t.jsonl t.jsonl -o b").ends(0, &["4 of the 20"]).err.contains("warning"));
    train("one.jsonl -o c").ends(1, &["too few"]);
}
