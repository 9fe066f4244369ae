//! Windows of running text, whose query is encoded apart.

use std::path::Path;

use mrcsum::{Length, Loader, Recipe};
use mrcsum_tests::{TEXT4, assert_fails, tiny_encoder, toy_recipe};

use crate::training::{Workbench, correct, load};

fn bart(tuning: &str) -> String {
    tiny_encoder(&format!("{tuning}\nrunning_text = true"))
        .replace("encoders/bert", "encoders/bart")
}

fn cached_states(cache: &Path) -> usize {
    let files = |folder: std::io::Result<std::fs::DirEntry>| {
        folder.unwrap().path().read_dir().unwrap().count()
    };
    cache.read_dir().unwrap().map(files).sum()
}

#[test]
fn mrcsum_learns_over_bart_frozen_or_tuned() {
    for tuning in ["'frozen'", "'full'"] {
        let bench = Workbench::new();
        bench.training(&toy_recipe(&bart(tuning))).run(bench.path("model")).unwrap();
        assert!(correct(&load(&bench.path("model"))) >= 24, "{tuning}");
    }
}

#[test]
fn another_query_or_head_encodes_no_text_again() {
    let (bench, encoder) = (Workbench::new(), bart("'frozen'"));
    let tstr = "name = 'toy'\ntraining.epochs = 1\ntstr = { architecture = 'bertsumext', \
        pooling = 'mean', width = 8, layers = 1, heads = 2, feed_forward = 8 }";
    bench.training(&format!("{tstr}\n{encoder}")).run(bench.path("tstr")).unwrap();
    bench.training(&toy_recipe(&encoder)).run(bench.path("mrcsum")).unwrap();

    let cache = bench.path("cache");
    let count = |model: &str, title: &str| {
        let model = Loader::new().with_cache(&cache).load(bench.path(model)).unwrap();
        model.summarize(&mrcsum::text::parse(TEXT4).with_title(title), Length::Auto).unwrap();
        cached_states(&cache)
    };
    let text = count("tstr", "A storm");
    assert_eq!([count("mrcsum", "A storm"), count("mrcsum", "Repairs")], [text + 1, text + 2]);
}

#[test]
fn heads_that_need_markers_or_a_pair_refuse_it() {
    for (head, cause) in [("[tstr]", "tstr.pooling"), ("[focus]", "with its question")] {
        let recipe = format!("name = 'toy'\n{head}\n{}", bart("'frozen'"));
        assert_fails(recipe.parse::<Recipe>(), &["encoder.running_text", cause]);
    }
}
