//! From a recipe and a corpus to a model folder, and back to summaries.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use mrcsum::encoder::{MeanEmbedder, Transformer, Tuning};
use mrcsum::formats::Reader;
use mrcsum::nn::{Encoder, Params, WeightFile};
use mrcsum::query::{Choice, KeyBert};
use mrcsum::{
    Document, ErrorKind, Event, KeywordExtractor, Labeler, Length, Loader, Model, QueryKind,
    Training,
};
use mrcsum_tests::{fixture, tiny_encoder, toy_corpus, toy_recipe, values};
use tempfile::TempDir;

use mrcsum_tests::assert_fails;

pub(crate) struct Workbench(TempDir);

impl Workbench {
    pub(crate) fn new() -> Self {
        let bench = Self(tempfile::tempdir().unwrap());
        std::fs::write(bench.path("train.jsonl"), toy_corpus(60, 1)).unwrap();
        std::fs::write(bench.path("validation.jsonl"), toy_corpus(9, 2)).unwrap();
        bench
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn training<'a>(&self, recipe: &str) -> Training<'a> {
        Training::new(
            recipe.parse().unwrap(),
            [self.path("train.jsonl")],
            [self.path("validation.jsonl")],
        )
    }
}

pub(crate) fn load(folder: &Path) -> Model {
    Model::load(folder).unwrap()
}

/// Of 30 new documents, how many `model` summarizes exactly. Chance is 5.
pub(crate) fn correct(model: &Model) -> usize {
    let corpus = toy_corpus(30, 3);
    let records = Reader::new()
        .read("test.jsonl", corpus.as_bytes())
        .map(|entry| entry.unwrap().parse().unwrap());
    records
        .filter(|record| {
            Some(&*model.summarize(record.document(), Length::Auto).unwrap().to_string())
                == record.summary()
        })
        .count()
}

fn stored_encoder_weights(folder: &Path) -> usize {
    let weights = WeightFile::open(folder.join("weights.safetensors")).unwrap();
    weights.names().filter(|name| !name.starts_with("head.")).count()
}

#[test]
fn each_kind_of_model_learns_a_rule_and_stores_only_what_changed() {
    let kinds = [
        (String::new(), 0),
        (tiny_encoder("'frozen'"), 0),
        (tiny_encoder("{ top = 1 }"), 16),
        (tiny_encoder("{ lora = { rank = 2, alpha = 4 } }"), 8),
        (tiny_encoder("{ lora = { rank = 2, alpha = 4, all_linear = true } }"), 24),
        (tiny_encoder("'full'"), 37),
        (
            tiny_encoder(
                "'full'\ngradient_checkpointing = true\nlongformer = { tokens = 128, attention_window = 16 }",
            ),
            49,
        ),
    ];
    for (encoder, changed) in kinds {
        let bench = Workbench::new();
        let report = bench.training(&toy_recipe(&encoder)).run(bench.path("model")).unwrap();
        assert_eq!((report.examples, report.outcome.steps), (60, 60));
        assert!(correct(&load(&bench.path("model"))) >= 24, "{encoder}");
        assert_eq!(stored_encoder_weights(&bench.path("model")), changed);
        assert!(!bench.path("model/state-cache").exists());
    }
}

#[test]
fn the_free_length_grows_with_the_root_of_the_text() {
    let bench = Workbench::new();
    let recipe = toy_recipe("[selection]\nwords_factor = 1\nredundancy = 0");
    bench.training(&recipe).run(bench.path("model")).unwrap();
    // No sentence has the number that the model looks for, and each has 8 words.
    let words = mrcsum_tests::TOPICS[0];
    let sentence = |n: usize| {
        format!("The {} had a {} on the {}. ", words[n % 8], words[n / 8 % 8], words[n / 64])
    };
    let lengths = [8, 32, 72, 200].map(|count| {
        let text = String::from_iter((0..count).map(sentence));
        load(&bench.path("model")).summarize_text(&text, Length::Auto).unwrap().selected().count()
    });
    // The roots of 64, 256, 576 and 1,600 words, up to the most sentences.
    assert_eq!(lengths, [1, 2, 3, 4]);
}

#[test]
fn a_token_loss_is_learned_beside_the_sentences() {
    let bench = Workbench::new();
    let recipe = |encoder: &str| toy_recipe(encoder).replace("[head]", "[head]\ntoken_loss = 1");
    let encoder = tiny_encoder("{ lora = { rank = 2, alpha = 4 } }");
    bench.training(&recipe(&encoder)).run(bench.path("model")).unwrap();
    assert!(correct(&load(&bench.path("model"))) >= 24);
    let metrics = std::fs::read_to_string(bench.path("model/metrics.jsonl")).unwrap();
    let loss = |line| serde_json::from_str::<serde_json::Value>(line).unwrap()["loss"].as_f64();
    let losses: Vec<f64> = metrics.lines().filter_map(loss).collect();
    // Six sentences alone start near 16.
    assert!(losses[0] > 100.0 && losses[59] < 0.7 * losses[0], "{losses:?}");
    assert_fails(recipe("").parse::<mrcsum::Recipe>(), &["head.token_loss needs an encoder"]);
}

#[test]
fn a_fine_tuned_encoder_is_handed_on_or_refused() {
    let bench = Workbench::new();
    let run = |init: &str, encoder: String, output: &str| {
        let recipe: mrcsum::Recipe =
            toy_recipe(&encoder).replace("epochs = 4", "epochs = 1").parse().unwrap();
        let recipe = if init.is_empty() { recipe } else { recipe.with_init(bench.path(init)) };
        Training::new(recipe, [bench.path("train.jsonl")], [bench.path("validation.jsonl")])
            .run(bench.path(output))
    };
    run("", tiny_encoder("{ top = 1 }"), "top").unwrap();
    run("top", tiny_encoder("{ lora = { rank = 2, alpha = 4 } }"), "lora").unwrap();
    assert_eq!(stored_encoder_weights(&bench.path("lora")), 16 + 8);
    assert_fails(run("lora", tiny_encoder("'full'"), "full"), &["LoRA"]);
    run("lora", tiny_encoder("'frozen'"), "frozen").unwrap();
    let [lora, frozen] = ["lora", "frozen"]
        .map(|name| WeightFile::open(bench.path(name).join("weights.safetensors")).unwrap());
    for name in lora.names().filter(|name| !name.ends_with("bias")) {
        let is_same = values(&lora.tensor(name).unwrap()) == values(&frozen.tensor(name).unwrap());
        assert_eq!(is_same, !name.starts_with("head."), "{name}");
    }
    assert_fails(
        run("top", tiny_encoder("'frozen'").replace("encoders/bert", "encoders/roberta"), "other"),
        &["another encoder"],
    );
}

#[test]
fn the_papers_model_trains_its_encoder_and_its_topics() {
    let bench = Workbench::new();
    let recipe = format!(
        "name = 'paper'\n[query]\nlda_topics = 3\n[training]\nepochs = 1\nweight_decay = 0\n{}",
        tiny_encoder("'full'")
    );
    bench.training(&recipe).run(bench.path("model")).unwrap();
    let [base, tuned] =
        [fixture("encoders/bert/model.safetensors"), bench.path("model/weights.safetensors")]
            .map(|path| WeightFile::open(&path).unwrap());
    for name in base.names().filter(|name| !name.ends_with("key.bias")) {
        assert_ne!(
            values(&base.tensor(name).unwrap()),
            values(&tuned.tensor(name).unwrap()),
            "{name}"
        );
    }
    let checkpoint = WeightFile::open(bench.path("model/checkpoint.safetensors")).unwrap();
    assert!(
        values(&checkpoint.tensor("adamw.square.head.pooler.topics.weight").unwrap())
            .iter()
            .all(|&square| square > 0.0)
    );
}

#[test]
fn a_stopped_run_resumes_to_the_same_files_on_other_threads() {
    for tuning in ["'frozen'", "'full'"] {
        let (bench, recipe) = (Workbench::new(), toy_recipe(&tiny_encoder(tuning)));
        mrcsum_tests::on_threads(1, || bench.training(&recipe).run(bench.path("unbroken")))
            .unwrap();
        for last in [2, 20, 31] {
            let stop = |event: Event<'_>| match event {
                Event::Step { done, .. } if done == last => ControlFlow::Break(()),
                _ => ControlFlow::Continue(()),
            };
            let error = bench
                .training(&recipe)
                .with_resume(true)
                .with_progress(&stop)
                .run(bench.path("broken"))
                .unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Cancelled);
        }
        mrcsum_tests::on_threads(3, || {
            bench.training(&recipe).with_resume(true).run(bench.path("broken"))
        })
        .unwrap();
        for file in [
            "weights.safetensors",
            "checkpoint.safetensors",
            "metrics.jsonl",
            "topics.safetensors",
            "config.json",
        ] {
            let [unbroken, broken] = ["unbroken", "broken"]
                .map(|run| std::fs::read(bench.path(run).join(file)).unwrap());
            assert!(unbroken == broken, "{file} differs");
        }
    }
}

