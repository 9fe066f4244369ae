//! From scores to a summary.

use mrcsum_core::{Document, FreeLength, Length, Selector, Summary};
use mrcsum_tests::TEXT4;
use proptest::prelude::*;

fn chosen(summary: &Summary) -> Vec<usize> {
    (0..summary.sentences().len())
        .filter(|&index| summary.sentences()[index].is_selected())
        .collect()
}

#[test]
fn redundancy_and_the_free_length_work_as_by_hand() {
    let document = mrcsum_text::parse(TEXT4);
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
    let document = mrcsum_text::parse(TEXT4);
    assert_eq!(
        chosen(&Selector::new(&document, &[0.5; 4]).select("test", Length::Sentences(2)).unwrap()),
        [0, 1]
    );
    mrcsum_tests::assert_fails(
        Selector::new(&document, &[0.5, f32::NAN, 0.0, 0.0]).select("test", Length::Auto),
        &["sentence 1"],
    );
    mrcsum_tests::assert_fails(
        Selector::new(&document, &[0.5]).select("test", Length::Auto),
        &["1 scores for 4"],
    );
}

proptest! {
    #![proptest_config(mrcsum_tests::seeded(300))]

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

#[test]
fn a_summary_serializes_with_each_sentences_place() {
    let document =
        mrcsum_text::parse("It rained.\n\n## Results\n\nThe pier closed.").with_title("Storm");
    let select = |document: &Document| {
        Selector::new(document, &[0.25, 0.5]).select("mine", Length::Sentences(1)).unwrap()
    };
    let expected = serde_json::json!({
        "id": "a.pdf", "model": "mine", "title": "Storm", "query": null, "summary": "The pier closed.",
        "sentences": [
            {"index": 0, "text": "It rained.", "start": 0, "end": 10, "score": 0.25, "rank": 2,
             "selected": false, "section": null, "supports": null, "page": 1},
            {"index": 1, "text": "The pier closed.", "start": 24, "end": 40, "score": 0.5, "rank": 1,
             "selected": true, "section": "Results", "supports": null, "page": 2},
        ],
        "warnings": [],
    });
    let summary = select(&document.clone().with_id("a.pdf").with_pages(vec![0, 12]));
    assert_eq!(serde_json::to_value(&summary).unwrap(), expected);
    assert_eq!(summary, select(&document));
}
