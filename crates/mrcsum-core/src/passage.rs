//! Several documents as one, so that their sentences are ranked against each other.

use std::ops::Range;
use std::sync::Arc;

use crate::{Document, Section, SectionKind, TextRange, Turn};

/// One of the documents that were [joined](Document::join).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage {
    pub(crate) id: Arc<str>,
    range: TextRange,
    sentences: Range<usize>,
    title: Option<String>,
    /// Its own, without one that only holds its title.
    sections: Range<usize>,
}

impl Passage {
    /// Its document's id.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Where its document's text is in that of the whole.
    pub fn range(&self) -> TextRange {
        self.range
    }

    /// Its indices in [`Document::sentences`].
    pub fn sentences(&self) -> Range<usize> {
        self.sentences.clone()
    }
}

impl Document {
    /// One document of several, each of which becomes a [`Passage`]. A title heads the sentences
    /// that no heading of their own does.
    ///
    /// ```
    /// use mrcsum_core::Document;
    ///
    /// let part = |id, text| Document::from_sentences(&[text]).with_id(id);
    /// let both = Document::join([part("a", "It rained."), part("b", "Gulls sat.")]);
    /// assert_eq!(both.passage_of(1).map(|passage| passage.id()), Some("b"));
    /// ```
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().fold(Self::builder("").build(), Self::with_passage)
    }

    /// The documents that it was joined from. One that was not has none.
    pub fn passages(&self) -> &[Passage] {
        &self.passages
    }

    /// The passage that holds a sentence.
    pub fn passage_of(&self, sentence: usize) -> Option<&Passage> {
        self.passages.get(self.passages.partition_point(|one| one.sentences.end <= sentence))
    }

    /// Each of its passages as a document of its own.
    pub fn split(&self) -> impl Iterator<Item = Self> {
        self.passages.iter().map(|Passage { id, range, title, sections, .. }| {
            let part = self.part(*range, &self.sections[sections.clone()]).with_id(&**id);
            part.with_title(title.as_deref().unwrap_or(""))
        })
    }

    fn with_passage(mut self, part: Self) -> Self {
        if !self.text.is_empty() {
            self.text.push_str("\n\n");
        }
        let mut title = part.title().map(|title| {
            let start = self.text.len();
            self.text.extend([title, "\n"]);
            (TextRange::new(start, start + title.len()), title.to_owned())
        });
        let (offset, first) = (self.text.len(), self.sentences.len());
        let moved = |range: TextRange| TextRange::new(offset + range.start(), offset + range.end());
        for Section { heading, kind, level, sentences } in &part.sections {
            let own = heading.as_ref().map(|(range, text)| (moved(*range), text.clone()));
            let title = title.take();
            if own.is_some() && title.is_some() {
                let (kind, sentences) = (SectionKind::Other, first..first);
                self.sections.push(Section { heading: title.clone(), kind, level: 0, sentences });
            }
            self.sections.push(Section {
                heading: own.or(title),
                kind: *kind,
                level: *level,
                sentences: first + sentences.start..first + sentences.end,
            });
        }
        self.text.push_str(&part.text);
        self.sentences.extend(part.sentences.iter().cloned().map(|mut sentence| {
            sentence.range = moved(sentence.range);
            sentence
        }));
        if !self.turns.is_empty() {
            self.turns.push(Turn::new(offset, None, None));
        }
        self.turns.extend(part.turns.iter().cloned().map(|mut turn| {
            turn.start += offset;
            turn
        }));
        self.passages.push(Passage {
            id: part.id().into(),
            range: TextRange::new(offset, self.text.len()),
            sentences: first..self.sentences.len(),
            title: part.title().map(String::from),
            sections: self.sections.len() - part.sections.len()..self.sections.len(),
        });
        let named = part.warnings().iter().map(|warning| format!("{}: {warning}", part.id()));
        named.fold(self, Self::with_warning)
    }
}
