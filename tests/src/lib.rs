//! Texts, corpora and fixtures that the tests of every crate share.

#[cfg(feature = "tensors")]
mod tensors;

use std::path::{Path, PathBuf};

use proptest::test_runner::{Config, RngSeed};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
#[cfg(feature = "tensors")]
pub use tensors::{assert_close, assert_same_as_pytorch, values};

/// Four sentences of 5, 7, 5 and 8 words.
pub const TEXT4: &str = "The harbour closed on Monday. A storm had damaged the north pier. \
    Repairs will take six weeks. Ferries will use the river dock until then.";

/// The README's sample article.
pub const ARTICLE: &str = include_str!("../fixtures/samples/article.txt");

/// The Korean sample article.
pub const KOREAN: &str = include_str!("../fixtures/samples/article-ko.txt");

/// The path of a file or folder in `tests/fixtures`.
pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

/// The words of three topics that share none.
pub const TOPICS: [[&str; 8]; 3] = [
    ["harbour", "pier", "boat", "tide", "dock", "sail", "wave", "crab"],
    ["orchard", "pear", "plum", "bark", "root", "leaf", "seed", "branch"],
    ["engine", "piston", "fuel", "gear", "wheel", "bolt", "clutch", "brake"],
];

/// A corpus with a rule to learn: each summary is the one sentence that holds a number.
pub fn toy_corpus(documents: usize, seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut record = |id: usize| {
        let (topic, key) = (TOPICS[id % 3], random.random_range(0..6));
        let mut sentence = |index: usize| {
            let words: Vec<&str> = topic.choose_multiple(&mut random, 3).copied().collect();
            let amount = if index == key { (10 + id).to_string() } else { "a".into() };
            format!("The {} had {amount} {} on the {}.", words[0], words[1], words[2])
        };
        let sentences: Vec<String> = (0..6).map(&mut sentence).collect();
        let title = id.is_multiple_of(2).then(|| format!("News of the {}", topic[0]));
        let text = sentences.join(" ");
        format!(
            "{}\n",
            serde_json::json!({"id": id, "title": title, "text": text, "summary": sentences[key]})
        )
    };
    (0..documents).map(&mut record).collect()
}

/// Papers of three introductory sentences and five more. Each summary is one of the three, at random,
/// and one of the five repeats its words. Nothing else marks either.
pub fn toy_papers(papers: usize) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut paper = |id: usize| {
        let words: Vec<&str> =
            TOPICS.as_flattened().choose_multiple(&mut random, 24).copied().collect();
        let mut sentences: Vec<String> =
            words.chunks(3).map(|words| format!("A {}.", words.join(" "))).collect();
        let (pointer, detail) = (random.random_range(0..3), random.random_range(3..8));
        sentences[detail] = sentences[pointer].replace("A ", "The ");
        let section = |heading: &str, sentences: &[String]| serde_json::json!({"heading": heading, "text": sentences.join(" ")});
        let sections =
            [section("Introduction", &sentences[..3]), section("Results", &sentences[3..])];
        format!(
            "{}\n",
            serde_json::json!({"id": id, "sections": sections, "summary": sentences[pointer]})
        )
    };
    (0..papers).map(&mut paper).collect()
}

/// Questions of six sentences each. One sentence has both of a question's nouns, but for every fourth
/// question none has either.
pub fn toy_questions(questions: usize, seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut record = |id: usize| {
        let words: Vec<_> = TOPICS.as_flattened().choose_multiple(&mut random, 14).collect();
        let pairs: Vec<_> = words.chunks(2).map(|two| format!("{} {}", two[0], two[1])).collect();
        let key = if id % 4 == 3 { 6 } else { random.random_range(0..6) };
        let record = serde_json::json!({
            "id": id,
            "question": format!("Was it the {}?", pairs[key]),
            "sentences": Vec::from_iter(pairs[..6].iter().map(|pair| format!("A {pair}."))),
            "extract": Vec::from_iter((key < 6).then_some(key)),
        });
        format!("{record}\n")
    };
    (0..questions).map(&mut record).collect()
}

/// A recipe that learns [`toy_corpus`] in a moment. `more` is added at its end, in `[training]`.
pub fn toy_recipe(more: &str) -> String {
    format!(
        "name = 'toy'\nseed = 7\n\
         [data]\noracle_sentences = 1\ntitle_dropout = 0.5\n\
         [query]\nlda_topics = 3\n\
         [head]\nwidth = 8\nsurface_features = true\ncontext = true\nmax_span = 2\n\
         [validation]\nsentences = 1\n\
         [training]\nepochs = 4\nbatch_size = 2\naccumulation = 2\nlearning_rate = 0.02\ncheckpoint_every = 3\n\
         {more}\n"
    )
}

/// The `[encoder]` table for the tiny BERT among the fixtures.
pub fn tiny_encoder(tuning: &str) -> String {
    format!(
        "[encoder]\nfolder = '{}'\nwindow = 64\ntuning = {tuning}",
        fixture("encoders/bert").display()
    )
}

/// The same `cases` on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Runs `work` in a pool of that many `threads`.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Asserts that `result` failed with a message that has all of `parts`.
#[track_caller]
pub fn assert_fails<T, E: std::fmt::Display>(result: Result<T, E>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error about {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

/// A copy of a fixture folder that a test may damage.
pub fn copy_of(name: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in fixture(name).read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

/// Replaces text that the file must have.
#[track_caller]
pub fn edit(path: &Path, from: &str, to: &str) {
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{} lacks {from}", path.display());
    std::fs::write(path, text.replace(from, to)).unwrap();
}
