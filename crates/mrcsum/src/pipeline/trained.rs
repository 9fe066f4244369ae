use std::sync::Arc;

use mrcsum_core::{
    Document, Embedder, Length, Progress, QueryGenerator, Questions, Result, Summarizer, Summary,
};
use mrcsum_encoder::Encoders;
use mrcsum_head::{Driver, Scored};
use mrcsum_nn::{Backend, Params};
use mrcsum_rouge::is_non_latin;

use super::Preprocessor;
use crate::Uses;
use crate::folder::{Calibration, ModelFiles};

/// A trained model, whatever its head.
pub(crate) struct Trained {
    preprocessor: Preprocessor,
    driver: Driver,
    calibration: Calibration,
    queries: Option<Arc<dyn QueryGenerator>>,
}

impl Trained {
    pub(crate) fn new(
        files: ModelFiles,
        encoders: Option<Encoders>,
        queries: Option<Arc<dyn QueryGenerator>>,
        backend: &Backend,
    ) -> Result<Self> {
        let ModelFiles { design, vocabulary, topics, weights, calibration } = files;
        let embedder = encoders.as_ref().map(Encoders::embedder);
        let preprocessor = Preprocessor { design, vocabulary, topics, embedder };
        let driver = preprocessor
            .driver(encoders, &Params::new().with_file(weights).with_backend(backend))?;
        Ok(Self { preprocessor, driver, calibration, queries })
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
        let written = match &self.queries {
            Some(queries) if self.questions() == Questions::Never => Some(queries.query(document)?),
            _ => self.preprocessor.written_query(document)?,
        };
        let prepared = self.preprocessor.prepare(document, written)?;
        let scored =
            self.driver.score(&self.preprocessor.reading(document, &prepared), progress)?;
        let doubt = self.doubt(document, &scored);
        let mut summary = (self.preprocessor)
            .select(document, &prepared, &scored.scores, length, self.calibration)?
            .with_warnings(scored.warnings.into_iter().chain(doubt));
        if self.preprocessor.design.needs.query {
            summary = summary.with_query(prepared.query.text());
        }
        Ok(self.driver.annotate(summary, document, &prepared.vectors))
    }

    fn questions(&self) -> Questions {
        if self.preprocessor.design.needs.question { Questions::Required } else { Questions::Never }
    }
}
