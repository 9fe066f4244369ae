//! Cuts retrieved passages down to what answers a question, and makes a prompt of them. The first run
//! downloads a 91 MB encoder.
//!
//! `cargo run --release -p mrcsum-examples --example prune -- "How long will the harbour be closed?"`

use mrcsum::{Document, Length, Model, text};

/// What a search might return.
const HITS: [(&str, &str); 2] = [
    ("article.txt", include_str!("data/article.txt")),
    ("paper.md", include_str!("data/paper.md")),
];

fn main() -> mrcsum::Result<()> {
    let question = std::env::args().nth(1);
    let question = question.as_deref().unwrap_or("How long will the harbour be closed?");
    let passages = HITS.map(|(id, text)| text::parse(text).with_id(id));
    let document = Document::join(passages).with_question(question);

    // A budget is filled whether or not anything answers, so that is asked first.
    let summary = Model::load("auto")?.summarize(&document, Length::Tokens(80))?;
    if summary.answered().is_some_and(|chance| chance < 0.5) {
        println!("No passage answers it: search again.");
        return Ok(());
    }
    println!("Answer from these sources alone, and cite them.\n");
    for sentence in summary.selected() {
        println!("[{}] {}", sentence.source().unwrap_or_default(), sentence.text());
    }
    println!("\nQuestion: {question}");
    Ok(())
}
