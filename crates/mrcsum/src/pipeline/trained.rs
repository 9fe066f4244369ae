use std::sync::Arc;

use mrcsum_core::{
    Document, Embedder, Length, Progress, QueryGenerator, Questions, Result, Summarizer, Summary,
};
use mrcsum_encoder::Encoders;
use mrcsum_head::{Driver, Scored};
use mrcsum_nn::Params;
use mrcsum_rouge::is_non_latin;
use mrcsum_text::Terms;
use rayon::prelude::*;

use super::{Assembly, Choice, Prepared, Preprocessor};
use crate::Uses;
use crate::folder::{Calibration, ModelFiles, proportional_words};

/// A trained model, whatever its head.
pub(crate) struct Trained {
    preprocessor: Preprocessor,
    driver: Driver,
    calibration: Calibration,
    queries: Option<Arc<dyn QueryGenerator>>,
    skims: bool,
    /// Whether to warn of the model's own limits, which only concern one who chose it.
    is_chosen: bool,
}

/// Low, so that the sentences in a budget of words or tokens are not underestimated.
const WORDS_A_SENTENCE: usize = 20;

impl Trained {
    pub(crate) fn new(
        files: ModelFiles,
        encoders: Option<Encoders>,
        assembly: &Assembly,
    ) -> Result<Self> {
        let ModelFiles { design, vocabulary, topics, weights, calibration } = files;
        let embedder = encoders.as_ref().map(Encoders::embedder);
        let preprocessor = Preprocessor { design, vocabulary, topics, embedder };
        let driver = preprocessor.driver(
            encoders,
            &Params::new().with_file(weights).with_backend(&assembly.backend()?),
        )?;
        // A reranker's plan reads every window anyway.
        let skims = !assembly.reads_all && preprocessor.design.needs.reranks.is_none();
        let is_chosen = !assembly.is_automatic || preprocessor.design.needs.question;
        let queries = assembly.queries.clone();
        Ok(Self { preprocessor, driver, calibration, queries, skims, is_chosen })
    }

    pub(crate) fn embedder(&self) -> Option<Arc<dyn Embedder>> {
        self.preprocessor.embedder.clone()
    }

    pub(crate) fn uses(&self) -> Uses {
        let needs = &self.preprocessor.design.needs;
        Uses {
            encoder: self.preprocessor.embedder.is_some(),
            query: needs.query && !needs.question,
            title: (needs.query || needs.features.is_some()) && !needs.question,
        }
    }

    /// About how many sentences the summary will have, if the document may be skimmed for them.
    fn wanted(&self, document: &Document, length: Length) -> Option<usize> {
        let selection = &self.preprocessor.design.config.selection;
        match length {
            _ if !self.skims => None,
            Length::Auto if selection.proportional => {
                Some(proportional_words(document).1 / WORDS_A_SENTENCE)
            }
            Length::Auto => Some(selection.max_sentences),
            Length::Words(count) | Length::Tokens(count) => Some(count / WORDS_A_SENTENCE),
            // A threshold asks for every sentence that reaches it.
            length => length.sentences_of(document.sentences().len()),
        }
    }

    fn score(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<(Prepared, Scored)> {
        let written = match &self.queries {
            Some(queries) if self.questions() == Questions::Never => Some(queries.query(document)?),
            _ => self.preprocessor.written_query(document)?,
        };
        let prepared = self.preprocessor.prepare(document, written)?;
        let mut reading = self.preprocessor.reading(document, &prepared);
        if let Some(sentences) = self.wanted(document, length) {
            reading = reading.with_skimming(sentences);
        }
        let scored = self.driver.score(&reading, progress)?;
        Ok((prepared, scored))
    }

    /// Scores each passage alone, so that its place among the others means nothing.
    fn score_apart(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Scored> {
        let score = |part: Document| {
            let part = document.title().into_iter().fold(part, Document::with_title);
            self.score(&part, length, progress).map(|(_, scored)| scored)
        };
        let parts = Vec::from_iter(document.split().filter(|part| !part.sentences().is_empty()));
        let mut all = Scored::default();
        for part in parts.into_par_iter().map(score).collect::<Result<Vec<_>>>()? {
            let best = part.scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
            all.scores.extend(part.scores.iter().map(|score| score / best));
            all.warnings.extend(part.warnings);
            all.tokens += part.tokens;
            all.unknown_tokens += part.unknown_tokens;
            all.unread += part.unread;
        }
        all.warnings.sort();
        all.warnings.dedup();
        Ok(all)
    }

    /// A warning, if `document` is in a script that the model or its encoder does not know.
    fn doubt(&self, document: &Document, scored: &Scored) -> Option<String> {
        let Scored { tokens, unknown_tokens, .. } = *scored;
        if self.preprocessor.design.config.latin_only && is_non_latin(document.text()) {
            return Some(format!(
                "{} was trained on the Latin script, and much of this text is in another",
                self.name()
            ));
        }
        (5 * unknown_tokens > tokens).then(|| {
            format!("the encoder does not know {unknown_tokens} of the text's {tokens} tokens")
        })
    }
}

impl Summarizer for Trained {
    fn name(&self) -> &str {
        &self.preprocessor.design.config.name
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        length.validate()?;
        document.require_sentences()?;
        let design = &self.preprocessor.design;
        let (query, choice, scored) = if design.merges(document) {
            let choice = Choice::new(design, document, &Terms::new(document));
            (None, choice, self.score_apart(document, length, progress)?)
        } else {
            let (Prepared { query, choice, .. }, scored) =
                self.score(document, length, progress)?;
            (Some(query).filter(|_| design.needs.query), choice, scored)
        };
        let (doubt, all) = (self.doubt(document, &scored), scored.scores.len());
        let skimmed = (scored.unread > 0).then(|| {
            let read = all - scored.unread;
            format!("the text is very long, so only the most promising {read} of its {all} sentences were read")
        });
        let limits = scored.warnings.into_iter().chain(doubt).filter(|_| self.is_chosen);
        let mut summary = choice
            .select(design, document, &scored.scores, length, self.calibration)?
            .with_unread(scored.unread)
            .with_warnings(limits.chain(skimmed));
        if let Some(query) = query {
            summary = summary.with_query(query.text());
        }
        Ok(self.driver.annotate(summary, document, &choice.vectors))
    }

    fn questions(&self) -> Questions {
        if self.preprocessor.design.needs.question { Questions::Required } else { Questions::Never }
    }
}
