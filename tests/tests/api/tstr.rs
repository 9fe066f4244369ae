use mrcsum::encoder::{Transformer, Tuning, WindowPlanner};
use mrcsum::formats::Reader;
use mrcsum::nn::candle::{Result, Tensor};
use mrcsum::nn::{Encoder, Init, Markers, Params, Pass, WeightFile};
use mrcsum::tstr::{Architecture, Sentences, TstrConfig, TstrHead, TstrInputs, TstrTargets};
use mrcsum::{Document, Length, Model, SectionKind};
use mrcsum_tests::{TEXT4, fixture, toy_papers, values};

use crate::training::{Workbench, load};

fn head(params: &Params, architecture: Architecture, alpha: f32) -> TstrHead {
    let mut config = TstrConfig::default();
    (config.architecture, config.heads, config.feed_forward, config.k, config.alpha) =
        (architecture, 2, 16, 3, alpha);
    TstrHead::new(params, &config, TstrInputs { encoder: Some(12), features: 0 }).unwrap()
}

fn random(name: &str, count: usize) -> Sentences {
    Sentences {
        vectors: Params::new()
            .with_seed(Some(1))
            .tensor(name, &[count, 12], Init::Normal(1.0))
            .ok(),
        features: None,
    }
}

#[test]
fn another_introduction_changes_the_ranking_of_the_other_sentences() {
    let head = head(&Params::new().with_seed(Some(1)), Architecture::Tstr, 0.5);
    let ranking = |introduction: Sentences| {
        let scores = head
            .forward(&random("source", 30), Some(&introduction), Pass::INFERENCE)
            .unwrap()
            .sentence_scores()
            .unwrap();
        let mut order: Vec<usize> = (0..30).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        order
    };
    assert_eq!(ranking(random("one", 5)), ranking(random("one", 5)));
    assert_ne!(ranking(random("one", 5)), ranking(random("another", 5)));
    // One sentence is fewer than k.
    assert_ne!(ranking(random("one", 1)), ranking(random("another", 1)));
}

#[test]
fn the_source_loss_alone_reaches_the_introductory_encoder() -> Result<()> {
    let params = Params::new().with_seed(Some(1)).with_trainable(true);
    let encode = |scope: &str, text: &str| -> Result<Sentences> {
        let encoder =
            Transformer::load(fixture("encoders/longformer"), Tuning::Full, &params.scope(scope))
                .unwrap();
        let tokens: Vec<_> = mrcsum::text::parse(text)
            .sentences()
            .iter()
            .map(|sentence| encoder.tokenize(sentence.text()).unwrap())
            .collect();
        let mut markers = Vec::new();
        for window in WindowPlanner::marking_sentences(encoder.markers(), 64).plan(&tokens) {
            let states = encoder.encode(&[window.sequence()], Pass::INFERENCE)?;
            markers.extend(
                window.pieces().iter().map(|piece| states.narrow(0, piece.start - 1, 1).unwrap()),
            );
        }
        Ok(Sentences { vectors: Some(Tensor::cat(&markers, 0)?), features: None })
    };
    let logits = head(&params.scope("head"), Architecture::Tstr, 1.0).forward(
        &encode("source", TEXT4)?,
        Some(&encode("introduction", "It rained. It shut.")?),
        Pass::INFERENCE,
    )?;
    let gradients = logits
        .loss(TstrTargets {
            source: &[1.0, 0.0, 0.0, 1.0],
            introduction: &[1.0, 0.0],
            sections: &[],
        })?
        .backward()?;
    assert!(
        params
            .variables()
            .iter()
            .any(|(name, _)| name == "introduction.embeddings.word_embeddings.weight")
    );
    for (name, variable) in params.variables().iter() {
        let moves = gradients
            .get(variable)
            .is_some_and(|all| values(all).iter().any(|slope| slope.abs() > 1e-9));
        // Select is hard, so only the introduction's own loss teaches its classifier. And only the
        // markers are read from the top layer, so its local projections are never used.
        let is_idle = name.starts_with("head.introduction.output")
            || name.contains("layer.1.attention.self") && !name.contains("global");
        assert!(moves != is_idle || name.contains(".key") && name.ends_with("bias"), "{name}");
    }
    Ok(())
}

/// With all weights 0 but the output's bias, the source's probabilities are 1/10 and the rest 1/2.
#[test]
fn the_joint_loss_is_as_worked_by_hand() -> Result<()> {
    let source = -(0.1f32.ln() + 0.9f32.ln()) / 2.0;
    let joint = 0.75 * source + 0.25 * 2f32.ln();
    for (architecture, expected) in [
        (Architecture::Tstr, joint),
        (Architecture::BertsumextMulti, joint),
        (Architecture::Bertsumext, source),
    ] {
        let params = Params::new().with_seed(Some(1)).with_trainable(true);
        let head = head(&params, architecture, 0.75);
        for (name, variable) in params.variables().iter() {
            variable.set(
                &(variable.zeros_like()? - if name == "output.bias" { 9f64.ln() } else { 0.0 })?,
            )?;
        }
        let targets = TstrTargets {
            source: &[1.0, 0.0],
            introduction: &[0.3],
            sections: &[SectionKind::Methods; 2],
        };
        let loss = head
            .forward(&random("source", 2), Some(&random("one", 1)), Pass::INFERENCE)?
            .loss(targets)?;
        assert!((loss.to_scalar::<f32>()? - expected).abs() < 1e-5);
    }
    Ok(())
}

#[test]
fn each_sentence_has_a_marker_with_global_attention() {
    let windows = WindowPlanner::marking_sentences(Markers::new(1, 2, None), 16).plan(&[
        vec![7, 8],
        vec![9],
        vec![5; 20],
    ]);
    assert_eq!(windows[0].tokens(), [1, 7, 8, 2, 1, 9, 2]);
    assert_eq!(windows[0].sequence().globals(), [0, 4]);
    assert_eq!(
        windows.iter().map(|window| window.sentences()).collect::<Vec<_>>(),
        [&[0, 1][..], &[2], &[2]]
    );
}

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
        "The north pier fell at noon. Waves hit the north pier hard. Boats left the north pier. Nobody was hurt there.",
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
