//! A `QueryGenerator` of your own, which adds a reader's interests to each title.
//!
//! `cargo run --release -p mrcsum-examples --example own_query`

use std::sync::Arc;

use mrcsum::{Document, Length, Loader, Query, QueryGenerator, Result};

struct Interests(&'static str);

impl QueryGenerator for Interests {
    fn query(&self, document: &Document) -> Result<Query> {
        Ok(Query::new(format!("{} {}", self.0, document.title().unwrap_or(""))))
    }
}

fn main() -> Result<()> {
    let model =
        Loader::new().with_query_generator(Arc::new(Interests("ferry passengers"))).load("lite")?;
    let summary = model.summarize_text(include_str!("data/article.txt"), Length::Sentences(2))?;
    println!("query: {}\n{summary}", summary.query().unwrap_or(""));
    Ok(())
}
