use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{Document, Event, Length, Progress, QueryGenerator, Result, Summarizer, Summary};
use mrcsum_nn::{Encoder, OrCompute, Params, Pass};
use mrcsum_rouge::is_non_latin;

use super::{Block, Network, Preprocessor};
use crate::folder::{Calibration, ModelFiles};

/// A trained MRCSum.
pub(crate) struct MrcSum {
    preprocessor: Preprocessor,
    network: Network,
    calibration: Calibration,
    queries: Option<Arc<dyn QueryGenerator>>,
}

impl MrcSum {
    pub(crate) fn new(
        files: ModelFiles,
        encoder: Option<Arc<dyn Encoder>>,
        queries: Option<Arc<dyn QueryGenerator>>,
    ) -> Result<Self> {
        let ModelFiles { config, vocabulary, topics, weights, calibration } = files;
        let preprocessor = Preprocessor { config, vocabulary, topics };
        let network = Network::new(&preprocessor, encoder, &Params::new().with_file(weights))?;
        Ok(Self { preprocessor, network, calibration, queries })
    }

    fn score(&self, block: &Block, total: usize, progress: &dyn Progress) -> Result<Vec<f32>> {
        let encoded = AtomicUsize::new(0);
        let logits = self.network.forward(block, Pass::INFERENCE, &|encoder, sequence, pass| {
            let share = encoded.fetch_add(1, Ordering::Relaxed) * block.sentences.len()
                / block.windows.len();
            progress.report(Event::Work {
                stage: "reading",
                done: block.sentences.start + share,
                total,
            })?;
            encoder.encode(&[sequence], pass).or_compute()
        })?;
        progress.report(Event::Work { stage: "reading", done: block.sentences.end, total })?;
        logits.sentence_scores().or_compute()
    }
}

impl Summarizer for MrcSum {
    fn name(&self) -> &str {
        &self.preprocessor.config.name
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        length.validate()?;
        document.require_sentences()?;
        let written = match &self.queries {
            Some(queries) => Some(queries.query(document)?),
            None => self.preprocessor.title_query(document),
        };
        let prepared = self.preprocessor.prepare(document, written);
        let unknown_token =
            self.network.encoder.as_ref().and_then(|encoder| encoder.markers().unknown);
        let (mut scores, mut tokens, mut unknown) = (Vec::new(), 0, 0);
        for sentences in document.blocks() {
            let block = self.network.block(&self.preprocessor, document, &prepared, sentences)?;
            for window in &block.windows {
                tokens += window.pieces().iter().map(ExactSizeIterator::len).sum::<usize>();
                unknown += window.tokens()[window.query().end..]
                    .iter()
                    .filter(|&&token| Some(token) == unknown_token)
                    .count();
            }
            scores.extend(self.score(&block, document.sentences().len(), progress)?);
        }

        let mut warnings = Vec::from_iter(self.network.query_warning(prepared.query.text())?);
        if self.preprocessor.config.latin_only && is_non_latin(document.text()) {
            warnings.push(format!(
                "{} was trained on the Latin script, and much of this text is in another",
                self.name()
            ));
        } else if 5 * unknown > tokens {
            warnings
                .push(format!("the encoder does not know {unknown} of the text's {tokens} tokens"));
        }
        let summary = self.preprocessor.select(
            document,
            &prepared.vectors,
            &scores,
            length,
            self.calibration,
        )?;
        Ok(summary.with_query(prepared.query.text()).with_warnings(warnings))
    }
}
