//! Very long documents, of which the encoder reads only a part.

use mrcsum::{Document, Length, Loader, Summary};
use mrcsum_tests::{TOPICS, on_threads, tiny_encoder, toy_recipe};

use crate::training::Workbench;

/// The only ones with a number, which is what the toy model looks for.
const KEYS: [usize; 3] = [2_500, 7_777, 11_990];

fn sentences(count: usize, keys: &[usize]) -> Vec<String> {
    let sentence = |index: usize| {
        let words = TOPICS[index / 6 % 3];
        let word = |step: usize| words[(index * step + index / 8) % words.len()];
        let amount = if keys.contains(&index) { (index % 90).to_string() } else { "a".into() };
        format!("The {} had {amount} {} on the {}.", word(1), word(3), word(5))
    };
    (0..count).map(sentence).collect()
}

fn book(count: usize) -> Document {
    Document::from_sentences(&sentences(count, &KEYS))
}

#[test]
fn skimming_chooses_what_reading_everything_does_and_says_what_it_passed_over() {
    let bench = Workbench::new();
    // A model that has seen only a few sentences at a time goes by their places in a book.
    let record = |id: usize| {
        let (count, key) = (130 + 20 * id, 37 * id % 130);
        let all = sentences(count, &[key]);
        format!(
            "{}\n",
            serde_json::json!({"sentences": all, "summary": all[key], "extract": [key]})
        )
    };
    std::fs::write(bench.path("train.jsonl"), String::from_iter((0..24).map(record))).unwrap();
    std::fs::write(bench.path("validation.jsonl"), String::from_iter((24..28).map(record)))
        .unwrap();
    let recipe = toy_recipe(&tiny_encoder("'frozen'")).replace("epochs = 4", "epochs = 12");
    // Some of these sentences repeat one word, and would give way as stubs.
    let recipe = recipe + "[selection]\nstand_alone = false";
    bench.training(&recipe).run(bench.path("model")).unwrap();
    let [skimming, whole] = [true, false]
        .map(|skims| Loader::new().with_skimming(skims).load(bench.path("model")).unwrap());
    let (long, three) = (book(12_000), Length::Sentences(3));
    let skimmed = on_threads(3, || skimming.summarize(&long, three).unwrap());
    let read = whole.summarize(&long, three).unwrap();
    assert_eq!([skimmed.indices(), read.indices()], [KEYS; 2]);
    assert_eq!(skimmed, on_threads(1, || skimming.summarize(&long, three).unwrap()));

    let zeros = skimmed.sentences().iter().filter(|sentence| sentence.score() == 0.0).count();
    assert!(skimmed.unread() == zeros && zeros > 9_000, "{zeros}");
    assert!(skimmed.warnings().iter().any(|one| one.contains("of its 12000 sentences")));
    let unread = |summary: &Summary| serde_json::to_value(summary).unwrap().get("unread").cloned();
    assert_eq!((unread(&skimmed), unread(&read)), (Some(zeros.into()), None));

    // These need more than a skim gives, or less than is worth one.
    for (document, length) in
        [(&long, Length::Ratio(0.1)), (&long, Length::Threshold(0.5)), (&book(3_000), three)]
    {
        assert_eq!(skimming.summarize(document, length).unwrap().unread(), 0);
    }
}
