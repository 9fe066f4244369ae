//! From scores to a summary.

use std::sync::Arc;

use mrcsum_core::{Document, FreeLength, Length, Selector, Summary, TokenCounter};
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
fn coverage_prefers_new_words_to_a_slightly_better_repeat() {
    let document = mrcsum_text::parse(TEXT4);
    let words = [0, 0, 4, 8].map(|first| Vec::from_iter(first..first + 4));
    let select = |scores: [f32; 4]| {
        let selector = Selector::new(&document, &scores).with_coverage(&words);
        chosen(&selector.select("test", Length::Sentences(2)).unwrap())
    };
    // After the first, the second's seven words and pairs each match by a chance of 0.25, and the
    // third's by 0.32.
    assert_eq!(select([0.9, 0.8, 0.7, 0.1]), [0, 2]);
    // Here by 0.34 and 0.13.
    assert_eq!(select([0.9, 0.8, 0.2, 0.1]), [0, 1]);
    assert_eq!(select([0.0; 4]), [0, 1]);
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
    fn every_length_is_obeyed(rows in prop::collection::vec(("(a|b|c)( a| b){0,4}", 0.0..1.0f32, any::<bool>()), 1..20), k in 1..12usize, covers: bool) {
        let (texts, (scores, flags)): (Vec<_>, (Vec<_>, Vec<_>)) = rows.into_iter().map(|(text, score, flag)| (text, (score, flag))).unzip();
        let document = Document::from_sentences(&texts);
        let similarity = |a: usize, b: usize| ((a + b) % 5) as f32 / 4.0;
        let words: Vec<Vec<usize>> = texts.iter().filter(|_| covers).map(|text| text.bytes().map(usize::from).collect()).collect();
        let selector = Selector::new(&document, &scores).with_redundancy(0.7, &similarity).with_last_resort(&flags).with_coverage(&words);
        let distinct = |texts: Vec<&str>| texts.into_iter().collect::<std::collections::HashSet<_>>().len();
        let summary = selector.select("test", Length::Sentences(k)).unwrap();
        let expected = k.min(distinct(texts.iter().map(String::as_str).collect()));
        prop_assert_eq!(summary.selected().count(), expected);
        prop_assert_eq!(distinct(summary.selected().map(|sentence| sentence.text()).collect()), expected);
        match selector.select("test", Length::Words(k)) {
            Ok(summary) => prop_assert!((1..=k).contains(&summary.to_string().split_whitespace().count())),
            Err(_) => prop_assert!(document.sentences().iter().all(|sentence| sentence.word_count() > k)),
        }
        match selector.select("test", Length::Tokens(k)) {
            Ok(summary) => prop_assert!((1..=4 * k).contains(&summary.to_string().len())),
            Err(_) => prop_assert!(texts.iter().all(|text| text.len() > 4 * k)),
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
        "id": "a.pdf", "model": "mine", "title": "Storm", "query": null, "answered": null,
        "summary": "The pier closed.",
        "sentences": [
            {"index": 0, "text": "It rained.", "start": 0, "end": 10, "score": 0.25, "rank": 2,
             "selected": false, "section": null, "supports": null, "source": null, "page": 1},
            {"index": 1, "text": "The pier closed.", "start": 24, "end": 40, "score": 0.5, "rank": 1,
             "selected": true, "section": "Results", "supports": null, "source": null, "page": 2},
        ],
        "warnings": [],
    });
    let summary = select(&document.clone().with_id("a.pdf").with_pages(vec![0, 12]));
    assert_eq!(serde_json::to_value(&summary).unwrap(), expected);
    assert_eq!(summary, select(&document));
}

#[derive(Debug)]
struct Letters;

impl TokenCounter for Letters {
    fn count(&self, text: &str) -> mrcsum_core::Result<usize> {
        Ok(text.chars().count())
    }
}

#[test]
fn a_budget_in_tokens_is_counted_by_the_documents_counter_with_line_breaks() {
    let document = Document::from_sentences(&["aaaa", "bbbbbb", "cc"]);
    let document = document.with_token_counter(Arc::new(Letters));
    let selector = Selector::new(&document, &[0.9, 0.8, 0.7]);
    let within = |tokens| chosen(&selector.select("test", Length::Tokens(tokens)).unwrap());
    assert_eq!([3, 6, 7, 11].map(within), [vec![2], vec![0], vec![0, 2], vec![0, 1]]);
    mrcsum_tests::assert_fails(
        selector.select("test", Length::Tokens(1)),
        &["no sentence fits in 1 tokens: the shortest has 2"],
    );
}

