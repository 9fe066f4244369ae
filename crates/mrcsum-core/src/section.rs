use std::ops::Range;

use crate::TextRange;

/// A heading and the sentences up to the next one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub(crate) heading: Option<(TextRange, String)>,
    pub(crate) kind: SectionKind,
    pub(crate) level: usize,
    pub(crate) sentences: Range<usize>,
}

/// The part of a paper that a section is, or is within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the names are the definitions")]
pub enum SectionKind {
    /// Anything that its heading does not identify.
    #[default]
    Other,
    Abstract,
    Introduction,
    RelatedWork,
    Methods,
    Results,
    Discussion,
    Conclusion,
    Acknowledgements,
    References,
    Appendix,
}

impl Section {
    /// The heading. The text before a document's first heading has none.
    pub fn heading(&self) -> Option<&str> {
        self.heading.as_ref().map(|(_, text)| text.as_str())
    }

    /// Where the heading is in [`Document::text`](crate::Document::text).
    pub fn heading_range(&self) -> Option<TextRange> {
        self.heading.as_ref().map(|&(range, _)| range)
    }

    /// The part of a paper that it is, or is within.
    pub fn kind(&self) -> SectionKind {
        self.kind
    }

    /// How deep it lies: 1 at the top, 2 for a subsection, and 0 for what comes before the first
    /// section, under the title or under no heading.
    pub fn level(&self) -> usize {
        self.level
    }

    /// The section's indices in [`Document::sentences`](crate::Document::sentences).
    pub fn sentences(&self) -> Range<usize> {
        self.sentences.clone()
    }
}

/// The sentences that introduce a document. See [`Document::introduction`](crate::Document::introduction).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Introduction {
    /// Their indices. There are at most 128, and none only in an empty document.
    pub sentences: Range<usize>,
    /// How they were guessed, if no heading named them.
    pub warning: Option<&'static str>,
}

impl Introduction {
    pub(crate) fn find(sections: &[Section]) -> Self {
        const LONGEST: usize = 128;
        const OPENING: usize = 20;
        let sections: Vec<&Section> =
            sections.iter().filter(|section| !section.sentences.is_empty()).collect();
        let is_named = |section: &&Section| section.kind == SectionKind::Introduction;
        let named = sections.chunk_by(|a, b| a.kind == b.kind).find(|run| is_named(&run[0]));
        let (sentences, warning) = match (named, &sections[..]) {
            (Some(run), _) => (run[0].sentences.start..run[run.len() - 1].sentences.end, None),
            (None, [first, _, ..]) => (
                first.sentences(),
                Some("no heading names an introduction, so the first section was used"),
            ),
            (None, _) => {
                let count = sections.first().map_or(0, |only| only.sentences.len());
                (
                    0..count.div_ceil(5).min(OPENING),
                    Some(
                        "there are no sections, so the opening sentences were used as the introduction",
                    ),
                )
            }
        };
        Self { sentences: sentences.start..sentences.end.min(sentences.start + LONGEST), warning }
    }
}
