//! The labelers, against their definitions.

use std::collections::HashSet;

use mrcsum_core::{Document, Labeler};
use mrcsum_oracle::{Beam, Greedy, IntroGuided, Soft};
use mrcsum_tests::TEXT4;
use proptest::prelude::*;

#[test]
fn finds_the_quoted_sentence_or_nothing() {
    let document = mrcsum_text::parse(TEXT4);
    assert_eq!(Greedy::default().label(&document, "A storm had damaged the north pier."), [1]);
    assert_eq!(
        Greedy::default().label(&document, "Repairs will take weeks. The harbour closed."),
        [0, 2]
    );
    assert_eq!(Greedy::default().label(&document, "Zebras graze."), [0usize; 0]);
}

/// The definition, counting everything again for every candidate.
fn by_definition(sentences: &[String], reference: &str, most: usize) -> Vec<usize> {
    let ngrams = |text: &str, n| {
        text.split(' ')
            .collect::<Vec<_>>()
            .windows(n)
            .map(|words| words.join(" "))
            .collect::<HashSet<_>>()
    };
    let score = |chosen: &[usize]| -> f64 {
        let f1 = |n| {
            let ours: HashSet<String> =
                chosen.iter().flat_map(|&index| ngrams(&sentences[index], n)).collect();
            let theirs = ngrams(reference, n);
            2.0 * ours.intersection(&theirs).count() as f64
                / (ours.len() + theirs.len()).max(1) as f64
        };
        f1(1) + f1(2)
    };
    let mut chosen = Vec::new();
    for _ in 0..most {
        let base = chosen.clone();
        for index in 0..sentences.len() {
            let candidate = [&base[..], &[index]].concat();
            if score(&candidate) > score(&chosen) + 1e-12 {
                chosen = candidate;
            }
        }
    }
    chosen.sort_unstable();
    chosen
}

proptest! {
    #![proptest_config(mrcsum_tests::seeded(200))]

    #[test]
    fn incremental_counts_match_the_definition(sentences in prop::collection::vec("[a-h]( [a-h]){0,6}", 1..8), reference in "[a-j]( [a-j]){0,12}", most in 1..5usize) {
        prop_assert_eq!(Greedy::new(most).label(&Document::from_sentences(&sentences), &reference), by_definition(&sentences, &reference, most));
    }
}

/// Sentence 1 is the summary's first half, and 0 adds its second. Sentence 0 points to 5 and, less
/// well, to 4; sentence 1 points to 3. Sentence 6 is the summary itself, but shares less with each.
#[test]
fn intro_guided_labels_are_as_worked_by_hand() {
    let document = mrcsum_text::parse(
        "Introduction\nPumps cost money. Wells run dry. Owls hoot.\n\nResults\nWells run dry early. Pumps break. \
         Pumps cost money yearly. Wells run dry and pumps cost money as we all know. Cats nap.",
    );
    let label = |positives| {
        IntroGuided::new(positives).label(&document, "Wells run dry. Pumps cost money.")
    };
    // Both halves score the same alone, so the earlier is first.
    assert_eq!(label(2), [0, 5]);
    assert_eq!(label(4), [0, 1, 3, 5]);
    // The odd positive goes to sentence 0. With `pumps break` before 5, ROUGE-2 is 4/7 and ROUGE-L
    // 6/9; with 6 after it they are 4/16 and 6/18.
    assert_eq!(label(5), [0, 1, 3, 4, 5]);
    // Owls and cats share no word with anything.
    assert_eq!(label(20), [0, 1, 3, 4, 5, 6]);
}

#[test]
fn soft_targets_are_precision_against_the_summary() {
    let long = "w1 w2 w3 w4 w5 w6 w7 w8 w9 x x x x x x x x";
    let document = Document::from_sentences(&["zebras graze", long, "w1 w2 w3"]);
    let targets = Soft::new(1).targets(&document, "w1 w2 w3 w4 w5 w6 w7 w8 w9").unwrap();
    for (target, expected) in
        targets.into_iter().zip([0.0, (9.0 / 17.0 + 8.0 / 16.0) / 2.0, 3.0 / 15.0])
    {
        assert!((target - expected).abs() < 1e-6);
    }
    assert_eq!(Soft::new(1).label(&document, "w1 w2 w3 w4 w5 w6 w7 w8 w9"), [1]);
}

/// Sentences 0 and 1 are each the summary, and score 2. Sentence 2 has ROUGE-1 1/2 and no bigram.
#[test]
fn beam_targets_share_the_credit_among_good_extracts() {
    let document = Document::from_sentences(&["a b", "a b", "a c", "d"]);
    let beam = Beam::new(1).with_temperature(1.5);
    let total = 2.0 + (-1f32).exp();
    let expected = [1.0 / total, 1.0 / total, (-1f32).exp() / total, 0.0];
    let targets = beam.targets(&document, "a b").unwrap();
    assert!(targets.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6));
    assert_eq!(beam.label(&document, "a b"), [0]);
}

/// Sentence 0 is the best alone, but the other two together are the whole summary.
#[test]
fn beam_search_finds_what_the_greedy_oracle_misses() {
    let document = Document::from_sentences(&["a b c d e x", "a b c", "d e f"]);
    assert_eq!(Greedy::new(2).label(&document, "a b c d e f"), [0, 2]);
    assert_eq!(Beam::new(2).label(&document, "a b c d e f"), [1, 2]);
    assert_eq!(Greedy::new(2).with_max_words(5).label(&document, "a b c d e f"), [1]);
}
