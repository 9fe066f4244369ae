//! The embedded models. Tests that download an encoder run only when asked for.

use mrcsum::{Backend, Length, Loader, Model, Summary};
use mrcsum_tests::{ARTICLE, KOREAN, TEXT4};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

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
    assert_eq!([used(&paper()), used(ARTICLE), used(&headless)], ["paper", "news", "general"]);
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
#[ignore = "downloads bart-large-cnn"]
fn news_large_summarizes_the_sample() {
    assert_summarizes_the_sample("news-large");
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn the_default_precision_stays_near_f32_on_any_thread_count() {
    let scores = |loader: Loader<'_>, threads| {
        let model = loader.load("news").unwrap();
        let summary =
            mrcsum_tests::on_threads(threads, || model.summarize_text(ARTICLE, Length::Auto));
        Vec::from_iter(summary.unwrap().sentences().iter().map(|one| one.score()))
    };
    let auto = scores(Loader::new(), 1);
    assert_eq!(auto, scores(Loader::new(), 3));
    for (auto, exact) in
        auto.into_iter().zip(scores(Loader::new().with_backend(Backend::default()), 1))
    {
        assert!((auto - exact).abs() < 0.01, "{auto} against {exact}");
    }
}

/// Only its last sentence, the 151st, says anything.
fn dull_text() -> String {
    let text: String = (1..=150).map(|n| format!("Shelf {n} holds spare bolts. ")).collect();
    text + "A gas leak closed the plant."
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn news_favours_what_the_title_asks_for_past_the_first_window() {
    let document = mrcsum::text::parse(&dull_text());
    let model = Model::load("news").unwrap();
    let [asked, unasked] = ["Gas leak closes plant", "Ferry fares rise again"].map(|title| {
        let summary = model.summarize(&document.clone().with_title(title), Length::Auto).unwrap();
        assert_eq!(summary.sentences().len(), 151);
        summary.sentences()[150].score()
    });
    assert!(asked > 3.0 * unasked, "{asked} against {unasked}");
}

#[test]
#[ignore = "downloads paraphrase-multilingual-MiniLM-L12-v2"]
fn auto_hands_other_languages_to_multilingual_from_any_thread() {
    let chinese = "风暴迫使港口关闭六周\n\n受风暴影响，马洛湾港口将关闭六周以维修码头。天气今天转晴。\
        一位渔民说他养了一只猫。港口关闭期间，渡轮改用河边码头。";
    let japanese = "台風で港が六週間閉鎖\n\n台風で桟橋が壊れたため、マーロウ港は六週間閉鎖される。今日は晴れた。\
        漁師は「猫がいます。」と話した。閉鎖の間、フェリーは川の桟橋を使う。";
    let decomposed: String = KOREAN.nfd().collect();
    let model = Model::load("auto").unwrap();
    let summarize = |text: &&str| model.summarize_text(text, Length::Sentences(2)).unwrap();
    let texts = [KOREAN, &decomposed, chinese, japanese];
    let found: Vec<_> = mrcsum_tests::on_threads(2, || texts.par_iter().map(summarize).collect());
    let ranks =
        |index: usize| found[index].sentences().iter().map(|one| one.rank()).collect::<Vec<_>>();
    assert!(found.iter().all(|one| one.model() == "multilingual" && one.warnings().is_empty()));
    assert!(found[0].sentences()[0].is_selected() && ranks(0) == ranks(1));
    for summary in &found[2..] {
        let selected: Vec<_> = summary.sentences().iter().map(|one| one.is_selected()).collect();
        assert_eq!(selected, [true, false, false, true], "{summary}");
    }
}

fn ask(model: &Model, text: &str, question: &str) -> Summary {
    model.summarize(&mrcsum::text::parse(text).with_question(question), Length::Auto).unwrap()
}

#[test]
#[ignore = "downloads ms-marco-MiniLM-L6-v2"]
fn focus_finds_an_answer_wherever_it_stands_or_says_that_there_is_none() {
    let model = Model::load("auto").unwrap();
    let cost = ask(&model, ARTICLE, "How much money will it take to fix the damage?");
    assert!(cost.model() == "focus" && cost.to_string().contains("2.4 million"), "{cost}");
    let none = ask(&model, ARTICLE, "Who composed The Magic Flute?");
    assert!(none.to_string().is_empty() && none.answered().unwrap() < 0.5, "{none}");
    let late = ask(&model, &dull_text(), "Gas leak closes plant");
    assert_eq!(late.sentences()[150].rank(), 1);
}

#[test]
#[ignore = "downloads mmarco-mMiniLMv2-L12-H384-v1"]
fn a_question_in_one_language_is_answered_from_a_text_in_another() {
    let model = Model::load("auto").unwrap();
    for (text, question, answer) in [
        (KOREAN, "개관식은 몇 시에 열리나?", "10시"),
        (KOREAN, "What time is the opening ceremony?", "10시"),
        (ARTICLE, "Wie viel werden die Reparaturen voraussichtlich kosten?", "2.4 million"),
    ] {
        let found = ask(&model, text, question);
        assert_eq!(found.model(), "focus-multilingual");
        assert!(found.to_string().contains(answer), "{question}: {found}");
    }
}
