use std::collections::HashSet;
use std::sync::Arc;
use std::time::Instant;

use mrcsum_core::{
    Document, Error, ErrorKind, Labeler, Length, Progress, Questions, Result, Silent, Summarizer,
    Summary, TokenCounter,
};
use mrcsum_eval::{Answer, Comparison, Measurement};
use mrcsum_formats::{Entry, Outputs, Record};
use mrcsum_oracle::Greedy;
use mrcsum_rouge::Rouge;
use rayon::prelude::*;

use crate::batch::map_groups;

/// Scores several systems on one corpus. Each is compared with the first.
///
/// A record needs a `summary`, or a `question` and the `extract` that answers it. Only the systems that
/// take questions are asked it.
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
    tokens: Option<Arc<dyn TokenCounter>>,
    progress: &'a dyn Progress,
}

mrcsum_core::opaque_debug!(Evaluation<'_>);

enum System {
    Model(Arc<dyn Summarizer>),
    Oracle,
    Outputs(Outputs),
}

/// A summary's text, the indices of its sentences if it was extracted here, and its scores if it has any.
type Written = (String, Option<Vec<usize>>, Option<Summary>);

/// A record, its place in the corpus, and the measurements of the systems so far.
struct Row {
    /// As it was read.
    document: Document,
    question: Option<String>,
    reference: String,
    extract: Result<Option<Vec<usize>>>,
    index: usize,
    measurements: Vec<Measurement>,
    /// Whether each system's summary is the reference.
    echoes: Vec<bool>,
}

impl Row {
    fn new(record: Record, index: usize) -> Result<Self> {
        let asked = record.clone().asked().ok();
        let question = asked.and_then(|asked| asked.document().question().map(String::from));
        let reference = match question {
            Some(_) => {
                record.require_summary().map(String::from).or_else(|_| record.reference())?
            }
            None => record.require_summary()?.into(),
        };
        let (extract, document) = (record.extract(), record.into_document());
        Ok(Self {
            document,
            question,
            reference,
            extract,
            index,
            measurements: Vec::new(),
            echoes: Vec::new(),
        })
    }

    /// The sentences that answer its question, if it has one and they are marked.
    fn evidence(&self) -> Option<&[usize]> {
        self.question.as_ref().and(self.extract.as_ref().ok()?.as_deref())
    }
}

impl<'a> Evaluation<'a> {
    /// An evaluation of no system yet, at this `length`.
    pub fn new(length: Length) -> Self {
        Self { systems: Vec::new(), length, rouge: Rouge::new(), tokens: None, progress: &Silent }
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

    /// Has a length in tokens counted by `counter`, in place of an estimate.
    #[must_use]
    pub fn with_token_counter(self, counter: Arc<dyn TokenCounter>) -> Self {
        Self { tokens: Some(counter), ..self }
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
        let needs_ids = self.outputs().any(|(_, outputs)| outputs.is_by_id());
        let (mut ids, mut echoes) = (HashSet::new(), None::<Vec<bool>>);
        for row in rows {
            each(row.and_then(|row| {
                if needs_ids && !ids.insert(row.document.id().to_owned()) {
                    let cause = "an earlier document has this id, so its summary cannot be told from that one's";
                    return Err(Error::new(ErrorKind::Input, cause).at(row.document.id()));
                }
                let always = echoes.get_or_insert_with(|| row.echoes.clone());
                always.iter_mut().zip(row.echoes).for_each(|(always, now)| *always &= now);
                comparison.add(&row.measurements);
                Ok(())
            }))?;
        }
        for (index, outputs) in self.outputs() {
            outputs.check_count(count)?;
            if echoes.as_ref().is_some_and(|always| always[index]) {
                outputs.check_not_references()?;
            }
        }
        Ok(comparison)
    }

    fn outputs(&self) -> impl Iterator<Item = (usize, &Outputs)> {
        self.systems.iter().enumerate().filter_map(|(index, (_, system))| match system {
            System::Outputs(outputs) => Some((index, outputs)),
            _ => None,
        })
    }

    /// The systems take turns on a group, so that each is timed with all threads to itself.
    fn score(&self, first: usize, group: Vec<Result<Entry>>) -> Vec<Result<Row>> {
        let parse = |(index, entry): (usize, Result<Entry>)| {
            let mut row = Row::new(entry?.parse()?, first + index)?;
            if let Some(counter) = &self.tokens {
                row.document = row.document.with_token_counter(counter.clone());
            }
            Ok(row)
        };
        let mut rows: Vec<Result<Row>> = group.into_par_iter().enumerate().map(parse).collect();
        for (_, system) in &self.systems {
            let started = Instant::now();
            let summarize =
                |row: Result<Row>| row.and_then(|row| Ok((self.summarize(system, &row)?, row)));
            let summaries: Vec<_> = rows.into_par_iter().with_max_len(1).map(summarize).collect();
            let time = started.elapsed() / summaries.iter().flatten().count().max(1) as u32;
            let measure = |summary: Result<(Written, Row)>| {
                let ((text, selected, summary), mut row) = summary?;
                let mut one = Measurement::new(&self.rouge, &row.reference, &text);
                if let Some(selected) = selected {
                    let labelled = row.extract.clone()?;
                    one = labelled.map_or(one, |labelled| one.with_extract(&selected, &labelled));
                    one = one.with_time(time);
                }
                if let Some((summary, evidence)) = summary.zip(row.evidence()) {
                    one = one.with_answer(Answer::new(&summary, evidence));
                }
                if row.reference.is_empty() {
                    one = one.without_reference();
                }
                let unspaced = |text: &str| String::from_iter(text.split_whitespace());
                row.echoes.push(
                    matches!(system, System::Outputs(_))
                        && unspaced(&text) == unspaced(&row.reference),
                );
                row.measurements.push(one);
                Ok(row)
            };
            rows = summaries.into_par_iter().map(measure).collect();
        }
        rows
    }

    fn summarize(&self, system: &System, row: &Row) -> Result<Written> {
        let document = &row.document;
        Ok(match system {
            System::Model(model) => {
                let summarize =
                    |document| model.summarize_with_progress(document, self.length, self.progress);
                let summary = match (model.questions(), &row.question) {
                    (Questions::Never, Some(_)) => summarize(&document.clone().without_question())?,
                    (Questions::Required, Some(question)) => {
                        summarize(&document.clone().with_question(question))?
                    }
                    _ => summarize(document)?,
                };
                (summary.to_string(), Some(summary.indices()), Some(summary))
            }
            System::Oracle => {
                let extract = self.oracle(document, &row.reference)?;
                (lines(document, &extract), Some(extract), None)
            }
            System::Outputs(outputs) => {
                (outputs.summary(document.id(), row.index)?.into(), None, None)
            }
        })
    }

    fn oracle(&self, document: &Document, reference: &str) -> Result<Vec<usize>> {
        let all = document.sentences().len();
        let mut greedy = Greedy::new(self.length.sentences_of(all).unwrap_or(all));
        if let Length::Words(words) = self.length {
            greedy = greedy.with_max_words(words);
        }
        let mut extract = greedy.label(document, reference);
        // Its last picks add least.
        while let Length::Tokens(tokens) = self.length
            && document.count_tokens(&lines(document, &extract))? > tokens
        {
            extract = if extract.len() > 1 {
                Greedy::new(extract.len() - 1).label(document, reference)
            } else {
                Vec::new()
            };
        }
        Ok(extract)
    }
}

fn lines(document: &Document, indices: &[usize]) -> String {
    Vec::from_iter(indices.iter().map(|&index| document.sentences()[index].text())).join("\n")
}
