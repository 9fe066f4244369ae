//! What users have stored must open in every later release. `fixtures/stored` is never rewritten.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;

use mrcsum::formats::Reader;
use mrcsum::nn::{Precision, WeightFile, write_weights};
use mrcsum::{
    Document, ErrorKind, Event, Length, Loader, Model, Query, QueryGenerator, Result, Summarizer,
    Training,
};
use mrcsum_tests::{ARTICLE, TEXT4, fixture};

use mrcsum_tests::{assert_fails, copy_of, edit};

const MODEL: &str = "stored/v1/model";

fn loader() -> Loader<'static> {
    Loader::new().with_encoder_folder(fixture("encoders/bert"))
}

fn load(folder: &Path) -> Result<Model> {
    loader().load(folder)
}

fn scores(model: &Model, document: &Document) -> Vec<f32> {
    model
        .summarize(document, Length::Auto)
        .unwrap()
        .sentences()
        .iter()
        .map(|sentence| sentence.score())
        .collect()
}

#[test]
fn version_1_models_give_the_scores_that_they_gave() {
    assert_gives_its_scores("v1/", "bert", "labels.jsonl");
    assert_gives_its_scores("v1/tstr-", "bert", "tstr-labels.jsonl");
    assert_gives_its_scores("v1/tokens-", "bert", "labels.jsonl");
    assert_gives_its_scores("v1/focus-", "bert", "focus-labels.jsonl");
}

#[test]
fn a_version_2_model_gives_the_scores_that_it_gave() {
    assert_gives_its_scores("v2/", "bart", "labels.jsonl");
}

#[test]
fn a_version_3_model_gives_the_scores_that_it_gave() {
    assert_gives_its_scores("v3/", "bert", "tstr-labels.jsonl");
}

fn assert_gives_its_scores(kind: &str, encoder: &str, labels: &str) {
    let stored = |name: &str| fixture(&format!("stored/{kind}{name}"));
    let loader = Loader::new().with_encoder_folder(fixture("encoders").join(encoder));
    let model = loader.load(stored("model")).unwrap();
    // The stored summaries were selected without the stage that has stubs give way.
    let plain = copy_of(&format!("stored/{kind}model"));
    let path = plain.path().join("config.json");
    let mut config: serde_json::Value =
        serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    config["selection"]["stand_alone"] = false.into();
    std::fs::write(path, config.to_string()).unwrap();
    let plain = loader.load(plain.path()).unwrap();
    let rows = std::fs::read_to_string(stored("summaries.jsonl")).unwrap();
    let documents: Vec<_> = Reader::new()
        .open(fixture("stored/v1").join(labels))
        .map(|entry| entry.unwrap().parse().unwrap())
        .collect();
    assert_eq!(documents.len(), rows.lines().count());
    for (record, row) in documents.into_iter().zip(rows.lines()) {
        let row: serde_json::Value = serde_json::from_str(row).unwrap();
        assert_eq!(record.extract().unwrap().as_ref().map(Vec::len), Some(1));
        let document = model.document_of(record).unwrap();
        let [summary, selected] =
            [&model, &plain].map(|one| one.summarize(&document, Length::Auto).unwrap());
        assert_eq!(
            (summary.query(), Some(&*selected.to_string())),
            (row["query"].as_str(), row["summary"].as_str())
        );
        let answered = row["answered"].as_f64().unwrap_or(-1.0);
        assert!((summary.answered().map_or(-1.0, f64::from) - answered).abs() < 1e-4);
        for (index, sentence) in summary.sentences().iter().enumerate() {
            assert!(
                (f64::from(sentence.score()) - row["sentences"][index]["score"].as_f64().unwrap())
                    .abs()
                    < 1e-4
            );
        }
    }
}

#[test]
fn a_version_1_checkpoint_resumes() {
    let (folder, labels) = (copy_of(MODEL), fixture("stored/v1/labels.jsonl"));
    let training = Training::new(
        mrcsum::Recipe::read(fixture("stored/v1/recipe.toml")).unwrap(),
        [&labels],
        [&labels],
    );
    let first = std::sync::OnceLock::new();
    let watch = |event: Event<'_>| {
        if let Event::Step { done, .. } = event {
            first.get_or_init(|| done);
        }
        ControlFlow::Continue(())
    };
    let report = training
        .with_encoder_folder(fixture("encoders/bert"))
        .with_resume(true)
        .with_progress(&watch)
        .run(folder.path())
        .unwrap();
    assert_eq!((first.get(), report.outcome.steps), (Some(&13), 16));
}

