//! The embedded models. Tests of `news` download its encoder, so they run only when asked for.

use mrcsum::{Length, Model};
use mrcsum_tests::{ARTICLE, TEXT4};

fn assert_summarizes_the_sample(name: &str) {
    let summary = Model::load(name).unwrap().summarize_text(ARTICLE, Length::Auto).unwrap();
    assert!(summary.to_string().starts_with("Marlow Bay's harbour will stay closed"), "{summary}");
    assert!((2..=4).contains(&summary.selected().count()));
    assert_eq!((summary.query(), summary.warnings().len()), (ARTICLE.lines().next(), 0));
}

#[test]
fn lite_summarizes_the_sample() {
    assert_summarizes_the_sample("lite");
}

#[test]
fn another_script_is_summarized_with_a_warning() {
    let summary = Model::load("lite")
        .unwrap()
        .summarize_text("한강 수위가 올랐다. 다리는 통제됐다.", Length::Sentences(1))
        .unwrap();
    assert_eq!((summary.selected().count(), summary.warnings().len()), (1, 1));
}

#[test]
fn a_model_can_be_shared_between_threads() {
    let model = Model::load("lite").unwrap();
    let summarize = || model.summarize_text(TEXT4, Length::Auto).unwrap();
    assert_eq!(std::thread::scope(|scope| scope.spawn(summarize).join().unwrap()), summarize());
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn news_summarizes_the_sample() {
    assert_summarizes_the_sample("news");
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn news_finds_what_the_title_asks_for_past_the_first_window() {
    let text: String = (1..=150).map(|n| format!("Shelf {n} holds spare bolts. ")).collect();
    let document = mrcsum::text::parse(&(text + "A gas leak closed the plant."))
        .with_title("Gas leak closes plant");
    let summary = Model::load("news").unwrap().summarize(&document, Length::Auto).unwrap();
    assert_eq!(summary.sentences().len(), 151);
    assert!(summary.sentences()[150].rank() < 76, "{:?}", summary.sentences()[150]);
}
