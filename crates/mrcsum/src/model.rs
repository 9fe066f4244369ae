use std::fmt;
use std::sync::Arc;

use mrcsum_core::{
    Document, Embedder, Error, ErrorKind, Length, Progress, Questions, Result, Summarizer, Summary,
};
use mrcsum_formats::{Entry, Record};

use crate::batch::map_in_order;
use crate::notices::Notices;
use crate::pipeline::{Auto, Trained};

/// A loaded summarizer: a trained model or a baseline. Clones share it.
#[derive(Clone)]
pub struct Model(pub(crate) Kind);

#[derive(Clone)]
pub(crate) enum Kind {
    Baseline(Arc<dyn Summarizer>),
    Trained(Arc<Trained>),
    Auto(Arc<Auto>),
}

/// What a [`Model`] makes use of. Settings for anything else have no effect on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Uses {
    /// An encoder, and so a device, a precision and a cache.
    pub encoder: bool,
    /// A query that stands in for the title.
    pub query: bool,
    /// The document's title.
    pub title: bool,
}

impl Model {
    /// Summarizes plain text. A heading on its first line is taken as its title.
    ///
    /// To read a file as the command line does, without its markup, use a
    /// [`Reader`](mrcsum_formats::Reader).
    pub fn summarize_text(&self, text: &str, length: Length) -> Result<Summary> {
        self.summarize(&mrcsum_text::parse(text), length)
    }

    /// Summarizes a document, or answers its [question](Document::with_question). A model that takes
    /// no question refuses one. If `auto` has to download an encoder, it first says so on standard error.
    ///
    /// ```
    /// use mrcsum::{Length, Model};
    ///
    /// let document = mrcsum::text::parse("Gulls sat on the pier. The ferry leaves at noon.");
    /// let asked = document.with_question("When does the ferry leave?");
    /// let answer = Model::load("bm25")?.summarize(&asked, Length::Auto)?;
    /// assert_eq!(answer.to_string(), "The ferry leaves at noon.");
    /// # Ok::<(), mrcsum::Error>(())
    /// ```
    pub fn summarize(&self, document: &Document, length: Length) -> Result<Summary> {
        self.summarize_with_progress(document, length, &Notices)
    }

    /// Summarizes a corpus on all threads, in input order and in bounded memory. An entry that fails
    /// gives its error, and the rest go on.
    ///
    /// ```
    /// use mrcsum::{Length, Model, formats::Reader};
    ///
    /// let corpus = r#"{"id": "a", "text": "The pier closed. Ferries moved."}"#;
    /// let entries = Reader::new().read("news.jsonl", corpus.as_bytes());
    /// for result in Model::load("lead")?.summarize_all(entries, Length::Sentences(1)) {
    ///     let (document, summary) = result?;
    ///     assert_eq!((document.id(), &*summary.to_string()), ("a", "The pier closed."));
    /// }
    /// # Ok::<(), mrcsum::Error>(())
    /// ```
    pub fn summarize_all<I>(
        &self,
        entries: I,
        length: Length,
    ) -> impl Iterator<Item = Result<(Document, Summary)>> + use<I>
    where
        I: IntoIterator<Item = Result<Entry>, IntoIter: Send + 'static>,
    {
        let model = self.clone();
        map_in_order(entries, move |entry| {
            let document = model.document_of(entry.parse()?)?;
            model.summarize(&document, length).map(|summary| (document, summary))
        })
    }

    /// The document of `record` as this model reads it: with the record's `question`, if it needs one.
    pub fn document_of(&self, record: Record) -> Result<Document> {
        Ok(if self.questions() == Questions::Required { record.asked()? } else { record }
            .into_document())
    }

    /// The model's encoder, untuned, as an [`Embedder`], such as [`KeyBert`](mrcsum_query::KeyBert) needs.
    /// `auto` gives the one for the language of `document`, and reports its download to `progress`.
    pub fn embedder(
        &self,
        document: &Document,
        progress: &dyn Progress,
    ) -> Result<Arc<dyn Embedder>> {
        let embedder = match &self.0 {
            Kind::Baseline(_) => None,
            Kind::Trained(model) => model.embedder(),
            Kind::Auto(auto) => auto.for_language(document, progress)?.embedder(),
        };
        embedder.ok_or_else(|| {
            Error::new(ErrorKind::Setting, "the model has no encoder").at(self.name())
        })
    }

    /// What it makes use of.
    pub fn uses(&self) -> Uses {
        match &self.0 {
            Kind::Baseline(_) => Uses::default(),
            Kind::Trained(model) => model.uses(),
            Kind::Auto(_) => Uses { encoder: true, query: true, title: true },
        }
    }

    fn check(&self, document: &Document) -> Result<()> {
        if document.question().is_some() && self.questions() == Questions::Never {
            let cause = format!("`{}` cannot take a question", self.name());
            return Err(Error::new(ErrorKind::Setting, cause).at(document.id()));
        }
        Ok(())
    }

    fn inner(&self) -> &dyn Summarizer {
        match &self.0 {
            Kind::Baseline(model) => &**model,
            Kind::Trained(model) => &**model,
            Kind::Auto(model) => &**model,
        }
    }
}

impl Summarizer for Model {
    fn name(&self) -> &str {
        self.inner().name()
    }

    fn summarize_with_progress(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        self.check(document)?;
        self.inner().summarize_with_progress(document, length, progress)
    }

    fn summarize_by_section(
        &self,
        document: &Document,
        length: Length,
        progress: &dyn Progress,
    ) -> Result<Summary> {
        self.check(document)?;
        self.inner().summarize_by_section(document, length, progress)
    }

    fn questions(&self) -> Questions {
        self.inner().questions()
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Model").field(&self.name()).finish()
    }
}
