//! Tunes `lite` on your own records of `{text, summary}`, and compares it with what it was.
//!
//! `cargo run --release -p mrcsum-examples --example train -- TRAIN VALIDATION TEST OUTPUT`

use std::ops::ControlFlow;

use mrcsum::formats::Reader;
use mrcsum::{Evaluation, Event, Length, Model, Training};

const RECIPE: &str = "
    name = 'mine'
    init = 'lite'
    head = { width = 64, surface_features = true, context = true, max_span = 3 }
    training = { epochs = 3, batch_size = 16 }
    validation.sentences = 2
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [train, validation, test, output] = arguments.as_slice() else {
        return Err("usage: train TRAIN VALIDATION TEST OUTPUT".into());
    };
    let progress = |event: Event<'_>| {
        if let Event::Note(text) | Event::Warning(text) = event {
            eprintln!("{text}");
        }
        ControlFlow::Continue(())
    };
    Training::new(RECIPE.parse()?, [train], [validation]).with_progress(&progress).run(output)?;

    let comparison = Evaluation::new(Length::Sentences(2))
        .with_model("lite", Model::load("lite")?)
        .with_model("mine", Model::load(output)?)
        .run(Reader::new().open(test), |scored| scored)?;
    for report in comparison.reports() {
        println!("{}: ROUGE-1 {:.2}", report.model, report.scores[0].mean);
    }
    Ok(())
}
