use mrcsum_core::{Document, Error, ErrorKind, Result, WordClass};
use mrcsum_text::{TermPrior, Terms};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::{check_version, damaged};

const FORMAT_VERSION: u64 = 1;
/// A term's salience is pulled to the corpus's mean as by this many documents. It keeps a training
/// document's own summary from showing through its rare words.
const SMOOTHING: f32 = 30.0;

/// The commonest content stems of a training corpus, and how often documents and summaries use them.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    counts: Counts,
    ids: FxHashMap<String, usize>,
    mean_salience: f32,
}

/// The stored form. The lists run in step, commonest stem first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Counts {
    format_version: u64,
    documents: usize,
    stems: Vec<String>,
    in_documents: Vec<u32>,
    /// Of those documents, how many have the stem in their summary too.
    in_summaries: Vec<u32>,
}

impl Vocabulary {
    /// Counts the stems of documents and their summaries (`""` where there is none), and keeps up
    /// to `max_stems` of those that two or more documents have.
    pub fn fit(corpus: &[(&Document, &str)], max_stems: usize) -> Self {
        let mut totals: FxHashMap<String, (u32, u32)> = FxHashMap::default();
        for chunk in corpus.chunks(512) {
            let analyzed: Vec<Terms> =
                chunk.par_iter().map(|(document, _)| Terms::new(document)).collect();
            for (terms, (_, summary)) in analyzed.iter().zip(chunk) {
                let mut in_summary = vec![false; terms.terms().len()];
                terms.find(summary).into_iter().flatten().for_each(|term| in_summary[term] = true);
                for (term, in_summary) in terms
                    .terms()
                    .iter()
                    .zip(in_summary)
                    .filter(|(term, _)| term.class() == WordClass::Topical)
                {
                    match totals.get_mut(term.stem()) {
                        Some(total) => *total = (total.0 + 1, total.1 + u32::from(in_summary)),
                        None => drop(totals.insert(term.stem().into(), (1, u32::from(in_summary)))),
                    }
                }
            }
        }
        let mut kept: Vec<_> = totals.into_iter().filter(|(_, total)| total.0 >= 2).collect();
        kept.sort_unstable_by(|a, b| b.1.0.cmp(&a.1.0).then_with(|| a.0.cmp(&b.0)));
        kept.truncate(max_stems);
        let (stems, (in_documents, in_summaries)) = kept.into_iter().unzip();
        Self::new(Counts {
            format_version: FORMAT_VERSION,
            documents: corpus.len(),
            stems,
            in_documents,
            in_summaries,
        })
    }

    fn new(counts: Counts) -> Self {
        let total = |counts: &[u32]| counts.iter().map(|&count| f64::from(count)).sum::<f64>();
        let mean_salience =
            (total(&counts.in_summaries) / total(&counts.in_documents).max(1.0)) as f32;
        Self { ids: counts.stems.iter().cloned().zip(0..).collect(), counts, mean_salience }
    }

    /// Reads what [`Vocabulary::to_json`] wrote.
    pub fn from_json(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Version {
            format_version: u64,
        }
        let unreadable = |cause| Error::caused_by(ErrorKind::Model, cause);
        check_version(
            serde_json::from_slice::<Version>(bytes).map_err(unreadable)?.format_version,
            FORMAT_VERSION,
        )?;
        let counts: Counts = serde_json::from_slice(bytes).map_err(unreadable)?;
        if [counts.in_documents.len(), counts.in_summaries.len()] != [counts.stems.len(); 2] {
            return Err(damaged("its lists differ in length"));
        }
        Ok(Self::new(counts))
    }

    /// The vocabulary as a file.
    pub fn to_json(&self) -> Vec<u8> {
        serde_json::to_vec(&self.counts).expect("numbers and strings always serialize")
    }

    /// The stems, commonest first.
    pub fn stems(&self) -> &[String] {
        &self.counts.stems
    }

    /// For each term of a document, its index in [`Vocabulary::stems`].
    pub(crate) fn ids<'a>(&'a self, terms: &'a Terms) -> impl Iterator<Item = Option<usize>> + 'a {
        terms
            .terms()
            .iter()
            .map(|term| if term.is_stop() { None } else { self.ids.get(term.stem()).copied() })
    }

    /// What the corpus says of each term of a document. An unknown one counts as the rarest known.
    pub fn priors(&self, terms: &Terms) -> Vec<TermPrior> {
        let Counts { documents, in_documents, in_summaries, .. } = &self.counts;
        let idf = |count: u32| ((1 + documents) as f32 / (1.0 + count as f32)).ln().max(0.0) + 0.1;
        let unknown =
            TermPrior::new(idf(in_documents.last().copied().unwrap_or(0)), self.mean_salience);
        let known = |id: usize| {
            let salience = (in_summaries[id] as f32 + SMOOTHING * self.mean_salience)
                / (in_documents[id] as f32 + SMOOTHING);
            TermPrior::new(idf(in_documents[id]), salience)
        };
        self.ids(terms).map(|id| id.map_or(unknown, known)).collect()
    }
}
