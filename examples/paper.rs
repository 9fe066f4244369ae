//! Summarizes a paper, and shows which introductory sentence each detail supports.
//!
//! `cargo run --release -p mrcsum-examples --example paper`

use mrcsum::formats::Reader;
use mrcsum::{Length, Model};

fn main() -> mrcsum::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "examples/data/paper.md".into());
    let document = Reader::new().document(path)?;
    let summary = Model::load("paper")?.summarize(&document, Length::Words(150))?;
    for index in summary.indices() {
        let sentence = &summary.sentences()[index];
        let heading = document.section_of(index).and_then(|section| section.heading());
        println!("[{}] {}", heading.unwrap_or("-"), sentence.text());
        if let Some(supported) = sentence.supports() {
            println!("    supports: {}", summary.sentences()[supported].text());
        }
    }
    Ok(())
}
