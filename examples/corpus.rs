//! Summarizes a file, a folder or a corpus on all cores, and shows where each sentence is from.
//!
//! `cargo run --release -p mrcsum-examples --example corpus -- examples/data`

use mrcsum::formats::Reader;
use mrcsum::{Length, Model};

fn main() -> mrcsum::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "examples/data".into());
    for result in Model::load("lite")?.summarize_all(Reader::new().open(path), Length::Words(60)) {
        let (document, summary) = result?;
        for sentence in summary.selected() {
            println!("{} at byte {}: {}", document.id(), sentence.range().start(), sentence.text());
        }
    }
    Ok(())
}