#[test]
fn a_tuned_encoder_is_not_swapped_for_another() {
    let (bench, recipe) = (Workbench::new(), toy_recipe(&tiny_encoder("'full'")));
    let recipe = recipe.replace("epochs = 4", "epochs = 1");
    bench.training(&recipe).run(bench.path("model")).unwrap();
    let other = bench.training(&recipe).with_encoder_folder(fixture("encoders/roberta"));
    assert_fails(other.with_resume(true).run(bench.path("model")), &["another encoder"]);

    let own = Transformer::load(fixture("encoders/bert"), Tuning::Frozen, &Params::new()).unwrap();
    let own = Arc::new(own);
    let embedder = load(&bench.path("model")).embedder(&mrcsum::text::parse(""), &mrcsum::Silent);
    let pretrained = mrcsum::Embedder::embed(&MeanEmbedder::new(own.clone()), &["pier"]);
    assert_eq!(embedder.unwrap().embed(&["pier"]).unwrap(), pretrained.unwrap());
    let loader = Loader::new().with_encoder(own);
    assert_fails(loader.load(bench.path("model")), &["tuned"]);
    assert_fails(loader.load("auto"), &["several encoders"]);

    // With no step to speak of, a frozen continuation is the same model.
    let frozen = recipe.replace("'full'", "'frozen'").replace("0.02", "1e-12");
    let frozen = format!("init = '{}'\n{frozen}", bench.path("model").display());
    bench.training(&frozen).run(bench.path("frozen")).unwrap();
    let [before, after] = ["model", "frozen"].map(|name| {
        load(&bench.path(name)).summarize_text(mrcsum_tests::TEXT4, Length::Auto).unwrap()
    });
    for (before, after) in before.sentences().iter().zip(after.sentences()) {
        assert!((before.score() - after.score()).abs() < 1e-6);
    }
}

