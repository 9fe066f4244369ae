use mrcsum_core::{Document, TextRange};

use crate::layout::{self, Block};
use crate::punctuation::trim;
use crate::sentences;

/// Finds the title, headings and sentences of plain text. See [`Splitter`] for options.
pub fn parse(text: &str) -> Document {
    Splitter::new().parse(text)
}

/// Makes [`Document`]s of plain text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Splitter {
    sentence_per_line: bool,
}

impl Splitter {
    /// A splitter for ordinary prose, hard-wrapped or not.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes each line as one sentence, and looks for no headings.
    #[must_use]
    pub fn sentence_per_line(self, yes: bool) -> Self {
        Self { sentence_per_line: yes }
    }

    /// Splits `text`. A heading of two or more words at the very top is also the title.
    pub fn parse(&self, text: &str) -> Document {
        let blocks = self.blocks(text);
        let document = self.assemble(text, &blocks);
        match blocks.first() {
            Some(&Block::Heading(range)) if is_title(&text[range]) => {
                document.with_title(&text[range])
            }
            _ => document,
        }
    }

    /// Splits the bodies of known sections, each given as its heading (or `""`) and its text.
    ///
    /// The document's text is all of them, with a blank line after each heading and each body.
    pub fn parse_sections<'a>(
        &self,
        sections: impl IntoIterator<Item = (&'a str, &'a str)>,
    ) -> Document {
        let (mut text, mut blocks) = (String::new(), Vec::new());
        for (heading, body) in sections {
            if !heading.trim().is_empty() {
                let start = text.len();
                text.push_str(heading);
                blocks.extend(trim(&text, start, text.len()).map(Block::Heading));
                text.push_str("\n\n");
            }
            let shift = |range: TextRange| {
                TextRange::new(text.len() + range.start(), text.len() + range.end())
            };
            blocks.extend(self.blocks(body).into_iter().map(|block| match block {
                Block::Heading(range) => Block::Heading(shift(range)),
                Block::Paragraph(range) => Block::Paragraph(shift(range)),
            }));
            text.push_str(body);
            text.push_str("\n\n");
        }
        self.assemble(&text, &blocks)
    }

    fn blocks(&self, text: &str) -> Vec<Block> {
        if self.sentence_per_line {
            return layout::line_runs(text).into_iter().flatten().map(Block::Paragraph).collect();
        }
        layout::blocks(text)
    }

    fn assemble(&self, text: &str, blocks: &[Block]) -> Document {
        const ORDERED: &str = "blocks and their sentences are ordered ranges of the text";
        let mut builder = Document::builder(text);
        let mut was_cut = false;
        for &block in blocks {
            match block {
                Block::Heading(range) => builder.heading(range).expect(ORDERED),
                Block::Paragraph(range) if self.sentence_per_line => {
                    builder.sentence(range).expect(ORDERED)
                }
                Block::Paragraph(range) => {
                    for run in sentences::split(text, range) {
                        let segments = sentences::cut_overlong(text, run);
                        was_cut |= segments.is_some();
                        for &sentence in segments.as_deref().unwrap_or(&[run]) {
                            builder.sentence(sentence).expect(ORDERED);
                        }
                    }
                }
            }
        }
        let document = builder.build();
        if was_cut {
            return document.with_warning(
                "text without sentence punctuation was cut into segments of up to 30 words",
            );
        }
        document
    }
}

/// One word, such as `Introduction`, or a numbered heading, names a part and not the whole.
fn is_title(heading: &str) -> bool {
    let mut words = heading.split_whitespace();
    let is_section_number = |word: &str| word == "1" || word.starts_with("1.");
    !words.next().is_some_and(is_section_number) && words.next().is_some()
}
