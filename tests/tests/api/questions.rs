//! Models that answer questions. `shipped.rs` has those that download an encoder.

use mrcsum::formats::Reader;
use mrcsum::{Document, Length, Model, Remedy};
use mrcsum_tests::{TEXT4, assert_fails, tiny_encoder, toy_corpus, toy_questions};

use crate::training::{Workbench, load};

fn recipe() -> String {
    format!(
        "name = 'asked'\ndata.max_windows = 1\nquery.vocabulary = 0\nfocus.width = 8\n\
         training = {{ epochs = 4, batch_size = 4, learning_rate = 0.02 }}\n{}",
        tiny_encoder("{ lora = { rank = 2, alpha = 4 } }")
    )
}

#[test]
fn focus_learns_what_answers_and_that_nothing_may() {
    let bench = Workbench::new();
    std::fs::write(bench.path("train.jsonl"), toy_questions(60, 1)).unwrap();
    std::fs::write(bench.path("validation.jsonl"), toy_questions(24, 2)).unwrap();
    assert_eq!(bench.training(&recipe()).run(bench.path("model")).unwrap().examples, 60);
    let (model, corpus) = (load(&bench.path("model")), toy_questions(20, 3));
    let records = Reader::new().read("test.jsonl", corpus.as_bytes());
    for record in records.map(|entry| entry.unwrap().parse().unwrap()) {
        let extract = record.extract().unwrap().unwrap();
        let summary = model.summarize(&model.document_of(record).unwrap(), Length::Auto).unwrap();
        assert_eq!(summary.indices(), extract);
        assert_eq!(summary.answered().unwrap() < 0.5, extract.is_empty());
    }

    let document = mrcsum::text::parse(TEXT4);
    let error = model.summarize(&document, Length::Auto).unwrap_err();
    assert_eq!(error.remedy(), Some(Remedy::Question));
    assert_fails(model.summarize(&document.clone().with_question(" "), Length::Auto), &["empty"]);
    let long = model.summarize(&document.with_question(&"storm ".repeat(99)), Length::Auto);
    assert_eq!(
        long.unwrap().warnings(),
        ["only the first 16 of the question's 99 tokens were read"]
    );
}

#[test]
fn focus_is_not_trained_on_summaries() {
    let bench = Workbench::new();
    std::fs::write(bench.path("train.jsonl"), toy_corpus(3, 1)).unwrap();
    assert_fails(
        bench.training(&recipe()).run(bench.path("model")),
        &["train.jsonl", "`question`"],
    );
}

#[test]
fn a_model_that_only_summarizes_refuses_a_question() {
    let document = mrcsum::text::parse(TEXT4).with_question("When?");
    for name in ["lite", "lead"] {
        let model = Model::load(name).unwrap();
        assert_fails(model.summarize(&document, Length::Auto), &[name, "cannot take a question"]);
    }
}

#[test]
fn bm25_is_as_worked_by_hand() {
    let document = Document::from_sentences(&["Storm storm pier.", "Pier closed.", "Gulls."]);
    let summary = Model::load("bm25")
        .unwrap()
        .summarize(&document.with_question("storms, pier"), Length::Auto);
    // One sentence has "storm" and two have "pier". The mean length is 2.
    let (storm, pier) = ((1.0f32 + 2.5 / 1.5).ln(), (1.0f32 + 1.5 / 2.5).ln());
    let expected = [storm * 2.0 / 3.65 + pier / 2.65, pier / 2.2, 0.0];
    for (sentence, expected) in summary.unwrap().sentences().iter().zip(expected) {
        assert!((sentence.score() - expected / (storm + pier)).abs() < 1e-6);
    }
}
