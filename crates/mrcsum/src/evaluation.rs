use std::sync::Arc;
use std::time::Instant;

use mrcsum_core::{Document, Labeler, Length, Progress, Result, Silent, Summarizer};
use mrcsum_eval::{Comparison, Measurement};
use mrcsum_formats::{Entry, Outputs, Record};
use mrcsum_oracle::Greedy;
use mrcsum_rouge::Rouge;
use rayon::prelude::*;

use crate::batch::map_groups;

/// Scores several systems on one corpus. Each is compared with the first.
///
/// ```
/// use mrcsum::{Evaluation, Length, Model, formats::Reader};
///
/// let corpus = r#"{"text": "It rained. The pier closed.", "summary": "The pier closed."}"#;
/// let comparison = Evaluation::new(Length::Sentences(1))
///     .with_model("lead", Model::load("lead")?)
///     .with_oracle()
///     .run(Reader::new().read("news.jsonl", corpus.as_bytes()), |scored| scored)?;
/// assert_eq!(comparison.reports()[1].scores[0].mean, 100.0);
/// # Ok::<(), mrcsum::Error>(())
/// ```
pub struct Evaluation<'a> {
    systems: Vec<(String, System)>,
    length: Length,
    rouge: Rouge,
    progress: &'a dyn Progress,
}

mrcsum_core::opaque_debug!(Evaluation<'_>);

enum System {
    Model(Arc<dyn Summarizer>),
    Oracle,
    Outputs(Outputs),
}

/// A summary, and the indices of its sentences if it was extracted here.
type Written = (String, Option<Vec<usize>>);

/// A record, its place in the corpus, and the measurements of the systems so far.
struct Row {
    record: Record,
    index: usize,
    measurements: Vec<Measurement>,
}

impl<'a> Evaluation<'a> {
    /// An evaluation of no system yet, at this `length`.
    pub fn new(length: Length) -> Self {
        Self { systems: Vec::new(), length, rouge: Rouge::new(), progress: &Silent }
    }

    fn with(mut self, name: &str, system: System) -> Self {
        self.systems.push((name.into(), system));
        self
    }

    /// Adds a summarizer.
    #[must_use]
    pub fn with_model(self, name: &str, model: impl Summarizer + 'static) -> Self {
        self.with(name, System::Model(Arc::new(model)))
    }

    /// Adds `oracle`: the sentences that [`Greedy`] picks with the reference in hand. The length is
    /// the most that it may take.
    #[must_use]
    pub fn with_oracle(self) -> Self {
        self.with("oracle", System::Oracle)
    }

    /// Adds another system's summaries, which are scored whole whatever the length.
    #[must_use]
    pub fn with_outputs(self, name: &str, outputs: Outputs) -> Self {
        self.with(name, System::Outputs(outputs))
    }

    /// Sets how ROUGE is computed.
    #[must_use]
    pub fn with_rouge(self, rouge: Rouge) -> Self {
        Self { rouge, ..self }
    }

    /// Reports the models' work to `progress`.
    #[must_use]
    pub fn with_progress(self, progress: &'a dyn Progress) -> Self {
        Self { progress, ..self }
    }

    /// Scores `entries`, and tells `each` how every one went, in order. One that fails for any
    /// system is left out for all, and an error from `each` ends the run.
    pub fn run(
        &self,
        entries: impl IntoIterator<Item = Result<Entry>, IntoIter: Send + 'static>,
        mut each: impl FnMut(Result<()>) -> Result<()>,
    ) -> Result<Comparison> {
        self.length.validate()?;
        let mut comparison = Comparison::new(self.systems.iter().map(|(name, _)| name));
        let mut count = 0;
        let rows = map_groups(entries, |group| {
            count += group.len();
            self.score(count - group.len(), group)
        });
        for row in rows {
            each(row.map(|row| comparison.add(&row.measurements)))?;
        }
        for (_, system) in &self.systems {
            if let System::Outputs(outputs) = system {
                outputs.check_count(count)?;
            }
        }
        Ok(comparison)
    }

    /// The systems take turns on a group, so that each is timed with all threads to itself.
    fn score(&self, first: usize, group: Vec<Result<Entry>>) -> Vec<Result<Row>> {
        let parse = |(index, entry): (usize, Result<Entry>)| {
            let record = entry?.parse()?;
            record.require_summary()?;
            Ok(Row { record, index: first + index, measurements: Vec::new() })
        };
        let mut rows: Vec<Result<Row>> = group.into_par_iter().enumerate().map(parse).collect();
        for (_, system) in &self.systems {
            let started = Instant::now();
            let summarize =
                |row: Result<Row>| row.and_then(|row| Ok((self.summarize(system, &row)?, row)));
            let summaries: Vec<_> = rows.into_par_iter().with_max_len(1).map(summarize).collect();
            let time = started.elapsed() / summaries.iter().flatten().count().max(1) as u32;
            let measure = |summary: Result<(Written, Row)>| {
                let ((text, selected), mut row) = summary?;
                let mut one = Measurement::new(&self.rouge, row.record.require_summary()?, &text);
                if let Some(selected) = selected {
                    let labelled = row.record.extract()?;
                    one = labelled.map_or(one, |labelled| one.with_extract(&selected, &labelled));
                    one = one.with_time(time);
                }
                row.measurements.push(one);
                Ok(row)
            };
            rows = summaries.into_par_iter().map(measure).collect();
        }
        rows
    }

    fn summarize(&self, system: &System, row: &Row) -> Result<Written> {
        let document = row.record.document();
        Ok(match system {
            System::Model(model) => {
                let summary =
                    model.summarize_with_progress(document, self.length, self.progress)?;
                (summary.to_string(), Some(summary.indices()))
            }
            System::Oracle => {
                let extract = self.greedy(document).label(document, row.record.require_summary()?);
                let lines = extract.iter().map(|&index| document.sentences()[index].text());
                (lines.collect::<Vec<_>>().join("\n"), Some(extract))
            }
            System::Outputs(outputs) => (outputs.summary(document.id(), row.index)?.into(), None),
        })
    }

    fn greedy(&self, document: &Document) -> Greedy {
        let all = document.sentences().len();
        match self.length {
            Length::Words(words) => Greedy::new(all).with_max_words(words),
            length => Greedy::new(length.sentences_of(all).unwrap_or(all)),
        }
    }
}
