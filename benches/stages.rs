//! Each stage on the sample texts: `cargo bench -p mrcsum-benches`.
//!
//! Those that need an encoder download it if the cache does not have it.

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use candle_transformers::models::bert::BertModel;
use criterion::Criterion;
use mrcsum::encoder::{MeanEmbedder, Source, Transformer, Tuning, WindowPlanner};
use mrcsum::eval::{Difference, html};
use mrcsum::formats::Reader;
use mrcsum::nn::candle::{DType, Device, Tensor};
use mrcsum::nn::{AdamW, Encoder, Init, Params, Pass, Sequence, VarBuilder};
use mrcsum::oracle::{Beam, Greedy, IntroGuided, Soft};
use mrcsum::query::{KeyBert, Lda, TextRank, Topics};
use mrcsum::rouge::Rouge;
use mrcsum::span::{HeadConfig, HeadInputs, SpanHead};
use mrcsum::text::{SentenceVectors, Terms, parse};
use mrcsum::tstr::{Sentences, TstrConfig, TstrHead, TstrInputs};
use mrcsum::{Document, KeywordExtractor, Labeler, Length, Model, Selector, Silent};

const ARTICLE: &str = include_str!("../examples/data/article.txt");
const KOREAN: &str = include_str!("../examples/data/article-ko.txt");
const PAPER: &str = include_str!("../examples/data/paper.md");
const REFERENCE: &str =
    "A storm has closed the harbour for six weeks.\nFerries will sail from the river dock.";

fn time<T>(criterion: &mut Criterion, name: &str, mut work: impl FnMut() -> T) {
    criterion.bench_function(name, |bencher| bencher.iter(&mut work));
}

fn reading(c: &mut Criterion) {
    let record = serde_json::json!({"text": ARTICLE}).to_string();
    let files: [(&str, &[u8]); 5] = [
        ("a.jsonl", record.as_bytes()),
        ("a.md", PAPER.as_bytes()),
        ("a.html", include_bytes!("../tests/fixtures/files/wells.html")),
        ("a.docx", include_bytes!("../tests/fixtures/files/wells.docx")),
        ("a.pdf", include_bytes!("../tests/fixtures/files/wells.pdf")),
    ];
    for (name, bytes) in files {
        let read = || Reader::new().read(name, bytes).next().unwrap().unwrap().parse().unwrap();
        time(c, &format!("read/{}", &name[2..]), read);
    }
    for (language, text) in [("english", ARTICLE), ("korean", KOREAN)] {
        let document = parse(text);
        time(c, &format!("split/{language}"), || parse(black_box(text)));
        time(c, &format!("terms/{language}"), || SentenceVectors::new(&Terms::new(&document)));
    }
}

fn queries(c: &mut Criterion, article: &Document) {
    time(c, "query/textrank", || TextRank::new().keywords(article, 5).unwrap());
    let corpus = [article.clone(), parse(PAPER), article.clone(), parse(PAPER)];
    let fit = || Topics::fit(Lda::new(2, 0), &corpus, &Silent).unwrap();
    time(c, "query/lda-fit", fit);
    let topics = fit();
    time(c, "query/lda-infer", || topics.infer(article));
}

fn minilm_folder() -> std::path::PathBuf {
    Source::hub("sentence-transformers/all-MiniLM-L6-v2", "main").unwrap().locate(&Silent).unwrap()
}

fn minilm(tuning: Tuning, params: &Params) -> Transformer {
    Transformer::load(minilm_folder(), tuning, params).unwrap()
}

/// The baseline: the same model in candle-transformers.
fn stock_minilm() -> BertModel {
    let read = |name: &str| std::fs::read(minilm_folder().join(name)).unwrap();
    let weights =
        VarBuilder::from_buffered_safetensors(read("model.safetensors"), DType::F32, &Device::Cpu);
    BertModel::load(weights.unwrap(), &serde_json::from_slice(&read("config.json")).unwrap())
        .unwrap()
}

