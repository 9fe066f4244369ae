//! Korean, Chinese, Japanese and other languages, short of a model's encoder.

use std::sync::Arc;

use mrcsum::query::TextRank;
use mrcsum::rouge::{Characters, Rouge};
use mrcsum::text::{Terms, parse};
use mrcsum::{KeywordExtractor, KoreanAnalyzer, Length, Model, WordClass};
use mrcsum_tests::{KOREAN, fixture};
use unicode_normalization::UnicodeNormalization;

const LIBRARY: &str = "도서관이 문을 열었다. 주민은 도서관을 이용한다. 도서관에서 강좌도 연다.";

fn keywords(text: &str, count: usize) -> Vec<String> {
    let found = TextRank::new().keywords(&parse(text), count).unwrap();
    found.iter().map(|keyword| keyword.text().into()).collect()
}

#[test]
fn korean_keywords_are_nouns_without_particles() {
    let terms = Terms::new(&parse(LIBRARY));
    assert_eq!((terms.terms()[0].stem(), terms.terms()[0].count()), ("도서관", 3));
    let mut found = keywords(LIBRARY, 20);
    assert_eq!(found[0], "도서관");
    found.sort();
    assert_eq!(found, ["강좌", "도서관", "문", "이용", "주민"]);
    assert_eq!(keywords(&KOREAN.nfd().collect::<String>(), 10), keywords(KOREAN, 10));
}

#[test]
fn an_analyzer_of_ones_own_plugs_in() {
    #[derive(Debug)]
    struct TwoSyllables;
    impl KoreanAnalyzer for TwoSyllables {
        fn analyze(&self, words: &[&str]) -> Vec<(String, WordClass)> {
            words.iter().map(|word| (word.chars().take(2).collect(), WordClass::Topical)).collect()
        }
    }
    let document = parse(LIBRARY).with_korean(Arc::new(TwoSyllables));
    assert_eq!(TextRank::new().keywords(&document, 1).unwrap()[0].text(), "도서");
    let reader = mrcsum::formats::Reader::new().with_korean(Arc::new(TwoSyllables));
    let record = reader.read("a.txt", LIBRARY.as_bytes()).next().unwrap().unwrap().parse().unwrap();
    assert_eq!(TextRank::new().keywords(record.document(), 1).unwrap()[0].text(), "도서");
}

#[test]
fn other_languages_get_words_for_keywords() {
    assert_eq!(keywords("港口周一关闭。风暴损坏了港口的码头。港口的维修需要六周。", 1), ["港口"]);
    assert_eq!(keywords("台風が来た。台風で橋が壊れました。町は台風に備える。", 1), ["台風"]);
    let german = "Die Brücke ist seit Montag gesperrt. Die Stadt will die Brücken im Mai prüfen.";
    assert_eq!(keywords(german, 1), ["brücke"]);
}

#[test]
fn decomposed_hangul_gets_the_same_scores_and_its_own_offsets() {
    let loader = mrcsum::Loader::new().with_encoder_folder(fixture("encoders/bert"));
    let stored = loader.load(fixture("stored/v1/model")).unwrap();
    let decomposed: String = KOREAN.nfd().collect();
    for model in [stored, Model::load("lite").unwrap(), Model::load("lexrank").unwrap()] {
        let [a, b] =
            [KOREAN, &decomposed].map(|text| model.summarize_text(text, Length::Auto).unwrap());
        assert_eq!(a.sentences().len(), b.sentences().len());
        for (a, b) in a.sentences().iter().zip(b.sentences()) {
            assert_eq!(a.score(), b.score());
            assert_eq!(decomposed.as_str()[b.range()].nfc().collect::<String>(), a.text());
        }
    }
}

#[test]
fn a_word_budget_counts_chinese_by_the_character() {
    let summary = Model::load("lead")
        .unwrap()
        .summarize_text("港口关闭。渡轮改道。维修六周。", Length::Words(9));
    assert_eq!(summary.unwrap().to_string(), "港口关闭。\n渡轮改道。");
}

#[test]
fn rouge_by_character_gives_credit_for_another_particle() {
    let (reference, candidate) = ("도서관을 열었다", "도서관이 열렸다".nfd().collect::<String>());
    assert_eq!(Rouge::new().score(reference, &candidate).rouge1.f1, 0.0);
    // Five of seven syllables, and of six pairs 도서 and 서관.
    let scores = Rouge::new().with_tokenizer(Characters).score(reference, &candidate);
    assert!(
        (scores.rouge1.f1 - 5.0 / 7.0).abs() < 1e-12
            && (scores.rouge2.f1 - 2.0 / 6.0).abs() < 1e-12
    );
}
