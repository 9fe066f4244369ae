use std::fmt;
use std::sync::Arc;

use serde::ser::{Serialize, SerializeStruct, Serializer};

use crate::{Document, Sentence, TextRange, Turn};

/// Every sentence of a document with its score, and which ones were selected.
///
/// It displays as the selected sentences, one a line, in document order, and serializes as a line
/// of `mrcsum summarize --format json`. Equality leaves out the document's id, title, headings and
/// pages.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    id: Origin<String>,
    title: Origin<Option<String>>,
    model: String,
    query: Option<String>,
    answered: Option<f32>,
    sentences: Vec<ScoredSentence>,
    unread: usize,
    warnings: Vec<String>,
}

/// One sentence of a [`Summary`].
#[derive(Clone, Debug, PartialEq)]
pub struct ScoredSentence {
    sentence: Sentence,
    index: Origin<usize>,
    section: Origin<Option<Arc<str>>>,
    page: Origin<Option<usize>>,
    turn: Option<Turn>,
    /// Its passage's id, and where that one's text starts.
    source: Option<(Arc<str>, usize)>,
    score: f32,
    rank: usize,
    selected: bool,
    supports: Option<usize>,
}

/// Where something came from. All are equal, so that one text under two names has equal summaries.
#[derive(Clone, Debug)]
struct Origin<T>(T);

impl<T> PartialEq for Origin<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Summary {
    /// `scores` has one entry for each sentence, and `selected` holds indices into it.
    pub(crate) fn new(
        model: &str,
        document: &Document,
        scores: &[f32],
        selected: &[usize],
        answered: Option<f32>,
    ) -> Self {
        let mut sentences = Vec::with_capacity(scores.len());
        for section in document.sections() {
            let heading: Option<Arc<str>> = section.heading().map(Arc::from);
            sentences.extend(section.sentences().map(|index| ScoredSentence {
                sentence: document.sentences()[index].clone(),
                index: Origin(index),
                section: Origin(heading.clone()),
                page: Origin(document.page_of(index)),
                turn: document.turn_of(index).cloned(),
                source: document.passage_of(index).map(|one| (one.id.clone(), one.range().start())),
                score: scores[index],
                rank: 0,
                selected: false,
                supports: None,
            }));
        }
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|&a, &b| scores[b].total_cmp(&scores[a]));
        for (place, index) in order.into_iter().enumerate() {
            sentences[index].rank = place + 1;
        }
        for &index in selected {
            sentences[index].selected = true;
        }
        Self {
            id: Origin(document.id().into()),
            title: Origin(document.title().map(String::from)),
            model: model.into(),
            query: None,
            answered,
            sentences,
            unread: 0,
            warnings: document.warnings().to_vec(),
        }
    }

    /// Records the query that guided the summary.
    #[must_use]
    pub fn with_query(self, query: impl Into<String>) -> Self {
        Self { query: Some(query.into()), ..self }
    }

    /// Records, for the index of each selected sentence, that of the sentence that it supports.
    #[must_use]
    pub fn with_supports(mut self, supports: impl Fn(usize) -> Option<usize>) -> Self {
        for (index, sentence) in
            self.sentences.iter_mut().enumerate().filter(|(_, sentence)| sentence.selected)
        {
            sentence.supports = supports(index);
        }
        self
    }

    /// Records how many sentences were passed over.
    #[must_use]
    pub fn with_unread(self, unread: usize) -> Self {
        Self { unread, ..self }
    }

    /// Adds warnings.
    #[must_use]
    pub fn with_warnings(mut self, warnings: impl IntoIterator<Item = String>) -> Self {
        self.warnings.extend(warnings);
        self
    }

    /// The name of the summarizer that made it.
    pub fn model(&self) -> &str {
        &self.model
    }

    /// The query or the question that guided it. TSTR and most baselines have none.
    pub fn query(&self) -> Option<&str> {
        self.query.as_deref()
    }

    /// The probability that the document answers its question, if one was asked.
    pub fn answered(&self) -> Option<f32> {
        self.answered
    }

    /// Every sentence of the document, in order.
    pub fn sentences(&self) -> &[ScoredSentence] {
        &self.sentences
    }

    /// The sentences of the summary, in document order.
    pub fn selected(&self) -> impl Iterator<Item = &ScoredSentence> {
        self.sentences.iter().filter(|sentence| sentence.selected)
    }

    /// Where each sentence of the summary is in [`Summary::sentences`], ascending.
    pub fn indices(&self) -> Vec<usize> {
        (0..self.sentences.len()).filter(|&index| self.sentences[index].selected).collect()
    }

    /// How many sentences of a very long document the encoder passed over. They score 0.
    pub fn unread(&self) -> usize {
        self.unread
    }

    /// What was doubtful about the document or its summary.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, sentence) in self.selected().enumerate() {
            if index > 0 {
                f.write_str("\n")?;
            }
            f.write_str(sentence.text())?;
        }
        Ok(())
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields =
            serializer.serialize_struct("Summary", 8 + usize::from(self.unread > 0))?;
        fields.serialize_field("id", &self.id.0)?;
        fields.serialize_field("model", &self.model)?;
        fields.serialize_field("title", &self.title.0)?;
        fields.serialize_field("query", &self.query)?;
        fields.serialize_field("answered", &self.answered)?;
        fields.serialize_field("summary", &self.to_string())?;
        fields.serialize_field("sentences", &self.sentences)?;
        match self.unread {
            0 => fields.skip_field("unread")?,
            count => fields.serialize_field("unread", &count)?,
        }
        fields.serialize_field("warnings", &self.warnings)?;
        fields.end()
    }
}