#[test]
fn only_a_threshold_or_an_unanswered_question_gives_an_empty_summary() {
    let document = mrcsum_text::parse(TEXT4);
    let select = |answered, length| {
        let selector = Selector::new(&document, &[0.8, 0.9, 0.3, 0.4]).with_answered(answered);
        chosen(&selector.select("test", length).unwrap())
    };
    assert_eq!([0.49, 0.5].map(|answered| select(answered, Length::Auto).len()), [0, 3]);
    assert_eq!(select(0.1, Length::Sentences(1)), [1]);
    assert_eq!(
        [0.95, 0.8, 0.35].map(|least| select(0.1, Length::Threshold(least))),
        [vec![], vec![0, 1], vec![0, 1, 3]]
    );
}

#[test]
fn a_sentence_of_joined_documents_points_into_its_own() {
    let texts = ["It rained. 비가 왔다.", "", "# Pier\n\nIt closed.\n\n## Later\n\nIt opened."];
    let parts = (0..3).map(|at| mrcsum_text::parse(texts[at]).with_id(at.to_string()));
    let document = Document::join(parts);
    let summary = Selector::new(&document, &[0.5; 4]).select("test", Length::Auto).unwrap();
    let places: Vec<_> = summary.sentences().iter().map(|s| (s.source(), s.section())).collect();
    let (first, last) = (Some("0"), Some("2"));
    assert_eq!(places, [(first, None), (first, None), (last, Some("Pier")), (last, Some("Later"))]);
    for sentence in summary.sentences() {
        let own = texts[sentence.source().unwrap().parse::<usize>().unwrap()];
        assert_eq!(&own[sentence.source_range()], sentence.text());
        assert_eq!(&document.text()[sentence.range()], sentence.text());
    }
}

#[test]
fn a_sentence_brings_its_antecedent_or_gives_way() {
    let document = mrcsum_text::parse(TEXT4);
    let select = |scores: [f32; 4], count| {
        let selector = Selector::new(&document, &scores).with_antecedents(&[0..0, 0..1]);
        chosen(&selector.select("test", Length::Sentences(count)).unwrap())
    };
    // The first two are worth their mean, 0.55 and then 0.3.
    assert_eq!(select([0.2, 0.9, 0.5, 0.4], 2), [0, 1]);
    assert_eq!(select([0.0, 0.6, 0.5, 0.48], 2), [2, 3]);
    // In the last place it is worth 0.7 of its score.
    assert_eq!(select([0.2, 0.7, 0.5, 0.4], 1), [2]);
    assert_eq!(select([0.2, 0.9, 0.5, 0.4], 1), [1]);
    // Once its antecedent is in, it has its own score.
    assert_eq!(select([0.9, 0.6, 0.5, 0.4], 2), [0, 1]);
    let selector = Selector::new(&document, &[0.7, 0.1, 0.9, 0.6]);
    let selector = selector.with_antecedents(&[0..0, 0..0, 0..2]);
    assert_eq!(chosen(&selector.select("test", Length::Sentences(2)).unwrap()), [0, 2]);
}

proptest! {
    #![proptest_config(mrcsum_tests::seeded(200))]

    #[test]
    fn antecedents_keep_the_length_and_only_a_last_pick_dangles_by_choice(
        rows in prop::collection::vec((0.0..1.0_f32, any::<bool>()), 1..12),
        count in 1..12_usize,
    ) {
        let texts = Vec::from_iter((0..rows.len()).map(|index| format!("Sentence {index}.")));
        let document = Document::from_sentences(&texts);
        let scores = Vec::from_iter(rows.iter().map(|row| row.0));
        let antecedent = |index: usize| index.checked_sub(1).filter(|_| rows[index].1);
        let antecedents = Vec::from_iter((0..rows.len()).map(|index| antecedent(index).map_or(0..0, |one| one..index)));
        let selector = Selector::new(&document, &scores).with_antecedents(&antecedents);
        for length in [Length::Sentences(count), Length::Words(2 * count)] {
            let found = chosen(&selector.select("test", length).unwrap());
            prop_assert_eq!(found.len(), count.min(rows.len()));
            let dangles = |&index: &usize| antecedent(index).is_some_and(|one| !found.contains(&one));
            let is_free = |index| antecedent(index).is_none() && !found.contains(&index);
            let allowed = usize::from(matches!(length, Length::Sentences(_)));
            prop_assert!(found.iter().filter(|index| dangles(index)).count() <= allowed || !(0..rows.len()).any(is_free));
        }
    }
}
