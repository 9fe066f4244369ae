//! Scores a summary. For this alone, depend on `mrcsum-rouge`, which builds in seconds.
//!
//! `cargo run --release -p mrcsum-examples --example rouge`

use mrcsum::rouge::{Rouge, Scores};

fn main() {
    let reference = "A storm closed the harbour.\nFerries will use the river dock.";
    let candidate = "Ferries are using the river dock.\nThe harbour is closed.";
    for (name, score) in Scores::NAMES.iter().zip(Rouge::new().score(reference, candidate).all()) {
        println!(
            "{name}: precision {:.2}, recall {:.2}, F1 {:.2}",
            score.precision, score.recall, score.f1
        );
    }
}
