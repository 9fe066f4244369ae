use mrcsum::{Document, ErrorKind, FreeLength, Length, Model, Selector, Summary};
use mrcsum_tests::TEXT4;
use proptest::prelude::*;

fn models() -> [Model; 5] {
    ["lite", "lead", "lexrank", "lsa", "textrank"].map(|name| Model::load(name).unwrap())
}

fn chosen(summary: &Summary) -> Vec<usize> {
    (0..summary.sentences().len())
        .filter(|&index| summary.sentences()[index].is_selected())
        .collect()
}

#[test]
fn a_short_text_gives_a_sentence_and_a_blank_one_an_error() {
    for model in models() {
        assert_eq!(model.summarize_text(TEXT4, Length::Ratio(0.2)).unwrap().selected().count(), 1);
        assert_eq!(
            model.summarize_text("Closed today.", Length::Auto).unwrap().to_string(),
            "Closed today."
        );
        assert_eq!(
            model.summarize_text(" \n\t", Length::Auto).unwrap_err().kind(),
            ErrorKind::EmptyDocument
        );
    }
}

#[test]
fn a_ratio_of_one_keeps_even_the_shortest_sentences() {
    let text = "It failed. We left. The replacement valve arrived from the depot two days later.";
    for model in models() {
        assert_eq!(chosen(&model.summarize_text(text, Length::Ratio(1.0)).unwrap()), [0, 1, 2]);
    }
}

#[test]
fn an_unpunctuated_transcript_gives_a_summary_and_a_warning() {
    let text = "so first we sand the board then we paint it and let it dry ".repeat(80);
    for model in models() {
        let summary = model.summarize_text(&text, Length::Auto).unwrap();
        assert!((1..=120).contains(&summary.to_string().split_whitespace().count()));
        assert!(summary.warnings()[0].contains("punctuation"));
    }
}

#[test]
fn k_sentences_means_k() {
    for model in models() {
        let count =
            |k| model.summarize_text(TEXT4, Length::Sentences(k)).unwrap().selected().count();
        assert_eq!([1, 2, 3, 4, 9].map(count), [1, 2, 3, 4, 4]);
        for length in
            [Length::Sentences(0), Length::Words(0), Length::Ratio(1.5), Length::Ratio(f64::NAN)]
        {
            assert_eq!(model.summarize_text(TEXT4, length).unwrap_err().kind(), ErrorKind::Setting);
        }
    }
}

#[test]
fn a_word_budget_is_never_exceeded() {
    for model in models() {
        let words = model
            .summarize_text(TEXT4, Length::Words(12))
            .unwrap()
            .to_string()
            .split_whitespace()
            .count();
        assert!((5..=12).contains(&words));
        assert_eq!(
            model.summarize_text(TEXT4, Length::Words(3)).unwrap_err().kind(),
            ErrorKind::NothingFits
        );
    }
    assert_eq!(
        chosen(&Model::load("lead").unwrap().summarize_text(TEXT4, Length::Words(11)).unwrap()),
        [0]
    );
}

#[test]
fn repeats_are_dropped_without_shortening_the_summary() {
    let text = "The dam is safe. The dam is safe. Inspectors checked the dam. The dam is safe.";
    for model in models() {
        let summary = model.summarize_text(text, Length::Sentences(2)).unwrap();
        let mut lines: Vec<_> = summary.selected().map(|sentence| sentence.text()).collect();
        lines.sort_unstable();
        assert_eq!(lines, ["Inspectors checked the dam.", "The dam is safe."]);
    }
}

