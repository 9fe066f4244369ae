use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use mrcsum_core::{
    Document, Embedder, Event, Length, Progress, QueryGenerator, Result, Summarizer, Summary,
};
use mrcsum_nn::{Backend, Params, Pass};
use mrcsum_rouge::is_non_latin;
use mrcsum_text::SentenceVectors;

use super::{Block, Encoders, Network, Preprocessor, build_network, encode_together};
use crate::folder::{Calibration, ModelFiles};

/// A trained MRCSum or TSTR.
pub(crate) struct Trained {
    preprocessor: Preprocessor,
    network: Box<dyn Network>,
    calibration: Calibration,
    queries: Option<Arc<dyn QueryGenerator>>,
    unknown_token: Option<u32>,
    batch_tokens: Option<usize>,
}

impl Trained {
    pub(crate) fn new(
        files: ModelFiles,
        encoders: Option<Encoders>,
        queries: Option<Arc<dyn QueryGenerator>>,
        backend: &Backend,
    ) -> Result<Self> {
        let ModelFiles { config, vocabulary, topics, weights, calibration } = files;
        let embedder = encoders.as_ref().map(Encoders::embedder);
        let preprocessor = Preprocessor { config, vocabulary, topics, embedder };
        let unknown_token =
            encoders.as_ref().and_then(|encoders| encoders.source.markers().unknown);
        let params = Params::new().with_file(weights).with_backend(backend);
        let network = build_network(&preprocessor, encoders, &params)?;
        Ok(Self {
            preprocessor,
            network,
            calibration,
            queries,
            unknown_token,
            batch_tokens: backend.batch_tokens(),
        })
    }

    pub(crate) fn embedder(&self) -> Option<Arc<dyn Embedder>> {
        self.preprocessor.embedder.clone()
    }

    fn score(&self, block: &Block, total: usize, progress: &dyn Progress) -> Result<Vec<f32>> {
        let (encoded, inputs) = (AtomicUsize::new(0), self.network.inputs(block)?);
        let together =
            self.batch_tokens.map(|most| encode_together(&inputs, most, Pass::INFERENCE));
        let together = together.transpose()?;
        let scores = self.network.scores(block, &|index, pass| {
            let share =
                encoded.fetch_add(1, Ordering::Relaxed) * block.sentences.len() / inputs.len();
            progress.report(Event::Work {
                stage: "reading",
                done: block.sentences.start + share,
                total,
            })?;
            together
                .as_ref()
                .map_or_else(|| inputs[index].encode(pass), |all| Ok(all[index].clone()))
        })?;
        progress.report(Event::Work { stage: "reading", done: block.sentences.end, total })?;
        Ok(scores)
    }
}

impl Summarizer for Trained {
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
        let prepared = self.preprocessor.prepare(document, written)?;
        let (mut scores, mut warnings) = (vec![0.0; document.sentences().len()], Vec::new());
        let (mut tokens, mut unknown) = (0, 0);
        for sentences in self.preprocessor.blocks(document) {
            let block = self.network.block(&self.preprocessor, document, &prepared, sentences)?;
            for piece in block.windows.iter().flat_map(|window| {
                window.pieces().iter().map(|piece| &window.tokens()[piece.clone()])
            }) {
                tokens += piece.len();
                unknown += piece.iter().filter(|&&token| Some(token) == self.unknown_token).count();
            }
            let scored = self.score(&block, scores.len(), progress)?;
            scores[block.sentences].copy_from_slice(&scored);
            warnings = block.warnings;
        }

        if self.preprocessor.config.latin_only && is_non_latin(document.text()) {
            warnings.push(format!(
                "{} was trained on the Latin script, and much of this text is in another",
                self.name()
            ));
        } else if 5 * unknown > tokens {
            warnings
                .push(format!("the encoder does not know {unknown} of the text's {tokens} tokens"));
        }
        let summary = self
            .preprocessor
            .select(document, &prepared, &scores, length, self.calibration)?
            .with_warnings(warnings);
        Ok(match self.preprocessor.config.tstr {
            Some(_) => link_to_introduction(summary, document, &prepared.vectors),
            None => summary.with_query(prepared.query.text()),
        })
    }
}

/// Gives each selected detail the introductory sentence that it is most like, by TF-IDF cosine.
fn link_to_introduction(
    summary: Summary,
    document: &Document,
    vectors: &SentenceVectors,
) -> Summary {
    let introduction = document.introduction().sentences;
    summary.with_supports(|detail| {
        let cosines =
            introduction.clone().rev().map(|index| (index, vectors.cosine(detail, index)));
        let closest = cosines.max_by(|a, b| a.1.total_cmp(&b.1));
        closest
            .filter(|&(_, cosine)| cosine > 0.0 && !introduction.contains(&detail))
            .map(|(index, _)| index)
    })
}
