use mrcsum::{ErrorKind, Length, Model, Summary};
use mrcsum_tests::TEXT4;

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
