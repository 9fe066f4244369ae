use std::path::PathBuf;

use mrcsum_core::{Document, Error, ErrorKind, Event, Progress, Remedy, Result};
use mrcsum_formats::{Entry, Reader};
use sha2::{Digest, Sha256};

use crate::map_in_order;

/// A document and what it should be summarized as.
pub(super) struct Sample {
    pub(super) document: Document,
    /// For a record with only an `extract`, those sentences.
    pub(super) reference: String,
    pub(super) extract: Option<Vec<usize>>,
    pub(super) targets: Option<Vec<f32>>,
}

/// The samples of several corpora.
pub(super) struct Corpora {
    /// By corpus.
    pub(super) samples: Vec<Vec<Sample>>,
    pub(super) bad_records: usize,
}

impl Corpora {
    /// Reads `paths`, warning of each bad record. A corpus with no good one is an error. Records
    /// that `are_questions` need a question and an `extract`.
    pub(super) fn read(
        paths: &[PathBuf],
        reader: &Reader,
        are_questions: bool,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut corpora = Self { samples: Vec::new(), bad_records: 0 };
        for path in paths {
            path.metadata().map_err(|error| Error::io(path, error))?;
            let (mut samples, mut remedy, mut empty) = (Vec::new(), None, 0);
            for result in map_in_order(reader.open(path), |entry| sample(entry, are_questions)) {
                match result {
                    Ok(sample) => samples.push(sample),
                    // The published benchmarks have some.
                    Err(error) if error.kind() == ErrorKind::EmptyDocument => empty += 1,
                    Err(error) => {
                        corpora.bad_records += 1;
                        remedy = remedy.or(error.remedy());
                        progress.report(Event::Warning(&error.to_string()))?;
                    }
                }
            }
            if samples.is_empty() {
                let cause = match are_questions {
                    true => "no record has a text, a `question` and an `extract`",
                    false => "no record has a text and a `summary` or an `extract`",
                };
                let error = Error::new(ErrorKind::Input, cause).at(path.display());
                return Err(match remedy {
                    Some(remedy) => error.with_remedy(remedy),
                    None => error,
                });
            }
            if empty > 0 {
                let warning = format!("{}: empty documents skipped: {empty}", path.display());
                progress.report(Event::Warning(&warning))?;
            }
            corpora.samples.push(samples);
        }
        Ok(corpora)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Sample> {
        self.samples.iter().flatten()
    }

    /// Feeds `digest` all that training depends on.
    pub(super) fn digest(&self, digest: &mut Sha256) {
        for Sample { document, reference, extract, targets } in self.iter() {
            targets.iter().flatten().for_each(|target| digest.update(target.to_le_bytes()));
            let extract = format!("{extract:?}");
            let texts = [document.title().unwrap_or(""), document.text(), reference, &extract];
            for text in texts.into_iter().chain(document.question()) {
                digest.update(text);
                digest.update([0]);
            }
        }
    }
}

fn sample(entry: Entry, is_question: bool) -> Result<Sample> {
    let mut record = entry.parse()?;
    let extract = record.extract()?;
    if is_question {
        record = record.asked()?;
        let lacks = |cause| Error::new(ErrorKind::Input, cause).at(record.place());
        if record.document().require_question().is_err() {
            return Err(
                lacks("the record has no `question`").with_remedy(Remedy::Field("question"))
            );
        } else if extract.is_none() {
            return Err(lacks("the record has no `extract`, which is empty where nothing answers"));
        }
    }
    let (reference, targets) = (record.reference()?, record.targets()?);
    Ok(Sample { reference, extract, targets, document: record.into_document() })
}
