use std::sync::Arc;

use mrcsum_core::{Embedder, KeywordExtractor, Result};
use mrcsum_query::{Choice, KeyBert};
use mrcsum_tests::ARTICLE;
use mrcsum_text::parse;

const FILTERS: &str =
    "Filters clean the water. The filter in the tank is new. Filtering takes an hour.";

/// A text is the sum of its words, and most words are nothing.
struct Compass;

impl Embedder for Compass {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let known = [
            ("north", [0.0, 1.0]),
            ("pole", [0.1, 1.0]),
            ("east", [1.0, 0.0]),
            ("glacier", [1.0, 0.0]),
            ("orchard", [0.0, 1.0]),
        ];
        let sum = |text: &str, axis: usize| {
            known
                .iter()
                .map(|(word, vector)| text.matches(word).count() as f32 * vector[axis])
                .sum()
        };
        Ok(texts.iter().map(|text| vec![sum(text, 0), sum(text, 1)]).collect())
    }
}

fn words(extractor: &KeyBert, text: &str, count: usize) -> Vec<String> {
    let found = extractor.keywords(&parse(text), count).unwrap();
    found.iter().map(|keyword| keyword.text().into()).collect()
}

fn two_topics() -> String {
    "The orchard grows pears. ".repeat(80) + &"The glacier is melting. ".repeat(160)
}

#[test]
fn each_choice_picks_what_it_does_by_hand() {
    // The document is (1.1, 2): its cosines are 0.92 to pole, 0.88 to north and 0.48 to east.
    let (text, extractor) = ("The north pole is to the east.", KeyBert::new(Arc::new(Compass)));
    let best = &extractor.keywords(&parse(text), 1).unwrap()[0];
    assert!((best.score() - 2.11 / (5.21_f32 * 1.01).sqrt()).abs() < 1e-6);
    let choose = |choice| words(&extractor.clone().with_choice(choice), text, 2);
    assert_eq!(choose(Choice::Closest), ["pole", "north"]);
    assert_eq!(choose(Choice::Diverse(0.2)), ["pole", "north"]);
    assert_eq!(choose(Choice::Diverse(0.5)), ["pole", "east"]);
    // Together north and east have 0.96, pole and east 0.95, and north and pole 0.90.
    assert_eq!(choose(Choice::Combination), ["north", "east"]);
    mrcsum_tests::assert_fails(
        extractor.with_choice(Choice::Diverse(2.0)).keywords(&parse(text), 1),
        &["diversity"],
    );
}

#[test]
fn phrases_stand_in_the_text_and_a_stem_comes_once() {
    let extractor = KeyBert::new(Arc::new(Compass));
    assert_eq!(
        words(&extractor, FILTERS, 99).iter().filter(|word| word.contains("filter")).count(),
        1
    );
    for text in
        [FILTERS, ARTICLE, "The mayor's plan, long-term costs; 도서관의 어린이 자료실이 있다."]
    {
        let found = words(&extractor.clone().with_phrases(3), text, 999);
        assert!(found.iter().any(|phrase| phrase.contains(' ')));
        assert!(found.iter().all(|phrase| text.to_lowercase().contains(phrase)), "{found:?}");
    }
    assert!(words(&extractor, "It is so.", 5).is_empty());
}

#[test]
fn the_end_of_a_document_counts() {
    assert_eq!(words(&KeyBert::new(Arc::new(Compass)), &two_topics(), 1), ["glacier"]);
}
