//! Training on another model's scores.

use mrcsum::Recipe;
use mrcsum_tests::{assert_fails, tiny_encoder, toy_corpus, toy_recipe};

use crate::training::{Workbench, correct, load};

fn taught_by(teacher: &str) -> String {
    toy_recipe("").replace("[data]", &format!("[data]\nteacher = '{teacher}'"))
}

#[test]
fn a_student_learns_its_teachers_rule_from_bare_text() {
    let bench = Workbench::new();
    bench.training(&toy_recipe(&tiny_encoder("'frozen'"))).run(bench.path("teacher")).unwrap();
    for (name, size, seed) in [("train.jsonl", 60, 4), ("validation.jsonl", 9, 5)] {
        let bare = toy_corpus(size, seed).replace("\"summary\"", "\"unread\"");
        std::fs::write(bench.path(name), bare).unwrap();
    }
    assert_fails(bench.training(&toy_recipe("")).run(bench.path("alone")), &["`summary`"]);

    let recipe = taught_by(&bench.path("teacher").display().to_string());
    assert_eq!(bench.training(&recipe).run(bench.path("student")).unwrap().examples, 60);
    assert!(correct(&load(&bench.path("student"))) >= 24);
    assert!(!bench.path("student/state-cache").exists());
}

#[test]
fn a_teacher_takes_the_place_of_the_labeler() {
    let bench = Workbench::new();
    bench.training(&taught_by("lead")).run(bench.path("student")).unwrap();
    // It learns the first sentence, which is the summary of one document in six.
    assert!(correct(&load(&bench.path("student"))) <= 12);
}

#[test]
fn a_teacher_that_cannot_teach_is_named() {
    let bench = Workbench::new();
    let run = |teacher| bench.training(&taught_by(teacher)).run(bench.path("student"));
    assert_fails(run("no-such-model"), &["data.teacher", "no-such-model"]);
    assert_fails(run("bm25"), &["data.teacher", "answers questions"]);
    let recipe =
        format!("name = 'toy'\ndata.teacher = 'lead'\n[focus]\n{}", tiny_encoder("'frozen'"));
    assert_fails(recipe.parse::<Recipe>(), &["data.teacher", "not answers"]);
}
