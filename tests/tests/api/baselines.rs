//! The neural baselines and ablations of the MRCSum paper, from recipe to summary.

use mrcsum::nn::WeightFile;
use mrcsum::{Length, Loader, Recipe, Training};
use mrcsum_tests::{TEXT4, tiny_encoder, toy_recipe, values};

use crate::training::{Workbench, correct, load};
use mrcsum_tests::assert_fails;

const BERTEXT: &str =
    "[tstr]\narchitecture = 'bertsumext'\npooling = 'mean'\nlayers = 0\nheads = 2";
const MATCHSUM: &str =
    "[matchsum]\npool = 6\nsentences = [1]\nadapter = 16\nreference_margin = 0.2";

fn recipe(tables: &str, tuning: &str, training: &str) -> String {
    format!(
        "name = 'baseline'\n{tables}\n{}\ndropout = 0.0\n[data]\noracle_sentences = 1\n\
         [validation]\nsentences = 1\n[selection]\nredundancy = 0.0\nmax_sentences = 1\n\
         [training]\nbatch_size = 4\n{training}",
        tiny_encoder(tuning)
    )
}

#[test]
fn sidenet_learns_a_rule_and_heeds_its_side_information() {
    let bench = Workbench::new();
    let sidenet = recipe(
        "[sidenet]\nwidth = 16\ndropout = 0.0",
        "'full'",
        "epochs = 24\nlearning_rate = 0.005",
    );
    bench.training(&sidenet).run(bench.path("model")).unwrap();
    let model = load(&bench.path("model"));
    assert!(correct(&model) >= 18, "{}", correct(&model));
    let summarize = |title| {
        let document = mrcsum::text::parse(TEXT4).with_title(title);
        model.summarize(&document, Length::Auto).unwrap()
    };
    let (storm, ferries) = (summarize("storm"), summarize("river dock"));
    assert_eq!(storm.query(), Some("storm"));
    assert_ne!(storm.sentences()[0].score(), ferries.sentences()[0].score());
}

#[test]
fn matchsum_mends_a_poor_extractor_and_leaves_it_as_it_was() {
    for tuning in ["'full'", "'frozen'"] {
        let bench = Workbench::new();
        let untrained = recipe(BERTEXT, tuning, "epochs = 1\nlearning_rate = 1e-9");
        bench.training(&untrained).run(bench.path("extractor")).unwrap();
        let tables = format!("{BERTEXT}\n{MATCHSUM}");
        let matchsum = recipe(&tables, tuning, "epochs = 8\nlearning_rate = 0.01");
        assert_fails(bench.training(&matchsum).run(bench.path("model")), &["needs an `init`"]);
        let recipe: Recipe = matchsum.parse().unwrap();
        let recipe = recipe.with_init(bench.path("extractor"));
        Training::new(recipe, [bench.path("train.jsonl")], [bench.path("validation.jsonl")])
            .run(bench.path("model"))
            .unwrap();

        let [before, after] = ["extractor", "model"].map(|name| correct(&load(&bench.path(name))));
        // A frozen random encoder shows the head too little to learn the rule by.
        assert!(tuning == "'frozen'" || after >= before + 8, "from {before} to {after}");
        let [before, after] = ["extractor", "model"]
            .map(|name| WeightFile::open(bench.path(name).join("weights.safetensors")).unwrap());
        let learned = values(&after.tensor("head.matcher.up.weight").unwrap());
        assert!(learned.iter().any(|&weight| weight != 0.0));
        for name in before.names() {
            assert_eq!(values(&before.tensor(name).unwrap()), values(&after.tensor(name).unwrap()));
        }
    }
}

#[test]
fn a_baseline_that_cannot_work_is_refused() {
    let parse = |tables: &str| recipe(tables, "'frozen'", "").parse::<Recipe>();
    assert_fails(parse(&format!("{BERTEXT}\n[matchsum]")), &["adapter"]);
    assert_fails(parse(MATCHSUM), &["bertsumext"]);
    assert_fails(parse(&format!("{BERTEXT}\n[matchsum]\nadapter = 2\npool = 2")), &["sentences"]);
    assert_fails(parse("[head]\n[sidenet]"), &["only one"]);
    assert_fails("name = 'x'\n[sidenet]".parse::<Recipe>(), &["needs an encoder"]);
}

#[test]
fn mrcsum_learns_without_its_span_matrix_and_from_beam_labels() {
    let changes =
        [("[head]", "[head]\nspan_matrix = false", 0), ("[data]", "[data]\nlabeler = 'beam'", 7)];
    for (table, changed, span_weights) in changes {
        let bench = Workbench::new();
        bench.training(&toy_recipe("").replace(table, changed)).run(bench.path("model")).unwrap();
        assert!(correct(&load(&bench.path("model"))) >= 24, "{changed}");
        let weights = WeightFile::open(bench.path("model/weights.safetensors")).unwrap();
        assert_eq!(weights.names().filter(|name| name.contains(".span.")).count(), span_weights);
    }
}

#[test]
fn cached_states_give_the_same_scores_and_are_kept_apart_by_encoder() {
    let bench = Workbench::new();
    let files = || {
        let folders = bench.path("states").read_dir().unwrap();
        folders.map(|folder| folder.unwrap().path().read_dir().unwrap().count()).sum::<usize>()
    };
    let mut counts = Vec::new();
    for (name, tuning) in [("frozen", "'frozen'"), ("tuned", "{ top = 1 }")] {
        let recipe = toy_recipe(&tiny_encoder(tuning)).replace("epochs = 4", "epochs = 1");
        bench.training(&recipe).run(bench.path(name)).unwrap();
        let cached = Loader::new().with_cache(bench.path("states"));
        let cached = cached.load(bench.path(name)).unwrap();
        let [plain, cold, warm] = [&load(&bench.path(name)), &cached, &cached]
            .map(|model| model.summarize_text(TEXT4, Length::Auto).unwrap());
        assert_eq!(cold, warm);
        let mut pairs = plain.sentences().iter().zip(warm.sentences());
        assert!(pairs.all(|(plain, warm)| (plain.score() - warm.score()).abs() < 1e-3));
        counts.push(files());
    }
    assert!(counts[0] > 0 && counts[1] == 2 * counts[0], "{counts:?}");
}
