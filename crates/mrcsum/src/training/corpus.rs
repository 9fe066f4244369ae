use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use mrcsum_core::{Document, Error, ErrorKind, Event, Progress, Remedy, Result, Sentence};
use mrcsum_formats::{Entry, Reader};
use sha2::{Digest, Sha256};

use super::teacher::Teacher;
use crate::map_in_order;

/// More would slow each validation, and choose no better.
const MOST_HELD_OUT: usize = 300;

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
    /// that `are_questions` need a question and an `extract`. With a `teacher`, others need only a text.
    pub(super) fn read(
        paths: &[PathBuf],
        reader: &Reader,
        are_questions: bool,
        teacher: Option<&Teacher>,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut corpora = Self { samples: Vec::new(), bad_records: 0 };
        for path in paths {
            path.metadata().map_err(|error| Error::io(path, error))?;
            let (mut samples, mut remedy, mut empty) = (Vec::new(), None, 0);
            let read = |entry| sample(entry, are_questions, teacher);
            for result in map_in_order(reader.open(path), read) {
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

    /// Takes out a fifth of the texts, chosen by their hashes, so that copies of one stay together.
    pub(super) fn hold_out(&mut self, progress: &dyn Progress) -> Result<Self> {
        let hash = |sample: &Sample| Sha256::digest(sample.document.text());
        let texts = BTreeSet::from_iter(self.iter().map(hash));
        let Some(&first_kept) = texts.iter().nth((texts.len() / 5).clamp(1, MOST_HELD_OUT)) else {
            let cause = "one document is too few both to train on and to validate on";
            return Err(Error::new(ErrorKind::Input, cause));
        };
        let mut held = Vec::new();
        for samples in &mut self.samples {
            held.extend(samples.extract_if(.., |sample| hash(sample) < first_kept));
        }
        let (count, all) = (held.len(), held.len() + self.iter().count());
        let note = format!("{count} of the {all} records are held out for validation");
        progress.report(Event::Note(&note))?;
        Ok(Self { samples: vec![held], bad_records: 0 })
    }

    /// Warns of records that are in `train` too.
    pub(super) fn warn_of_overlap(&self, train: &Self, progress: &dyn Progress) -> Result<()> {
        fn key(sample: &Sample) -> (Vec<&str>, Option<&str>) {
            let Sample { document, .. } = sample;
            (document.sentences().iter().map(Sentence::text).collect(), document.question())
        }
        let mut unseen = HashSet::<_>::from_iter(self.iter().map(key));
        train.iter().for_each(|sample| _ = unseen.remove(&key(sample)));
        match self.iter().filter(|sample| !unseen.contains(&key(sample))).count() {
            0 => Ok(()),
            count => progress.report(Event::Warning(&format!(
                "{count} of the {} validation records are in the training data too, so the validation scores will be too high",
                self.iter().count()
            ))),
        }
    }

    /// How many of its document's sentences a summary is as long as, at the median.
    pub(super) fn summary_sentences(&self) -> usize {
        let count = |Sample { document, reference, .. }: &Sample| {
            let sizes = document.sentences().iter().map(|one| one.text().len() as f64);
            // By the sentence that a byte is in, on average: summaries leave out the stubs.
            let sentence = sizes.clone().map(|size| size * size).sum::<f64>() / sizes.sum::<f64>();
            (reference.len() as f64 / sentence).round() as usize
        };
        let mut counts = Vec::from_iter(self.iter().map(count));
        counts.sort_unstable();
        counts.get(counts.len() / 2).map_or(1, |&median| median.max(1))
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

fn sample(entry: Entry, is_question: bool, teacher: Option<&Teacher>) -> Result<Sample> {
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
    if let Some(teacher) =
        teacher.filter(|_| extract.is_none() && record.require_summary().is_err())
    {
        let document = record.into_document();
        let (extract, targets) = teacher.label(&document)?;
        let lines = Vec::from_iter(extract.iter().map(|&index| document.sentences()[index].text()));
        return Ok(Sample {
            reference: lines.join("\n"),
            extract: Some(extract),
            targets,
            document,
        });
    }
    let (reference, targets) = (record.reference()?, record.targets()?);
    Ok(Sample { reference, extract, targets, document: record.into_document() })
}
