//! Against rouge-score, and values worked by hand.

use mrcsum_rouge::{Compatible, Estimate, Rouge, Tokenizer};
use mrcsum_tests::fixture;
use serde_json::Value;

#[test]
fn equals_rouge_score() {
    let rows = std::fs::read_to_string(fixture("rouge/pairs.jsonl")).unwrap();
    assert_eq!(rows.lines().count(), 35);
    for row in rows.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let (reference, candidate) =
            (row["reference"].as_str().unwrap(), row["candidate"].as_str().unwrap());
        for (key, rouge) in
            [("stemmed", Rouge::new()), ("plain", Rouge::new().with_stemming(false))]
        {
            let [one, two, l, lsum] = rouge.score(reference, candidate).all();
            for (metric, score) in
                [one, two, rouge.rouge_n(3, reference, candidate), l, lsum].into_iter().enumerate()
            {
                for (part, found) in
                    [score.precision, score.recall, score.f1].into_iter().enumerate()
                {
                    assert!(
                        (found - row[key][metric][part].as_f64().unwrap()).abs() < 1e-9,
                        "{key} {metric} of {row}"
                    );
                }
            }
        }
    }
}

#[test]
fn any_script_is_chosen_for_non_latin_text() {
    let rouge1 = |rouge: Rouge, a, b| rouge.score(a, b).rouge1.f1;
    assert_eq!(rouge1(Rouge::new(), "시청이 도서관을 열었다", "시청이 도서관을 열었다"), 1.0);
    assert_eq!(rouge1(Rouge::new(), "사과 3개", "기차 3대"), 0.0);
    assert_eq!(rouge1(Rouge::new().with_tokenizer(Compatible), "사과 3개", "기차 3대"), 1.0);
    assert_eq!(
        rouge1(Rouge::new(), "한강", "\u{1112}\u{1161}\u{11ab}\u{1100}\u{1161}\u{11bc}"),
        1.0
    );
    assert_eq!(rouge1(Rouge::new(), "港口关闭", "港口开放"), 0.5);
}

#[test]
fn a_tokenizer_of_ones_own_plugs_in() {
    struct Letters;
    impl Tokenizer for Letters {
        fn name(&self) -> &'static str {
            "letters"
        }
        fn tokenize(&self, text: &str, emit: &mut dyn FnMut(&str)) {
            text.matches(char::is_alphabetic).for_each(emit);
        }
    }
    assert_eq!(Rouge::new().with_tokenizer(Letters).score("tide", "edit").rouge1.f1, 1.0);
}

#[test]
fn rouge_l_is_not_rouge_lsum() {
    let scores =
        Rouge::new().score("the tide rose\nboats left early", "boats left early\nthe tide rose");
    assert_eq!((scores.rouge_l.f1, scores.rouge_lsum.f1), (0.5, 1.0));
}

#[test]
fn repeated_words_are_counted() {
    let score = Rouge::new().score("rain rain rain stops", "rain stops").rouge1;
    assert_eq!((score.precision, score.recall, score.f1), (1.0, 0.5, 2.0 / 3.0));
}

#[test]
fn long_texts_need_no_recursion() {
    let text: String = (1..=5000).map(|n| format!("w{n} ")).collect();
    assert_eq!(Rouge::new().score(&text, &text).all().map(|score| score.f1), [1.0; 4]);
}

#[test]
fn a_corpus_mean_is_exact_and_its_interval_seeded() {
    let f1 = ["red kite", "red fox", ""]
        .map(|candidate| Rouge::new().score("red kite", candidate).rouge1.f1);
    assert_eq!(Estimate::of(&f1, 3).mean, 0.5);
    assert_eq!(Estimate::of(&f1, 3), Estimate::of(&f1, 3));
}

#[test]
fn intervals_agree_with_the_normal_approximation() {
    // 400 fair coin flips: the standard error is 0.025.
    let flips: Vec<f64> = (0..400).map(|index| f64::from(index % 2)).collect();
    let estimate = Estimate::of(&flips, 0);
    assert!((estimate.high - estimate.low - 2.0 * 1.96 * 0.025).abs() < 0.01, "{estimate:?}");
    let shifted: Vec<f64> = flips.iter().map(|flip| flip + 0.25).collect();
    let paired = Estimate::of_difference(&shifted, &flips, 0);
    assert_eq!((paired.low, paired.high), (0.25, 0.25));
}

/// Of the 32 ways to sign 1 to 5, two reach 15, and six reach 11, the sum with the 2 negative.
#[test]
fn the_paired_test_gives_the_exact_tests_values() {
    let p_value = |gaps: &[f64]| mrcsum_rouge::p_value(gaps, &vec![0.0; gaps.len()], 1);
    assert!((p_value(&[1.0, 2.0, 3.0, 4.0, 5.0]) - 2.0 / 32.0).abs() < 0.01);
    assert!((p_value(&[1.0, -2.0, 3.0, 4.0, 5.0]) - 6.0 / 32.0).abs() < 0.015);
    assert_eq!((p_value(&[0.0; 3]), p_value(&[1.0; 200])), (1.0, 0.0001));
}
