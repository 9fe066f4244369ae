use mrcsum::formats::Reader;
use mrcsum::nn::WeightFile;
use mrcsum::{Document, Length, Model};
use mrcsum_tests::{fixture, toy_papers, values};

use crate::training::{Workbench, load};

/// A committed recipe of the TSTR paper, over the tiny Longformer and at a rate that suits it.
fn shrunk(name: &str, epochs: usize) -> String {
    let recipe =
        std::fs::read_to_string(fixture(&format!("../../docs/recipes/{name}.toml"))).unwrap();
    let changes = [
        (
            "id = \"FacebookAI/roberta-base\"",
            format!("folder = '{}'", fixture("encoders/longformer").display()),
        ),
        (
            "longformer = { tokens = 4096, attention_window = 512 }\nwindow = 2048",
            "window = 64".into(),
        ),
        ("[tstr]", "[tstr]\nheads = 2\nfeed_forward = 32".into()),
        ("sentences = 20", "sentences = 2".into()),
        ("2e-5", "3e-3".into()),
        ("epochs = 3", format!("epochs = {epochs}")),
    ];
    changes.into_iter().fold(recipe, |recipe, (from, to)| recipe.replace(from, &to))
}

fn papers(count: usize) -> (Workbench, Vec<Document>) {
    let bench = Workbench::new();
    ["train.jsonl", "validation.jsonl"]
        .iter()
        .for_each(|name| std::fs::write(bench.path(name), toy_papers(count)).unwrap());
    let documents = Reader::new()
        .open(bench.path("train.jsonl"))
        .map(|entry| entry.unwrap().parse().unwrap().into_document())
        .collect();
    (bench, documents)
}

fn chosen(model: &Model, document: &Document, length: Length) -> Vec<usize> {
    let summary = model.summarize(document, length).unwrap();
    (0..summary.sentences().len())
        .filter(|&index| summary.sentences()[index].is_selected())
        .collect()
}

#[test]
fn the_papers_recipe_overfits_a_handful_of_papers_with_two_encoders() {
    use mrcsum::Labeler;

    let (bench, documents) = papers(4);
    bench.training(&shrunk("tstr", 150)).run(bench.path("model")).unwrap();
    let model = load(&bench.path("model"));
    for (document, record) in documents.iter().zip(toy_papers(4).lines()) {
        let record: serde_json::Value = serde_json::from_str(record).unwrap();
        let labels = mrcsum::oracle::IntroGuided::new(2)
            .label(document, record["summary"].as_str().unwrap());
        assert_eq!(chosen(&model, document, Length::Auto), labels);
        let summary = model.summarize(document, Length::Auto).unwrap();
        assert!(
            summary.sentences()[labels[0]].supports().is_none()
                && summary.sentences()[labels[1]].supports() < Some(3)
        );
    }
    let weights = WeightFile::open(bench.path("model/weights.safetensors")).unwrap();
    let [source, introduction] = ["", "introduction."].map(|scope| {
        values(&weights.tensor(&format!("{scope}embeddings.LayerNorm.bias")).unwrap())
    });
    assert_ne!(source, introduction);
}

#[test]
fn the_baselines_train_and_the_one_for_introductions_stays_within_it() {
    for name in ["bertsumext", "bertsumext-multi", "bertsumext-intro"] {
        let (bench, documents) = papers(3);
        bench.training(&shrunk(name, 1)).run(bench.path("model")).unwrap();
        let summary = load(&bench.path("model")).summarize(&documents[0], Length::Auto).unwrap();
        let scored = summary.sentences().iter().filter(|sentence| sentence.score() > 0.0).count();
        assert_eq!(scored, if name.ends_with("intro") { 3 } else { 8 }, "{name}");
    }
}

#[test]
fn trigram_blocking_and_word_bounds_shape_the_summary() {
    let (bench, _) = papers(3);
    let recipe = "name = 'small'\n[tstr]\nwidth = 8\nheads = 2\nfeed_forward = 8\nsurface_features = true\n[selection]\n\
        redundancy = 0\ntrigram_blocking = true\nmax_sentences = 99\nmin_words = 30\nmax_words = 35";
    bench.training(recipe).run(bench.path("model")).unwrap();
    let model = load(&bench.path("model"));
    let document = mrcsum::text::parse(
        "The north pier fell at noon. Waves hit the north pier hard. Boats left the north pier. Nobody in the harbour was hurt there.",
    );
    assert!(chosen(&model, &document, Length::Sentences(2)).contains(&3));

    let text: String = (0..2100).map(|n| format!("Well {n} held {} litres. ", n + 5000)).collect();
    let summary = model.summarize_text(&text, Length::Auto).unwrap();
    assert!((30..=35).contains(&summary.to_string().split_whitespace().count()));
    assert!(
        summary.sentences()[2099].score() > 0.0
            && summary.warnings()[0].contains("opening sentences")
    );
}