#[test]
fn a_run_never_writes_over_something_else() {
    let (bench, recipe) = (Workbench::new(), toy_recipe(""));
    assert_fails(bench.training(&recipe).with_resume(true).run(bench.path("")), &["not empty"]);
    bench.training(&recipe).run(bench.path("model")).unwrap();
    let error = bench.training(&recipe).run(bench.path("model")).unwrap_err();
    assert_eq!(error.remedy(), Some(mrcsum::Remedy::Resume));
    assert_fails(
        bench.training(&toy_recipe("clip = 2")).with_resume(true).run(bench.path("model")),
        &["another recipe"],
    );
    let reader = Reader::new().with_splitter(mrcsum::text::Splitter::new().with_all_sections(true));
    assert_fails(
        bench.training(&recipe).with_reader(reader).with_resume(true).run(bench.path("model")),
        &["other data"],
    );
    std::fs::write(bench.path("train.jsonl"), toy_corpus(60, 9)).unwrap();
    assert_fails(
        bench.training(&recipe).with_resume(true).run(bench.path("model")),
        &["other data"],
    );
}

#[test]
fn a_run_starts_from_its_init() {
    let bench = Workbench::new();
    bench.training(&toy_recipe("")).run(bench.path("first")).unwrap();
    let idle = toy_recipe(&tiny_encoder("'frozen'"))
        .replace("0.02", "1e-9")
        .replace("epochs = 4", "epochs = 1");
    bench
        .training(&format!("init = '{}'\n{idle}", bench.path("first").display()))
        .run(bench.path("second"))
        .unwrap();
    assert!(correct(&load(&bench.path("second"))) >= 24);
}

