//! Each stage on the sample article: `cargo bench -p mrcsum-benches`.
//!
//! The `news` benchmark downloads its encoder if the cache does not have it.

use std::hint::black_box;

use criterion::Criterion;
use mrcsum::oracle::Greedy;
use mrcsum::query::TextRank;
use mrcsum::rouge::Rouge;
use mrcsum::text::{Terms, parse};
use mrcsum::{KeywordExtractor, Labeler, Length, Model};

const ARTICLE: &str = include_str!("../examples/data/article.txt");
const REFERENCE: &str =
    "A storm has closed the harbour for six weeks.\nFerries will sail from the river dock.";

fn stages(criterion: &mut Criterion) {
    let (document, rouge) = (parse(ARTICLE), Rouge::new());
    criterion.bench_function("text/split", |b| b.iter(|| parse(black_box(ARTICLE))));
    criterion.bench_function("text/terms", |b| b.iter(|| Terms::new(black_box(&document))));
    criterion.bench_function("keywords", |b| {
        b.iter(|| TextRank::new().keywords(black_box(&document), 5))
    });
    criterion.bench_function("oracle", |b| {
        b.iter(|| Greedy::default().label(black_box(&document), REFERENCE))
    });
    criterion.bench_function("rouge/short", |b| {
        b.iter(|| rouge.score(REFERENCE, black_box(&ARTICLE[..400])))
    });
    criterion.bench_function("rouge/long", |b| b.iter(|| rouge.score(ARTICLE, black_box(ARTICLE))));
}

fn models(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("summarize");
    group.sample_size(20);
    for name in ["lead", "lexrank", "lsa", "textrank", "lite", "news"] {
        group.bench_function(name, |b| {
            let model = Model::load(name).expect("a shipped model");
            b.iter(|| model.summarize_text(black_box(ARTICLE), Length::Auto));
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    stages(&mut criterion);
    models(&mut criterion);
    criterion.final_summary();
}
