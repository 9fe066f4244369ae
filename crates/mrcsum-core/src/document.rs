use std::ops::Range;
use std::sync::Arc;

use crate::{
    Error, ErrorKind, Introduction, KoreanAnalyzer, Passage, Remedy, Result, Section, SectionKind,
    TextRange, TokenCounter, Turn,
};

/// The most sentences that are ever compared with each other.
///
/// Longer documents are handled in blocks, which keeps time and memory linear.
pub const BLOCK_SENTENCES: usize = 1024;

/// A text, cut into sections and sentences.
#[derive(Clone, Debug)]
pub struct Document {
    id: String,
    title: Option<String>,
    pub(crate) question: Option<String>,
    pub(crate) text: String,
    pub(crate) sentences: Vec<Sentence>,
    pub(crate) sections: Vec<Section>,
    pub(crate) passages: Vec<Passage>,
    pub(crate) turns: Vec<Turn>,
    warnings: Vec<String>,
    /// Where in the text each page starts.
    pages: Vec<usize>,
    pub(crate) korean: Option<Arc<dyn KoreanAnalyzer>>,
    pub(crate) tokens: Option<Arc<dyn TokenCounter>>,
}

/// One sentence of a document's body.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sentence {
    pub(crate) range: TextRange,
    text: String,
}

/// Marks the headings and sentences of a text, in order. See [`Document::builder`].
#[derive(Debug)]
pub struct DocumentBuilder {
    document: Document,
    marked_to: usize,
}

impl Document {
    /// Starts a document with your own sentence boundaries. `mrcsum-text` finds them for you.
    pub fn builder(text: impl Into<String>) -> DocumentBuilder {
        let document = Self {
            id: "text".into(),
            title: None,
            text: text.into(),
            sentences: Vec::new(),
            sections: Vec::new(),
            warnings: Vec::new(),
            question: None,
            passages: Vec::new(),
            turns: Vec::new(),
            korean: None,
            tokens: None,
            pages: Vec::new(),
        };
        DocumentBuilder { document, marked_to: 0 }
    }

    /// A document of the given sentences, kept as they are. Its text has one a line.
    pub fn from_sentences<S: AsRef<str>>(sentences: &[S]) -> Self {
        let mut builder = Self::builder("");
        for sentence in sentences {
            let text = &mut builder.document.text;
            if !builder.document.sentences.is_empty() {
                text.push('\n');
            }
            let start = text.len();
            text.push_str(sentence.as_ref());
            let range = TextRange::new(start, text.len());
            builder.push_sentence(range);
        }
        builder.build()
    }