#[test]
fn given_labels_come_first_and_the_unusable_are_counted() {
    struct Nothing;
    impl Labeler for Nothing {
        fn label(&self, _: &Document, _: &str) -> Vec<usize> {
            Vec::new()
        }
        fn settings(&self) -> Vec<(&'static str, String)> {
            Vec::new()
        }
    }
    let bench = Workbench::new();
    std::fs::write(
        bench.path("train.jsonl"),
        toy_corpus(4, 1)
            + "{\"sentences\": [\"A boat.\", \"A pier.\"], \"extract\": [1]}\nbroken\n",
    )
    .unwrap();
    let report =
        bench.training(&toy_recipe("")).with_labeler(&Nothing).run(bench.path("model")).unwrap();
    assert_eq!((report.examples, report.unlabelled, report.bad_records), (1, 4, 1));
}

fn assert_plugs_in(encoder: Arc<dyn Encoder>) {
    let bench = Workbench::new();
    bench
        .training(&toy_recipe("[encoder]\nwindow = 64"))
        .with_encoder(encoder.clone())
        .run(bench.path("model"))
        .unwrap();
    let name = bench.path("model").display().to_string();
    assert!(correct(&Loader::new().with_encoder(encoder).load(&name).unwrap()) >= 24);
    assert_fails(Model::load(&name), &["neither"]);
}

#[test]
fn an_encoder_of_ones_own_plugs_in() {
    assert_plugs_in(Arc::new(
        Transformer::load(fixture("encoders/bert"), Tuning::Frozen, &Params::new()).unwrap(),
    ));
}

#[test]
fn a_candle_transformers_model_plugs_in() {
    assert_plugs_in(Arc::new(
        mrcsum::encoder::DistilBert::load(fixture("encoders/distilbert")).unwrap(),
    ));
}

#[test]
fn a_bad_recipe_names_the_setting() {
    let cases = [
        (toy_recipe("epoch = 3"), "epoch"),
        (toy_recipe("warmup = 2"), "training.warmup"),
        (toy_recipe("[selection]\nmin_sentences = 9"), "selection.min_sentences"),
        ("name = 'x'".into(), "surface_features"),
    ];
    for (recipe, setting) in cases {
        assert_fails(recipe.parse::<mrcsum::Recipe>(), &[setting]);
    }
}

#[test]
fn the_committed_recipes_are_valid() {
    let recipes: Vec<_> = fixture("../../docs/recipes")
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().path())
        .filter(|path| path.extension().is_some_and(|extension| extension == "toml"))
        .map(|path| mrcsum::Recipe::read(path).unwrap())
        .collect();
    assert!(recipes.len() >= 2);
}

#[test]
fn any_language_features_learn_the_rule_without_a_vocabulary() {
    let recipe = toy_recipe("").replace("[head]", "vocabulary = 0\n[head]\nany_language = true");
    let bench = Workbench::new();
    bench.training(&recipe).run(bench.path("m")).unwrap();
    let model = load(&bench.path("m"));
    assert!(correct(&model) >= 27);
    let summary = model.summarize_text(
        "배가 떠났다. 비가 온다. 승객은 42명이다. 항구는 조용하다.",
        Length::Sentences(1),
    );
    assert_eq!(
        summary.map(|one| (one.to_string(), one.warnings().len())).unwrap(),
        ("승객은 42명이다.".into(), 0)
    );
}

