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

/// A made-up paper of about 1,600 words.
fn paper() -> String {
    let words = mrcsum_tests::TOPICS.as_flattened();
    let sentence = |n: usize| {
        format!(
            "We found that the {} of each {} changed with the {} in trial {n}. ",
            words[n % 24],
            words[n * 5 % 23],
            words[n * 7 % 19]
        )
    };
    let section = |(index, heading)| {
        format!(
            "## {heading}\n\n{}\n\n",
            (index * 30..index * 30 + 30).map(sentence).collect::<String>()
        )
    };
    ["Introduction", "Methods", "Results", "Discussion"]
        .into_iter()
        .enumerate()
        .map(section)
        .collect()
}

#[test]
fn paper_gives_an_extended_summary_whose_details_point_to_the_introduction() {
    let summary = Model::load("paper").unwrap().summarize_text(&paper(), Length::Auto).unwrap();
    assert!((300..=600).contains(&summary.to_string().split_whitespace().count()));
    for (index, sentence) in summary.sentences().iter().enumerate() {
        assert_eq!(
            sentence.supports().is_some_and(|supported| supported < 30),
            sentence.is_selected() && index >= 30
        );
    }
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn auto_tells_a_paper_from_an_article() {
    let model = Model::load("auto").unwrap();
    let headless: String = paper().lines().filter(|line| !line.starts_with('#')).collect();
    let used = |text: &str| model.summarize_text(text, Length::Auto).unwrap().model().to_owned();
    assert_eq!([used(&paper()), used(ARTICLE), used(&headless)], ["paper", "news", "news"]);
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
