use mrcsum_core::{TextRange, Turn, collapse};

use crate::layout::Block;

/// The headings and paragraphs that were taken out of a file, for [`Splitter::split`](crate::Splitter::split).
///
/// They become one text, with a blank line between them and each run of white space made one space.
#[derive(Clone, Debug, Default)]
pub struct Prose {
    pub(crate) text: String,
    pub(crate) blocks: Vec<Block>,
    pub(crate) title: Option<TextRange>,
    pub(crate) pages: Vec<usize>,
    pub(crate) turns: Vec<Turn>,
    /// Whether the last paragraph takes more text.
    is_open: bool,
}

impl Prose {
    /// No text yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the title. A second one is a heading.
    pub fn title(&mut self, text: &str) {
        if self.title.is_some() {
            return self.heading(text, Some(1));
        }
        // The deepest level, so that no section is taken to be within it.
        self.title = self.add_heading(text, Some(usize::MAX));
    }

    /// Adds a heading, with its level from 1 if that is known.
    pub fn heading(&mut self, text: &str, level: Option<usize>) {
        self.add_heading(text, level);
    }

    /// Adds a whole paragraph.
    pub fn paragraph(&mut self, text: &str) {
        self.end_paragraph();
        self.extend(text, true);
        self.end_paragraph();
    }

    /// Adds to the paragraph that is open, or opens one. `spaced` puts a space before `text`.
    pub fn extend(&mut self, text: &str, mut spaced: bool) {
        for word in collapse(text).split(' ') {
            let word = word.replace(|c: char| c.is_control() || is_invisible(c), "");
            if word.is_empty() {
                continue;
            }
            let open = self.blocks.pop_if(|_| self.is_open);
            if !self.text.is_empty() {
                self.text += if open.is_none() {
                    "\n\n"
                } else if spaced {
                    " "
                } else {
                    ""
                };
            }
            let start = open.map_or(self.text.len(), |block| block.range().start());
            self.text += &word;
            self.blocks.push(Block::Paragraph(TextRange::new(start, self.text.len())));
            (self.is_open, spaced) = (true, true);
        }
    }

    /// Adds the next line of a wrapped paragraph.
    pub(crate) fn continue_line(&mut self, line: &str) {
        let ends = [self.text.chars().next_back(), Some('\n'), line.trim_start().chars().next()];
        self.extend(line, collapse(&String::from_iter(ends.into_iter().flatten())).contains(' '));
    }

    /// Closes the paragraph that is open.
    pub fn end_paragraph(&mut self) {
        self.is_open = false;
    }

    /// Says that what is added next is on page `number`, from 1.
    pub fn page(&mut self, number: usize) {
        self.pages.resize(number.max(self.pages.len()), self.text.len());
    }

    /// The bytes of its text so far.
    pub fn size(&self) -> usize {
        self.text.len()
    }

    fn add_heading(&mut self, text: &str, level: Option<usize>) -> Option<TextRange> {
        let before = self.blocks.len();
        self.paragraph(text);
        let block = self.blocks.get_mut(before)?;
        *block = Block::Heading(block.range(), level);
        Some(block.range())
    }
}

/// Soft hyphens and zero-width marks, which would part a word for a tokenizer.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
}