    /// Sets the name used in output and in errors.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { id: id.into(), ..self }
    }

    /// Sets the title. A blank one removes it.
    #[must_use]
    pub fn with_title(self, title: &str) -> Self {
        Self { title: Some(collapse(title)).filter(|title| !title.is_empty()), ..self }
    }

    /// Asks a question of it, which its summary is to answer.
    #[must_use]
    pub fn with_question(self, question: &str) -> Self {
        Self { question: Some(collapse(question)), ..self }
    }

    /// Takes the question away, for a summarizer that answers none.
    #[must_use]
    pub fn without_question(self) -> Self {
        Self { question: None, ..self }
    }

    /// Has a budget in tokens counted by `counter`, in place of an estimate.
    #[must_use]
    pub fn with_token_counter(self, counter: Arc<dyn TokenCounter>) -> Self {
        Self { tokens: Some(counter), ..self }
    }

    /// Adds a warning, which every summary of the document carries.
    #[must_use]
    pub fn with_warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    /// Says at which byte of the text each page starts, in ascending order.
    #[must_use]
    pub fn with_pages(self, pages: Vec<usize>) -> Self {
        Self { pages, ..self }
    }

    /// Has its Korean words analyzed by `analyzer`, in place of the built-in rules.
    #[must_use]
    pub fn with_korean(self, analyzer: Arc<dyn KoreanAnalyzer>) -> Self {
        Self { korean: Some(analyzer), ..self }
    }

    /// The analyzer given to [`Document::with_korean`].
    pub fn korean(&self) -> Option<&dyn KoreanAnalyzer> {
        self.korean.as_deref()
    }

    /// The name used in output and in errors.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The title, if there is one.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// What is asked of it.
    pub fn question(&self) -> Option<&str> {
        self.question.as_deref()
    }

    /// The question, or an error if there is none or a blank one.
    pub fn require_question(&self) -> Result<&str> {
        let error = match self.question() {
            Some("") => Error::new(ErrorKind::Input, "the question is empty"),
            Some(question) => return Ok(question),
            None => Error::new(ErrorKind::Input, "the model needs a question, and there is none")
                .with_remedy(Remedy::Question),
        };
        Err(error.at(&self.id))
    }

    /// The tokens of `text` by its counter. Without one it is an estimate: a token for every four
    /// bytes of UTF-8, rounded up.
    pub fn count_tokens(&self, text: &str) -> Result<usize> {
        self.tokens.as_ref().map_or(Ok(text.len().div_ceil(4)), |counter| counter.count(text))
    }

    /// The source text, which all ranges refer to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The sentences of the body. Headings are not among them.
    pub fn sentences(&self) -> &[Sentence] {
        &self.sentences
    }

    /// The sections, which together hold every sentence.
    pub fn sections(&self) -> &[Section] {
        &self.sections
    }

    /// The section that holds a sentence.
    pub fn section_of(&self, sentence: usize) -> Option<&Section> {
        self.sections
            .get(self.sections.partition_point(|section| section.sentences.end <= sentence))
    }

    /// The page, from 1, that a sentence starts on, if the document has pages.
    pub fn page_of(&self, sentence: usize) -> Option<usize> {
        let start = self.sentences.get(sentence)?.range.start();
        Some(self.pages.partition_point(|&page| page <= start)).filter(|&page| page > 0)
    }

    /// The section whose heading names an introduction; or else the first section; or else, with no
    /// sections, the first fifth of the sentences, up to 20.
    pub fn introduction(&self) -> Introduction {
        Introduction::find(&self.sections)
    }

    /// What was doubtful when the document was read.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Near-equal runs of sentences, none longer than [`BLOCK_SENTENCES`].
    pub fn blocks(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let len = self.sentences.len();
        let count = len.div_ceil(BLOCK_SENTENCES);
        (0..count).map(move |block| block * len / count..(block + 1) * len / count)
    }

    /// Fails with [`ErrorKind::EmptyDocument`] if there is nothing to summarize.
    pub fn require_sentences(&self) -> Result<()> {
        if self.sentences.iter().all(|sentence| sentence.text.is_empty()) {
            return Err(Error::new(ErrorKind::EmptyDocument, "the document is empty").at(&self.id));
        }
        Ok(())
    }
}

impl Sentence {
    /// Where the sentence is in [`Document::text`].
    pub fn range(&self) -> TextRange {
        self.range
    }

    /// The sentence, with each run of white space made one space.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The number of space-separated words, which is what a word budget counts. In Chinese,
    /// Japanese and other scripts without spaces, each character is one.
    pub fn word_count(&self) -> usize {
        crate::words::count(&self.text)
    }
}

impl DocumentBuilder {
    /// Marks a heading, which opens a top-level section of that `kind`.
    pub fn heading(&mut self, range: TextRange, kind: SectionKind) -> Result<()> {
        self.heading_at(range, kind, 1)
    }

    /// Marks a heading of any [level](Section::level).
    pub fn heading_at(&mut self, range: TextRange, kind: SectionKind, level: usize) -> Result<()> {
        self.claim(range)?;
        let heading = Some((range, collapse(&self.document.text()[range])));
        let next = self.document.sentences.len();
        self.document.sections.push(Section { heading, kind, level, sentences: next..next });
        Ok(())
    }