impl Serialize for ScoredSentence {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let count = 10 + usize::from(self.page().is_some()) + 2 * usize::from(self.turn.is_some());
        let mut fields = serializer.serialize_struct("ScoredSentence", count)?;
        fields.serialize_field("index", &self.index())?;
        fields.serialize_field("text", self.text())?;
        fields.serialize_field("start", &self.source_range().start())?;
        fields.serialize_field("end", &self.source_range().end())?;
        fields.serialize_field("score", &self.score)?;
        fields.serialize_field("rank", &self.rank)?;
        fields.serialize_field("selected", &self.selected)?;
        fields.serialize_field("section", &self.section())?;
        fields.serialize_field("supports", &self.supports)?;
        fields.serialize_field("source", &self.source())?;
        match self.page() {
            Some(page) => fields.serialize_field("page", &page)?,
            None => fields.skip_field("page")?,
        }
        if self.turn.is_some() {
            fields.serialize_field("speaker", &self.speaker())?;
            fields.serialize_field("time", &self.time())?;
        }
        fields.end()
    }
}

impl ScoredSentence {
    /// Its place in [`Summary::sentences`] and in [`Document::sentences`].
    pub fn index(&self) -> usize {
        self.index.0
    }

    /// The heading that it is under.
    pub fn section(&self) -> Option<&str> {
        self.section.0.as_deref()
    }

    /// The page, from 1, that it starts on, if the document has pages.
    pub fn page(&self) -> Option<usize> {
        self.page.0
    }

    /// In a transcript, who says it.
    pub fn speaker(&self) -> Option<&str> {
        self.turn.as_ref()?.speaker()
    }

    /// In a transcript, the seconds from the start to the cue or the turn that it begins in.
    pub fn time(&self) -> Option<f64> {
        self.turn.as_ref()?.time()
    }

    /// The sentence, with each run of white space made one space.
    pub fn text(&self) -> &str {
        self.sentence.text()
    }

    /// Where the sentence is in [`Document::text`].
    pub fn range(&self) -> TextRange {
        self.sentence.range()
    }

    /// The id of its [passage](Document::passages), in a document that was joined from several.
    pub fn source(&self) -> Option<&str> {
        self.source.as_ref().map(|(id, _)| &**id)
    }

    /// Where the sentence is in its passage's own text, and without one in [`Document::text`].
    pub fn source_range(&self) -> TextRange {
        let (range, offset) = (self.range(), self.source.as_ref().map_or(0, |&(_, start)| start));
        TextRange::new(range.start() - offset, range.end() - offset)
    }

    /// The summarizer's score, before any redundancy penalty.
    pub fn score(&self) -> f32 {
        self.score
    }

    /// The place by score, from 1. Ties go to the earlier sentence.
    pub fn rank(&self) -> usize {
        self.rank
    }

    /// For a selected detail of a paper, the index of the introductory sentence that it supports.
    pub fn supports(&self) -> Option<usize> {
        self.supports
    }

    /// Whether the sentence is in the summary.
    pub fn is_selected(&self) -> bool {
        self.selected
    }
}
