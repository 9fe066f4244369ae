use std::collections::HashSet;

use mrcsum::oracle::Greedy;
use mrcsum::{Document, Labeler};
use mrcsum_tests::TEXT4;
use proptest::prelude::*;

#[test]
fn finds_the_quoted_sentence_or_nothing() {
    let document = mrcsum::text::parse(TEXT4);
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
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn incremental_counts_match_the_definition(sentences in prop::collection::vec("[a-h]( [a-h]){0,6}", 1..8), reference in "[a-j]( [a-j]){0,12}", most in 1..5usize) {
        prop_assert_eq!(Greedy::new(most).label(&Document::from_sentences(&sentences), &reference), by_definition(&sentences, &reference, most));
    }
}
