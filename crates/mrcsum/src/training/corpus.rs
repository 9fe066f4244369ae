use std::path::PathBuf;

use mrcsum_core::{Document, Error, ErrorKind, Event, Progress, Result};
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
    /// Reads `paths`, warning of each bad record. A corpus with no good one is an error.
    pub(super) fn read(
        paths: &[PathBuf],
        reader: &Reader,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let mut corpora = Self { samples: Vec::new(), bad_records: 0 };
        for path in paths {
            path.metadata().map_err(|error| Error::io(path, error))?;
            let (mut samples, mut remedy) = (Vec::new(), None);
            for result in map_in_order(reader.open(path), sample) {
                match result {
                    Ok(sample) => samples.push(sample),
                    Err(error) => {
                        corpora.bad_records += 1;
                        remedy = remedy.or(error.remedy());
                        progress.report(Event::Warning(&error.to_string()))?;
                    }
                }
            }
            if samples.is_empty() {
                let cause = "no record has a text and a `summary` or an `extract`";
                let error = Error::new(ErrorKind::Input, cause).at(path.display());
                return Err(match remedy {
                    Some(remedy) => error.with_remedy(remedy),
                    None => error,
                });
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
            for text in [document.title().unwrap_or(""), document.text(), reference, &extract] {
                digest.update(text);
                digest.update([0]);
            }
        }
    }
}

fn sample(entry: Entry) -> Result<Sample> {
    let record = entry.parse()?;
    let (sentences, extract) = (record.document().sentences(), record.extract()?);
    let reference = match (record.require_summary(), &extract) {
        (Ok(summary), _) => summary.into(),
        (Err(_), Some(extract)) => {
            extract.iter().map(|&index| sentences[index].text()).collect::<Vec<_>>().join("\n")
        }
        (Err(error), None) => return Err(error),
    };
    Ok(Sample { reference, extract, targets: record.targets()?, document: record.into_document() })
}
