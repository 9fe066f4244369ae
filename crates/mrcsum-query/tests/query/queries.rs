use std::collections::HashSet;
use std::sync::Arc;

use mrcsum_core::{Document, KeywordExtractor, QueryGenerator, Silent};
use mrcsum_query::{Lda, TextRank, TitleLikeQuery, TitleQuery, TopicModel, Vocabulary};
use mrcsum_tests::TOPICS;
use mrcsum_text::{Terms, parse};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn keywords(text: &str, count: usize) -> Vec<String> {
    TextRank::new()
        .keywords(&parse(text), count)
        .unwrap()
        .iter()
        .map(|keyword| keyword.text().into())
        .collect()
}

/// Documents that draw four words in five from one topic, and the rest from any.
fn planted(seed: u64) -> (Vocabulary, TopicModel) {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let mut word = |own: usize| {
        let topic = if random.random_bool(0.8) { own } else { random.random_range(0..3) };
        *TOPICS[topic].choose(&mut random).unwrap()
    };
    let documents: Vec<Document> = (0..150)
        .map(|index| parse(&(0..40).map(|_| word(index % 3)).collect::<Vec<_>>().join(" ")))
        .collect();
    let vocabulary =
        Vocabulary::fit(&documents.iter().map(|document| (document, "")).collect::<Vec<_>>(), 100);
    let model =
        Lda::new(3, seed).fit(&vocabulary, &documents.iter().collect::<Vec<_>>(), &Silent).unwrap();
    (vocabulary, model)
}

#[test]
fn lda_recovers_planted_topics() {
    for seed in 0..5 {
        let (vocabulary, model) = planted(seed);
        let found = model.top_stems(&vocabulary, 8);
        for words in TOPICS {
            let terms = Terms::new(&parse(&words.join(" ")));
            let stems: HashSet<&str> = terms.terms().iter().map(|term| term.stem()).collect();
            let topic = found.iter().position(|top| top.iter().all(|stem| stems.contains(stem)));
            assert!(
                model.infer(&vocabulary, &terms)[topic.expect("a topic of just these words")] > 0.8
            );
        }
    }
}

#[test]
fn lda_is_the_same_on_any_thread_count_and_after_saving() {
    let [(_, one), (_, three)] =
        [1, 3].map(|threads| mrcsum_tests::on_threads(threads, || planted(4)));
    assert_eq!(one, three);
    assert_eq!(TopicModel::from_bytes(&one.to_bytes()).unwrap(), one);
}

#[test]
fn the_title_is_the_query_and_topic_and_keywords_stand_in_for_it() {
    let (vocabulary, model) = planted(0);
    let topic =
        model.top_stems(&vocabulary, 8).iter().position(|top| top.contains(&"pier")).unwrap();
    let generator = TitleQuery::or(
        TitleLikeQuery::new(Arc::new(vocabulary), 2).with_topics(Arc::new(model), 1),
    );
    let document =
        parse("A boat hit the pier. The pier fell. The tide took the boat from the pier.");
    let query = generator.query(&document).unwrap();
    assert_eq!((query.text(), query.topics()), ("pier boat", &[topic][..]));
    let query = generator.query(&document.with_title("Pier falls")).unwrap();
    assert_eq!((query.text(), query.topics().len()), ("Pier falls", 0));
}

#[test]
fn keywords_come_from_the_whole_document() {
    let text = "The orchard grows pears. ".repeat(80) + &"The glacier is melting. ".repeat(160);
    assert_eq!(keywords(&text, 2), ["glacier", "melting"]);
}

#[test]
fn forms_of_a_word_are_one_keyword() {
    let found = keywords(
        "Filters clean the water. The filter in the tank is new. Filtering takes an hour.",
        9,
    );
    assert_eq!(found[0], "filter");
    assert_eq!(found.iter().filter(|keyword| keyword.contains("filter")).count(), 1);
    assert_eq!(
        keywords("The mayor’s plan. The mayor's café. The cafe\u{301}.", 2),
        ["mayor", "café"]
    );
}

#[test]
fn a_vocabulary_gives_idf_and_salience() {
    let documents = ["Rain fell on roofs.", "Rain hit roofs.", "Rain stopped."].map(parse);
    let corpus: Vec<_> = documents.iter().map(|document| (document, "A roof.")).collect();
    let vocabulary = Vocabulary::from_json(&Vocabulary::fit(&corpus, 10).to_json()).unwrap();
    assert_eq!(vocabulary.stems(), ["rain", "roof"]);
    let priors = vocabulary.priors(&Terms::new(&parse("rain roof")));
    // Two of the five uses are in a summary, and 30 such documents are assumed beforehand.
    assert!(
        (priors[0].salience - 12.0 / 33.0).abs() < 1e-6
            && (priors[1].salience - 14.0 / 32.0).abs() < 1e-6
    );
    assert!((priors[1].idf - priors[0].idf - (4.0_f32 / 3.0).ln()).abs() < 1e-6);
}
