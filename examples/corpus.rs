//! Summarizes a file, a folder or a corpus on all cores, and shows where each sentence is from.
//!
//! `cargo run --release -p mrcsum-examples --example corpus -- examples/data`

use mrcsum::formats::{Entry, Reader};
use mrcsum::{Length, Model};

fn main() -> mrcsum::Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "examples/data".into());
    let model = Model::load("lite")?;
    let summarize = |entry: Entry| {
        let document = entry.parse()?.into_document();
        Ok((model.summarize(&document, Length::Words(60))?, document))
    };
    mrcsum::map_in_order(Reader::new().open(path), summarize, |result| {
        let (summary, document) = result?;
        for sentence in summary.selected() {
            println!("{} at byte {}: {}", document.id(), sentence.range().start(), sentence.text());
        }
        Ok(())
    })
}
