use std::sync::Arc;

use mrcsum::encoder::{MeanEmbedder, Transformer, Tuning};
use mrcsum::nn::Params;
use mrcsum::query::KeyBert;
use mrcsum::text::parse;
use mrcsum::{Embedder, KeywordExtractor, Model, Silent};
use mrcsum_tests::{ARTICLE, TEXT4, fixture};

fn words(extractor: &KeyBert, text: &str, count: usize) -> Vec<String> {
    let found = extractor.keywords(&parse(text), count).unwrap();
    found.iter().map(|keyword| keyword.text().into()).collect()
}

fn two_topics() -> String {
    "The orchard grows pears. ".repeat(80) + &"The glacier is melting. ".repeat(160)
}

#[test]
fn a_text_is_embedded_whole_and_the_same_in_any_company() {
    let encoder = Transformer::load(fixture("encoders/bert"), Tuning::Frozen, &Params::new());
    let embedder = MeanEmbedder::new(Arc::new(encoder.unwrap()));
    let longer = format!("{ARTICLE} boat");
    let together = embedder.embed(&["pier", "", TEXT4, ARTICLE, &longer]).unwrap();
    assert_eq!(together[2], mrcsum_tests::on_threads(1, || embedder.embed(&[TEXT4])).unwrap()[0]);
    assert_ne!(together[3], together[4]);
}

#[test]
#[ignore = "downloads all-MiniLM-L6-v2"]
fn minilm_gives_pythons_keywords_and_reads_past_128_tokens() {
    let embedder = Model::load("news").unwrap().embedder(&parse(TEXT4), &Silent).unwrap();
    let extractor = KeyBert::new(embedder);
    // From keybert 0.9.0: `KeyBERT("all-MiniLM-L6-v2").extract_keywords(TEXT4)`.
    let expected = [
        ("pier", 0.5198),
        ("harbour", 0.5045),
        ("ferries", 0.4012),
        ("dock", 0.3498),
        ("closed", 0.284),
    ];
    for (found, (text, score)) in extractor.keywords(&parse(TEXT4), 5).unwrap().iter().zip(expected)
    {
        assert!(found.text() == text && (found.score() - score).abs() < 1e-4, "{found:?}");
    }
    assert!(words(&extractor, &two_topics(), 2).contains(&"glacier".into()));
}
