//! Finds each document's keywords, and fits topics on all of them.
//!
//! `cargo run --release -p mrcsum-examples --example keywords -- CORPUS`

use mrcsum::formats::Reader;
use mrcsum::query::{Lda, TextRank, Topics};
use mrcsum::{Keyword, KeywordExtractor, Loader, Result, Silent};

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "examples/data".into());
    let documents = Reader::new().open(path).map(|entry| Ok(entry?.parse()?.into_document()));
    let documents: Vec<_> = documents.collect::<Result<_>>()?;

    // A model's vocabulary tells TextRank which words are common everywhere.
    let textrank = TextRank::new().with_vocabulary(Loader::new().vocabulary("lite")?);
    for document in &documents {
        let keywords = textrank.keywords(document, 5)?;
        println!("{}: {:?}", document.id(), Vec::from_iter(keywords.iter().map(Keyword::text)));
    }

    let topics = Topics::fit(Lda::new(2, 0), &documents, &Silent)?;
    for (topic, words) in topics.words(6, &documents).iter().enumerate() {
        println!("topic {topic}: {}", words.join(" "));
    }
    Ok(())
}