#[test]
fn redundancy_and_the_free_length_work_as_by_hand() {
    let document = mrcsum::text::parse(TEXT4);
    let similarity = |a: usize, b: usize| if a + b == 1 { 0.8 } else { 0.0 };
    // Once sentence 1 is in, sentence 0 falls to 0.8 * (1 - 0.7 * 0.8) = 0.352.
    let select = |threshold, length| {
        let selector =
            Selector::new(&document, &[0.8, 0.9, 0.3, 0.4]).with_redundancy(0.7, &similarity);
        selector.with_free_length(FreeLength::new(1, 3, threshold)).select("test", length).unwrap()
    };
    assert_eq!(chosen(&select(0.0, Length::Sentences(2))), [1, 3]);
    assert_eq!(
        [0.95, 0.36, 0.35, 0.0].map(|threshold| chosen(&select(threshold, Length::Auto)).len()),
        [1, 2, 3, 3]
    );
    let summary = select(0.0, Length::Auto);
    assert_eq!(
        summary.sentences().iter().map(|s| (s.score(), s.rank())).collect::<Vec<_>>(),
        [(0.8, 2), (0.9, 1), (0.3, 4), (0.4, 3)]
    );
}

#[test]
fn ties_go_to_the_earlier_sentence_and_bad_scores_are_refused() {
    let document = mrcsum::text::parse(TEXT4);
    assert_eq!(
        chosen(&Selector::new(&document, &[0.5; 4]).select("test", Length::Sentences(2)).unwrap()),
        [0, 1]
    );
    crate::assert_fails(
        Selector::new(&document, &[0.5, f32::NAN, 0.0, 0.0]).select("test", Length::Auto),
        &["sentence 1"],
    );
    crate::assert_fails(
        Selector::new(&document, &[0.5]).select("test", Length::Auto),
        &["1 scores for 4"],
    );
}

#[test]
fn graph_baselines_prefer_the_sentence_that_ties_the_others_together() {
    let text = "The storm was loud. The storm broke windows. The storm closed the harbour and stopped ferries. The harbour is old. Ferries are slow.";
    for name in ["lexrank", "textrank", "lsa"] {
        assert_eq!(
            chosen(&Model::load(name).unwrap().summarize_text(text, Length::Sentences(1)).unwrap()),
            [2],
            "{name}"
        );
    }
}

#[test]
fn a_document_of_several_blocks_is_scored_to_its_end() {
    let text: String =
        (1..=2500).map(|n| format!("Sensor {n} reported a reading of {}. ", n % 97)).collect();
    for model in models() {
        let summary = model.summarize_text(&text, Length::Ratio(0.1)).unwrap();
        assert_eq!((summary.sentences().len(), summary.selected().count()), (2500, 250));
        assert!(summary.sentences()[2499].score() > 0.0);
    }
}

proptest! {
    #![proptest_config(crate::seeded(300))]

    #[test]
    fn every_length_is_obeyed(rows in prop::collection::vec(("(a|b|c)( a| b){0,4}", 0.0..1.0f32, any::<bool>()), 1..20), k in 1..12usize) {
        let (texts, (scores, flags)): (Vec<_>, (Vec<_>, Vec<_>)) = rows.into_iter().map(|(text, score, flag)| (text, (score, flag))).unzip();
        let document = Document::from_sentences(&texts);
        let similarity = |a: usize, b: usize| ((a + b) % 5) as f32 / 4.0;
        let selector = Selector::new(&document, &scores).with_redundancy(0.7, &similarity).with_last_resort(&flags);
        let distinct = |texts: Vec<&str>| texts.into_iter().collect::<std::collections::HashSet<_>>().len();
        let summary = selector.select("test", Length::Sentences(k)).unwrap();
        let expected = k.min(distinct(texts.iter().map(String::as_str).collect()));
        prop_assert_eq!(summary.selected().count(), expected);
        prop_assert_eq!(distinct(summary.selected().map(|sentence| sentence.text()).collect()), expected);
        match selector.select("test", Length::Words(k)) {
            Ok(summary) => prop_assert!((1..=k).contains(&summary.to_string().split_whitespace().count())),
            Err(_) => prop_assert!(document.sentences().iter().all(|sentence| sentence.word_count() > k)),
        }
    }
}