#[test]
fn a_recipe_sets_the_query_and_a_loader_overrides_it() {
    let query = "lda_topics = 3\ntopics = 2\nkeywords = 2\ngenerator = 'keybert'";
    let recipe = toy_recipe(&tiny_encoder("{ top = 1 }")).replace("lda_topics = 3", query);
    let (bench, text) = (Workbench::new(), "The pier fell on a boat. A crab left the pier.");
    bench.training(&recipe.replace("epochs = 4", "epochs = 1")).run(bench.path("m")).unwrap();
    let query = |kind, title: &str| {
        let model = Loader::new().with_query(kind).load(bench.path("m")).unwrap();
        let summary = model.summarize(&mrcsum::text::parse(text).with_title(title), Length::Auto);
        summary.unwrap().query().unwrap().to_owned()
    };
    // The fine-tuned model's keywords are those of the encoder as it was.
    let base = Transformer::load(fixture("encoders/bert"), Tuning::Frozen, &Params::new());
    let keybert = KeyBert::new(Arc::new(MeanEmbedder::new(Arc::new(base.unwrap()))));
    let found =
        keybert.with_choice(Choice::Combination).keywords(&mrcsum::text::parse(text), 2).unwrap();
    let expected = format!("{} {}", found[0].text(), found[1].text());
    assert_eq!(
        [query(QueryKind::Title, ""), query(QueryKind::KeyBert, "Wow")],
        [expected.clone(), expected]
    );
    assert_eq!(query(QueryKind::Title, "Wow"), "Wow");
    assert!(query(QueryKind::TextRank, "Wow").starts_with("pier "));
    assert_eq!(query(QueryKind::Question, "Wow"), "What is the summary?");
    assert_fails(Loader::new().with_query(QueryKind::KeyBert).load("lite"), &["lite", "encoder"]);
}

#[test]
fn a_model_that_reads_one_window_counts_what_it_left() {
    let recipe = toy_recipe(&(tiny_encoder("'frozen'") + "\nmax_windows = 1"));
    let bench = Workbench::new();
    bench.training(&recipe.replace("epochs = 4", "epochs = 1")).run(bench.path("m")).unwrap();
    let text: String = (1..=150).map(|n| format!("Shelf {n} holds spare bolts. ")).collect();
    let summary = load(&bench.path("m")).summarize_text(&text, Length::Auto).unwrap();
    let unread = summary.sentences().iter().filter(|sentence| sentence.score() == 0.0).count();
    assert!((140..150).contains(&unread));
    assert!(summary.warnings()[0].contains(&format!("last {unread} of 150 sentences")));
}

#[test]
fn a_run_on_first_windows_still_reads_whole_documents() {
    let bench = Workbench::new();
    let run = |name: &str, data: &str| {
        let recipe = toy_recipe(&tiny_encoder("'frozen'").replace("window = 64", "window = 32"));
        bench.training(&recipe.replace("[data]", data)).run(bench.path(name)).unwrap();
        let log = std::fs::read_to_string(bench.path(name).join("metrics.jsonl")).unwrap();
        let first: serde_json::Value = serde_json::from_str(log.lines().nth(1).unwrap()).unwrap();
        first["loss"].as_f64().unwrap()
    };
    // The loss is a sum over the sentences that are trained on.
    assert!(run("first", "[data]\nmax_windows = 1") < 0.6 * run("all", "[data]"));
    let summary = load(&bench.path("first")).summarize_text(mrcsum_tests::TEXT4, Length::Auto);
    assert!(summary.unwrap().sentences().iter().all(|sentence| sentence.score() > 0.0));
}

#[test]
fn a_run_draws_its_curves() {
    let bench = Workbench::new();
    bench.training(&toy_recipe("").replace("'toy'", "'<b>toy'")).run(bench.path("model")).unwrap();
    let page = std::fs::read_to_string(bench.path("model/curves.html")).unwrap();
    assert_eq!(page.matches("<svg").count(), 3);
    assert!(page.contains("&lt;b&gt;toy") && page.contains("Validation rouge2"));
}
