//! Summarizes the sample article: `cargo run --release -p mrcsum-examples --example summarize`.

use mrcsum::{Length, Model};

fn main() -> mrcsum::Result<()> {
    let model = Model::load("news")?;
    let summary = model.summarize_text(include_str!("data/article.txt"), Length::Auto)?;
    println!("{summary}");
    Ok(())
}
