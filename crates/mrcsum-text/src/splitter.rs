use mrcsum_core::{Document, SectionKind, TextRange};

use crate::abbreviations::Abbreviations;
use crate::layout::{self, Block};
use crate::punctuation::{is_contents_line, trim};
use crate::section_names::{is_outside_body, is_section_name};
use crate::{
    FrontMatter, Prose, headings, lists, markup, outline, overlong, sentences, transcript,
};

/// Finds the title, sections and sentences of plain text or Markdown. See [`Splitter`] for options.
pub fn parse(text: &str) -> Document {
    Splitter::new().parse(text)
}

/// Makes [`Document`]s of plain text or Markdown.
#[derive(Clone, Copy, Debug, Default)]
pub struct Splitter {
    sentence_per_line: bool,
    all_sections: bool,
}

impl Splitter {
    /// A splitter for ordinary prose, hard-wrapped or not.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes each line as one sentence, and looks for no headings.
    #[must_use]
    pub fn with_sentence_per_line(self, yes: bool) -> Self {
        Self { sentence_per_line: yes, ..self }
    }

    /// Keeps a paper's abstract, acknowledgements and references, which are otherwise left out.
    #[must_use]
    pub fn with_all_sections(self, yes: bool) -> Self {
        Self { all_sections: yes, ..self }
    }

    /// Whether [`Splitter::with_sentence_per_line`] is set.
    pub fn is_sentence_per_line(&self) -> bool {
        self.sentence_per_line
    }

    /// Whether [`Splitter::with_all_sections`] is set.
    pub fn keeps_all_sections(&self) -> bool {
        self.all_sections
    }

    /// Splits `text`. The title is that of Markdown's front matter, or else a heading of two or
    /// more words at the very top.
    pub fn parse(&self, text: &str) -> Document {
        let (blocks, title) = self.blocks(text);
        self.titled(text, blocks, title.as_deref())
    }

    /// Splits the paragraphs that were taken out of a file. Where it marked no headings but its
    /// title, they are inferred as in plain text.
    pub fn split(&self, prose: Prose) -> Document {
        let Prose { text, mut blocks, title, pages, turns, .. } = prose;
        if !turns.is_empty() {
            return self.assemble(&text, &blocks).with_turns(turns);
        }
        blocks.retain(|block| !is_contents_line(&text.as_str()[block.range()]));
        let is_marked = blocks
            .iter()
            .any(|block| matches!(*block, Block::Heading(range, _) if Some(range) != title));
        if !is_marked {
            for block in blocks.iter_mut().filter(|block| Some(block.range()) != title) {
                if is_section_name(&text.as_str()[block.range()]) {
                    *block = Block::Heading(block.range(), None);
                }
            }
            headings::mark_unpunctuated(&text, &mut blocks);
        }
        self.titled(&text, blocks, title.map(|range| &text.as_str()[range])).with_pages(pages)
    }

    fn titled(&self, text: &str, mut blocks: Vec<Block>, title: Option<&str>) -> Document {
        let turns = match self.sentence_per_line {
            true => Vec::new(),
            false => transcript::take_turns(text, &mut blocks),
        };
        let top = match blocks.first() {
            Some(&Block::Heading(range, _)) if headings::is_title(&text[range]) => {
                Some(&text[range])
            }
            _ => None,
        };
        self.assemble(text, &blocks).with_title(title.or(top).unwrap_or("")).with_turns(turns)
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
                let level = crate::section_names::split_number(heading.trim()).0;
                blocks.extend(
                    trim(&text, start, text.len())
                        .map(|range| Block::Heading(range, level.or(Some(1)))),
                );
                text.push_str("\n\n");
            }
            let shift = |range: TextRange| {
                TextRange::new(text.len() + range.start(), text.len() + range.end())
            };
            blocks.extend(self.blocks(body).0.into_iter().map(|block| match block {
                Block::Heading(range, _) => Block::Heading(shift(range), Some(usize::MAX)),
                Block::Paragraph(range) => Block::Paragraph(shift(range)),
            }));
            text.push_str(body);
            text.push_str("\n\n");
        }
        self.assemble(&text, &blocks)
    }

    fn blocks(&self, text: &str) -> (Vec<Block>, Option<String>) {
        let mut runs = layout::line_runs(text);
        if self.sentence_per_line {
            return (runs.into_iter().flatten().map(Block::Paragraph).collect(), None);
        }
        let front = FrontMatter::of(text);
        markup::strip(text, front.map_or(0, |front| front.end()), &mut runs);
        transcript::separate(text, &mut runs);
        (layout::blocks(text, &runs), front.and_then(|front| front.title()))
    }

    fn assemble(&self, text: &str, blocks: &[Block]) -> Document {
        const ORDERED: &str = "blocks and their sentences are ordered ranges of the text";
        let places = Vec::from_iter(outline::of(text, blocks));
        let is_body = |(block, &(kind, _)): (&Block, &(SectionKind, usize))| {
            matches!(block, Block::Paragraph(_)) && !is_outside_body(kind)
        };
        // An abstract that is all there is, is the document.
        let keeps_all = self.all_sections || !blocks.iter().zip(&places).any(is_body);
        let (mut builder, mut was_cut) = (Document::builder(text), false);
        let words = Abbreviations::of(text);
        for (&block, (kind, level)) in
            blocks.iter().zip(places).filter(|&(_, (kind, _))| keeps_all || !is_outside_body(kind))
        {
            match block {
                Block::Heading(range, _) => builder.heading_at(range, kind, level).expect(ORDERED),
                Block::Paragraph(range) if self.sentence_per_line => {
                    builder.sentence(range).expect(ORDERED)
                }
                Block::Paragraph(range) => {
                    for run in sentences::split(text, lists::without_bullet(text, range), &words) {
                        let segments = overlong::cut_overlong(text, run);
                        was_cut |= segments.is_some();
                        for &sentence in segments.as_deref().unwrap_or(&[run]) {
                            builder.sentence(sentence).expect(ORDERED);
                        }
                    }
                }
            }
        }
        let warning = was_cut
            .then_some("text without sentence punctuation was cut into segments of up to 30 words");
        warning.into_iter().fold(builder.build(), Document::with_warning)
    }
}