fn encoding(c: &mut Criterion, article: &Document) {
    let encoder = LazyLock::new(|| Arc::new(minilm(Tuning::Frozen, &Params::new())));
    time(c, "encoder/windows", || {
        let sentences = article.sentences().iter().map(|one| encoder.tokenize(one.text()).unwrap());
        WindowPlanner::new(encoder.markers(), &[], 256).plan(&Vec::from_iter(sentences))
    });
    let window = [Sequence::new((1000..1256).collect())];
    time(c, "encoder/forward", || encoder.encode(&window, Pass::INFERENCE).unwrap());
    let (stock, tokens) =
        (LazyLock::new(stock_minilm), Tensor::new(vec![window[0].tokens()], &Device::Cpu).unwrap());
    time(c, "encoder/forward-candle-transformers", || {
        stock.forward(&tokens, &tokens.zeros_like().unwrap(), None).unwrap()
    });
    time(c, "query/keybert", || {
        KeyBert::new(Arc::new(MeanEmbedder::new(encoder.clone()))).keywords(article, 5).unwrap()
    });
    c.bench_function("encoder/lora-step", |bencher| {
        let params = Params::new().with_seed(Some(0)).with_trainable(true);
        let encoder = minilm(Tuning::Lora { rank: 16, alpha: 32.0, all_linear: true }, &params);
        let mut optimizer = AdamW::new(&params.variables(), 0.0).unwrap();
        bencher.iter(|| {
            let loss = encoder.encode(&window, Pass::training(0))?.sqr()?.mean_all()?;
            optimizer.accumulate(&loss.backward()?, 1.0)?;
            optimizer.step(1.0, |_| 1e-5)
        });
    });
}

fn heads(c: &mut Criterion) {
    let params = Params::new().with_seed(Some(0));
    let features = params.tensor("features", &[200, 64], Init::Normal(1.0)).unwrap();
    let mut config = HeadConfig::default();
    (config.width, config.surface_features, config.context) = (Some(64), true, true);
    let inputs = HeadInputs { encoder: None, topics: 0, features: 64 };
    let span = SpanHead::new(&params, &config, inputs).unwrap();
    time(c, "head/span", || span.forward(None, Some(&features), Pass::INFERENCE).unwrap());

    let inputs = TstrInputs { encoder: Some(64), features: 0 };
    let tstr = TstrHead::new(&params, &TstrConfig::default(), inputs).unwrap();
    let [source, introduction] = [200, 20]
        .map(|count| Sentences { vectors: features.narrow(0, 0, count).ok(), features: None });
    time(c, "head/tstr", || tstr.forward(&source, Some(&introduction), Pass::INFERENCE).unwrap());
}

fn scoring(c: &mut Criterion, article: &Document) {
    let scores: Vec<f32> = article.sentences().iter().map(|one| one.word_count() as f32).collect();
    let select = || Selector::new(article, &scores).select("bench", Length::Words(60)).unwrap();
    time(c, "select", select);
    let summary = select();
    time(c, "html", || html::summary(article, &summary));
    let labelers: [(&str, &dyn Labeler); 4] = [
        ("greedy", &Greedy::new(3)),
        ("beam", &Beam::new(3)),
        ("intro-guided", &IntroGuided::new(6)),
        ("soft", &Soft::new(3)),
    ];
    for (name, labeler) in labelers {
        time(c, &format!("label/{name}"), || labeler.label(article, REFERENCE));
    }
    time(c, "rouge/short", || Rouge::new().score(REFERENCE, black_box(&ARTICLE[..400])));
    time(c, "rouge/long", || Rouge::new().score(PAPER, black_box(PAPER)));
    let [ours, theirs] =
        [7, 11].map(|step| Vec::from_iter((0..1000).map(|n| f64::from(n * step % 50))));
    time(c, "rouge/paired-test", || Difference::of(&ours, &theirs, 0));
}

fn models(c: &mut Criterion) {
    let english =
        ["lead", "lexrank", "lsa", "textrank", "lite", "news"].map(|name| (name, ARTICLE));
    for (name, text) in english.into_iter().chain([("paper", PAPER), ("multilingual", KOREAN)]) {
        let model = LazyLock::new(|| Model::load(name).unwrap());
        time(c, &format!("summarize/{name}"), || model.summarize_text(text, Length::Auto).unwrap());
    }
}

fn main() {
    let (mut criterion, article) =
        (Criterion::default().sample_size(20).configure_from_args(), parse(ARTICLE));
    reading(&mut criterion);
    queries(&mut criterion, &article);
    encoding(&mut criterion, &article);
    heads(&mut criterion);
    scoring(&mut criterion, &article);
    models(&mut criterion);
    criterion.final_summary();
}
