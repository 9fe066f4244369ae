//! A head from outside the workspace's crates, and encoders from outside ours.

#[allow(dead_code, unreachable_pub, clippy::print_stdout, reason = "it is a program of its own")]
#[path = "../../../examples/own_head.rs"]
mod example;

use example::{Perceptron, Settings};
use mrcsum::{Loader, Model, Recipe, Training};
use mrcsum_tests::{assert_fails, edit, tiny_encoder};

use crate::training::{Workbench, correct, load};

fn recipe(more: &str) -> String {
    format!(
        "name = 'own'\ndata.oracle_sentences = 1\nvalidation.sentences = 1\n\
         training = {{ epochs = 4, batch_size = 4, learning_rate = 0.02 }}\n{more}"
    )
}

#[test]
fn a_head_of_ones_own_is_trained_saved_loaded_and_trained_further() {
    let (bench, text) = (Workbench::new(), recipe(&tiny_encoder("{ top = 1 }")));
    let with_width = |width| bench.training(&text).with_head::<Perceptron>(Settings { width });
    with_width(8).run(bench.path("first")).unwrap();
    let loader = Loader::new().with_head::<Perceptron>();
    assert!(correct(&loader.load(bench.path("first")).unwrap()) >= 28);
    assert_fails(Model::load(bench.path("first")), &["config.json", "perceptron", "with_head"]);
    assert_fails(with_width(9).with_resume(true).run(bench.path("first")), &["another recipe"]);

    let text = format!("{text}\n[perceptron]\nwidth = 8");
    assert_fails(text.parse::<Recipe>(), &["unknown field `perceptron`"]);
    let further = Recipe::parse_for::<Perceptron>(&text).unwrap().with_init(bench.path("first"));
    Training::new(further, [bench.path("train.jsonl")], [bench.path("validation.jsonl")])
        .run(bench.path("second"))
        .unwrap();
    assert!(correct(&loader.load(bench.path("second")).unwrap()) >= 28);
    edit(&bench.path("second/config.json"), "\"width\": 8", "\"width\": \"8\"");
    assert_fails(loader.load(bench.path("second")), &["config.json", "perceptron.width"]);
}

#[test]
fn a_recipe_trains_over_the_families_of_candle_transformers() {
    for family in ["distilbert", "modernbert"] {
        let encoder =
            tiny_encoder("'frozen'").replace("encoders/bert", &format!("encoders/{family}"));
        let bench = Workbench::new();
        bench.training(&mrcsum_tests::toy_recipe(&encoder)).run(bench.path("model")).unwrap();
        assert!(correct(&load(&bench.path("model"))) >= 24, "{family}");
        let other = Loader::new().with_encoder_folder(mrcsum_tests::fixture("encoders/bert"));
        assert_fails(other.load(bench.path("model")), &["not the weights of"]);
    }
}
