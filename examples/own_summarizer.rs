//! A summarizer of your own, measured beside the built-in ones.
//!
//! `cargo run --release -p mrcsum-examples --example own_summarizer`

use mrcsum::eval::{Comparison, Measurement};
use mrcsum::{Document, Length, Model, Progress, Result, Selector, Summarizer, Summary};

/// Prefers sentences that give figures.
struct Figures;

impl Summarizer for Figures {
    fn name(&self) -> &str {
        "figures"
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        _: &dyn Progress,
    ) -> Result<Summary> {
        let digits = |text: &str| text.matches(char::is_numeric).count() as f32;
        let scores: Vec<f32> =
            document.sentences().iter().map(|sentence| digits(sentence.text())).collect();
        Selector::new(document, &scores).select(self.name(), length)
    }
}

fn main() -> Result<()> {
    let document = mrcsum::text::parse(include_str!("data/article.txt"));
    let reference =
        "A storm has closed Marlow Bay's harbour for six weeks.\nFerries will use the river dock.";
    let summarizers: [&dyn Summarizer; 2] = [&Model::load("lite")?, &Figures];

    let mut comparison = Comparison::new(summarizers.map(Summarizer::name));
    let measure = |summarizer: &dyn Summarizer| {
        let summary = summarizer.summarize(&document, Length::Sentences(2))?;
        Ok(Measurement::new(&mrcsum::rouge::Rouge::new(), reference, &summary.to_string()))
    };
    comparison.add(&summarizers.into_iter().map(measure).collect::<Result<Vec<_>>>()?);
    for report in comparison.reports() {
        println!("{}: ROUGE-1 {:.1}", report.model, report.scores[0].mean);
    }
    Ok(())
}
