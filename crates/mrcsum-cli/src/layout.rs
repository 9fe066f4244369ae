//! How `summarize` prints a summary.

use clap::{Args, ValueEnum};
use mrcsum::eval::html;
use mrcsum::{Document, ScoredSentence, Summary};

use crate::commands::printable;
use crate::{json, markdown};

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Json,
    Html,
    Markdown,
}

#[derive(Args)]
pub(crate) struct LayoutFlags {
    /// Summarize each top-level section, under its heading; a length is that of each
    #[arg(long)]
    pub(crate) by_section: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub(crate) format: Format,
    /// Add to the JSON each document's `text`, which the offsets refer to
    #[arg(long)]
    pub(crate) with_text: bool,
}

/// What a summary shares its file with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Company {
    /// Nothing, not even a frame.
    None,
    Frame,
    Others,
}

impl LayoutFlags {
    pub(crate) fn extension(&self) -> &'static str {
        match self.format {
            Format::Text => "txt",
            Format::Json => "json",
            Format::Html => "html",
            Format::Markdown => "md",
        }
    }

    /// What stands before and after all summaries of one stream.
    pub(crate) fn frame(&self) -> [&'static str; 2] {
        if self.format == Format::Html { [html::START, html::END] } else { [""; 2] }
    }

    /// Whether it prints the selected sentences alone.
    pub(crate) fn is_prose(&self) -> bool {
        matches!(self.format, Format::Text | Format::Markdown)
    }

    pub(crate) fn render(
        &self,
        document: &Document,
        summary: &Summary,
        company: Company,
    ) -> String {
        let id = document.id();
        match (self.format, company) {
            (Format::Json, _) => json::summary(document, summary, self.with_text),
            (Format::Html, Company::None) => html::page(&html::summary(document, summary)),
            (Format::Html, _) => html::summary(document, summary),
            (Format::Text, Company::Others) => {
                printable(&format!("==> {id} <==\n{}\n", self.text(document, summary)))
            }
            (Format::Text, _) => printable(&self.text(document, summary)),
            (Format::Markdown, Company::Others) => {
                printable(&(markdown::summary(document, summary, Some(id)) + "\n"))
            }
            (Format::Markdown, _) => printable(&markdown::summary(document, summary, None)),
        }
    }

    fn text(&self, document: &Document, summary: &Summary) -> String {
        if !self.by_section {
            return summary.selected().map(line).collect();
        }
        let parts = document.sections().chunk_by(|_, next| next.level() > 1).filter_map(|run| {
            let sentences =
                run.iter().flat_map(|section| &summary.sentences()[section.sentences()]);
            let lines = String::from_iter(sentences.filter(|one| one.is_selected()).map(line));
            let heading = run[0].heading().map(|heading| format!("{heading}\n"));
            (!lines.is_empty()).then(|| heading.unwrap_or_default() + &lines)
        });
        Vec::from_iter(parts).join("\n")
    }
}

/// A sentence, after its passage's id and its speaker's name if it has those.
fn line(sentence: &ScoredSentence) -> String {
    let source = sentence.source().map(|source| format!("[{source}] ")).unwrap_or_default();
    let speaker = sentence.speaker().map(|name| format!("{name}: ")).unwrap_or_default();
    format!("{source}{speaker}{}\n", sentence.text())
}