    /// Marks a sentence.
    pub fn sentence(&mut self, range: TextRange) -> Result<()> {
        self.claim(range)?;
        self.push_sentence(range);
        Ok(())
    }

    /// The finished document.
    pub fn build(self) -> Document {
        self.document
    }

    fn claim(&mut self, range: TextRange) -> Result<()> {
        let bytes = Range::from(range);
        if bytes.start < self.marked_to || self.document.text.get(bytes.clone()).is_none() {
            let cause = "are out of order, outside the text or inside a character";
            return Err(Error::new(ErrorKind::Input, format!("bytes {bytes:?} {cause}")));
        }
        self.marked_to = bytes.end;
        Ok(())
    }

    fn push_sentence(&mut self, range: TextRange) {
        let Document { text, sentences, sections, .. } = &mut self.document;
        sentences.push(Sentence { range, text: collapse(&text.as_str()[range]) });
        match sections.last_mut() {
            Some(section) => section.sentences.end += 1,
            None => {
                let kind = SectionKind::Other;
                sections.push(Section { heading: None, kind, level: 0, sentences: 0..1 })
            }
        }
    }
}

/// `text` with each run of white space made one space, and none at its ends.
///
/// A line break between two Chinese or Japanese characters only wraps the text, and leaves no space.
pub fn collapse(text: &str) -> String {
    // Nearly every sentence is so already. Without a branch, the test is vectorized.
    let is_plain =
        |last: u8, byte: u8| (byte > b' ') & (byte < 0x80) | (byte == b' ') & (last != b' ');
    if let [b'!'..=b'~', rest @ .., b'!'..=b'~'] = text.as_bytes()
        && text.bytes().zip(rest).fold(true, |plain, (last, &byte)| plain & is_plain(last, byte))
    {
        return text.into();
    }
    let mut collapsed = String::with_capacity(text.len());
    let is_wide = |c| {
        c >= '\u{3000}' && crate::is_unspaced(c)
            || matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff65}')
    };
    for line in text.split(['\n', '\r']) {
        let mut is_wrapped = collapsed.ends_with(is_wide) && line.trim_start().starts_with(is_wide);
        for word in line.split_whitespace() {
            if !(std::mem::take(&mut is_wrapped) || collapsed.is_empty()) {
                collapsed.push(' ');
            }
            collapsed.push_str(word);
        }
    }
    collapsed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_must_be_ordered_and_on_character_boundaries() {
        let mut builder = Document::builder("Café. Bar.");
        assert!(builder.sentence(TextRange::new(0, 4)).is_err());
        assert!(builder.sentence(TextRange::new(7, 12)).is_err());
        builder.sentence(TextRange::new(7, 11)).unwrap();
        assert!(builder.sentence(TextRange::new(0, 6)).is_err());
        assert_eq!(builder.build().sentences()[0].text(), "Bar.");
    }

    #[test]
    fn every_short_text_collapses_to_its_words() {
        let alphabet = ["", "a", " ", "\t", "\u{a0}", "é"];
        for number in 0..6_usize.pow(5) {
            let text: String = (0..5).map(|at| alphabet[number / 6_usize.pow(at) % 6]).collect();
            assert_eq!(collapse(&text), Vec::from_iter(text.split_whitespace()).join(" "));
        }
    }

    #[test]
    fn given_sentences_keep_their_indices() {
        let document = Document::from_sentences(&["", "One.  Two.", "Three"]);
        assert_eq!(document.text(), "\nOne.  Two.\nThree");
        assert_eq!(document.sentences()[1].text(), "One. Two.");
        assert_eq!(document.sections()[0].sentences(), 0..3);
    }

    #[test]
    fn blocks_are_balanced() {
        let document = Document::from_sentences(&vec!["A."; BLOCK_SENTENCES + 2]);
        assert_eq!(document.blocks().collect::<Vec<_>>(), [0..513, 513..1026]);
    }
}