#[test]
fn a_missing_or_cut_off_file_is_named() {
    for file in ["config.json", "weights.safetensors", "vocabulary.json", "topics.safetensors"] {
        let folder = copy_of(MODEL);
        let path = folder.path().join(file);
        let bytes = std::fs::read(&path).unwrap();
        std::fs::write(&path, &bytes[..bytes.len() - 9]).unwrap();
        assert_fails(load(folder.path()), &[file]);
        std::fs::remove_file(&path).unwrap();
        assert_fails(load(folder.path()), &[file]);
    }
}

#[test]
fn a_model_has_the_oldest_version_that_holds_its_settings() {
    let bench = crate::training::Workbench::new();
    for (selection, version) in [("", 1), ("[selection]\nwords_factor = 2", 2)] {
        let output = bench.path(&version.to_string());
        bench.training(&mrcsum_tests::toy_recipe(selection)).run(&output).unwrap();
        let config = std::fs::read_to_string(output.join("config.json")).unwrap();
        assert!(config.contains(&format!("\"format_version\": {version},")), "{config}");
    }
}

#[test]
fn a_newer_format_asks_for_an_upgrade() {
    for (file, version) in
        [("config.json", "\"format_version\": "), ("vocabulary.json", "\"format_version\":")]
    {
        let folder = copy_of(MODEL);
        edit(&folder.path().join(file), version, &format!("{version}9"));
        assert_fails(load(folder.path()), &[file, "version 91", "upgrade"]);
    }
}

#[test]
fn weights_that_do_not_fit_are_refused() {
    let folder = copy_of(MODEL);
    edit(&folder.path().join("config.json"), "\"width\": 8", "\"width\": 10");
    assert_fails(load(folder.path()), &["weights.safetensors", "shape"]);

    let (encoder, base) = (
        copy_of("encoders/bert"),
        WeightFile::open(fixture("encoders/bert/model.safetensors")).unwrap(),
    );
    let doubled: Vec<_> = base
        .names()
        .map(|name| (name.into(), (base.tensor(name).unwrap() * 2.0).unwrap()))
        .collect();
    std::fs::write(
        encoder.path().join("model.safetensors"),
        write_weights(&doubled, Precision::F32, "").unwrap(),
    )
    .unwrap();
    assert_fails(
        Loader::new().with_encoder_folder(encoder.path()).load(fixture(MODEL)),
        &["not the weights of"],
    );
}

#[test]
fn a_long_document_is_read_whole_and_can_be_cancelled() {
    let text: String = (1..=150).map(|n| format!("Shelf {n} holds spare bolts. ")).collect();
    let model = load(&fixture(MODEL)).unwrap();
    let [gas, oil] = ["gas", "oil"].map(|what| {
        mrcsum::text::parse(&format!("{text}A {what} leak closed the plant.")).with_title("Leak")
    });
    let (before, after) = (scores(&model, &gas), scores(&model, &oil));
    assert_eq!(before.len(), 151);
    assert_ne!(before[150], after[150]);
    let cancelled =
        model.summarize_with_progress(&gas, Length::Auto, &|_: Event<'_>| ControlFlow::Break(()));
    assert_eq!(cancelled.unwrap_err().kind(), ErrorKind::Cancelled);
}

#[test]
fn scores_do_not_depend_on_threads_or_on_typography() {
    let model = load(&fixture(MODEL)).unwrap();
    let [one, three] = [1, 3].map(|threads| {
        mrcsum_tests::on_threads(threads, || scores(&model, &mrcsum::text::parse(ARTICLE)))
    });
    assert_eq!(one, three);
    let typeset = ARTICLE
        .replace('\'', "’")
        .replace("\n\"", "\n“")
        .replace(" \"", " “")
        .replace('"', "”")
        .replace('\n', "\r\n");
    assert_eq!(scores(&model, &mrcsum::text::parse(&typeset)), one);
}

#[test]
fn a_query_generator_of_ones_own_plugs_in() {
    struct Question;
    impl QueryGenerator for Question {
        fn query(&self, _: &Document) -> Result<Query> {
            Ok(Query::new("the north pier ".repeat(9)))
        }
    }
    let model = loader().with_query_generator(Arc::new(Question)).load(fixture(MODEL)).unwrap();
    let document = mrcsum::text::parse(TEXT4);
    assert_ne!(scores(&model, &document), scores(&load(&fixture(MODEL)).unwrap(), &document));
    assert_eq!(
        model.summarize(&document, Length::Auto).unwrap().warnings(),
        ["only the first 16 of the query's 27 tokens were read"]
    );
}

#[test]
fn text_that_the_encoder_does_not_know_gets_a_warning() {
    let model = loader().load(fixture("stored/v1/model")).unwrap();
    let warnings = |text| model.summarize_text(text, Length::Auto).unwrap().warnings().to_vec();
    assert!(warnings("Þæ ðø ŋħ. Œß ŧđ.")[0].contains("does not know"));
    assert!(warnings("한강 수위가 올랐다.")[0].contains("Latin script"));
}
