//! Summarizes a Korean article. The first run downloads a 480 MB encoder.
//!
//! `cargo run --release -p mrcsum-examples --example korean`

use mrcsum::{Length, Model};

fn main() -> mrcsum::Result<()> {
    let text = include_str!("data/article-ko.txt");
    let summary = Model::load("auto")?.summarize_text(text, Length::Sentences(2))?;
    println!("{}:\n{summary}", summary.model());
    Ok(())
}
