//! Files that hold one document each.

#[cfg(feature = "docx")]
mod docx;
#[cfg(feature = "html")]
mod html;
mod jats;
mod markdown;
#[cfg(feature = "pdf")]
mod pdf;
mod stories;
mod tei;
mod xml;

use mrcsum_core::{Document, Result};
use mrcsum_text::Prose;

use crate::encoding::{declared, decode};
use crate::invalid;
use crate::options::{Options, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// It may yet turn out to be Markdown, or a benchmark's story.
    Text,
    Markdown,
    Html,
    Xml,
    Pdf,
    Docx,
}

impl Format {
    pub(crate) fn size(self) -> Size {
        match self {
            // UTF-16 takes two bytes for one.
            Self::Text | Self::Markdown | Self::Html | Self::Xml => Size::Markup,
            Self::Pdf | Self::Docx => Size::Binary,
        }
    }
}

/// What a reader took out of a file.
#[derive(Default)]
struct Extracted {
    prose: Prose,
    /// A paper's abstract, which is its reference summary.
    summary: Option<String>,
    warnings: Vec<String>,
}

/// The document in `bytes`, and its reference summary if the file has one.
pub(crate) fn read(
    format: Format,
    bytes: Vec<u8>,
    options: &Options,
) -> Result<(Document, Option<String>)> {
    let mut guess = None;
    let mut text = |bytes: Vec<u8>| -> Result<String> {
        let declared =
            matches!(format, Format::Html | Format::Xml).then(|| declared(&bytes)).flatten();
        let (text, warning) = decode(bytes, declared, options)?;
        guess = warning;
        Ok(text)
    };
    let (document, summary) = match format {
        Format::Text | Format::Markdown => plain(&text(bytes)?, format, options),
        Format::Xml => split(paper(&text(bytes)?, options)?, options),
        #[cfg(feature = "html")]
        Format::Html => split(html::read(&text(bytes)?, options)?, options),
        #[cfg(feature = "pdf")]
        Format::Pdf => split(pdf::read(bytes, options)?, options),
        #[cfg(feature = "docx")]
        Format::Docx => split(docx::read(&bytes, options)?, options),
        #[cfg(not(all(feature = "docx", feature = "html", feature = "pdf")))]
        _ => Err(crate::lacks_feature(&format!("{format:?}").to_lowercase())),
    }?;
    Ok((guess.into_iter().fold(document, Document::with_warning), summary))
}

fn plain(text: &str, format: Format, options: &Options) -> Result<(Document, Option<String>)> {
    options.check(Size::Text, text.len())?;
    let splitter = options.splitter;
    if let Some(story) = stories::parse(text) {
        return Ok((splitter.parse(story.body).with_title(story.title), Some(story.summary)));
    }
    if !splitter.is_sentence_per_line() && (format == Format::Markdown || markdown::is_marked(text))
    {
        return split(markdown::read(text, format != Format::Markdown), options);
    }
    Ok((splitter.parse(text), None))
}

fn paper(text: &str, options: &Options) -> Result<Extracted> {
    let (root, warnings) = xml::parse(text, options)?;
    let keeps_all = options.splitter.keeps_all_sections();
    let extracted = match (root.name.as_str(), &root.named("article").collect::<Vec<_>>()[..]) {
        ("article", _) => jats::read(&root, keeps_all),
        ("pmc-articleset", [article]) => jats::read(article, keeps_all),
        ("pmc-articleset", all) => {
            return Err(invalid(format!(
                "it holds {} articles: save each in a file of its own",
                all.len()
            )));
        }
        ("TEI", _) => tei::read(&root, keeps_all),
        (name, _) => {
            return Err(invalid(format!("this XML is a <{name}>, and only JATS and TEI are read")));
        }
    };
    Ok(Extracted { warnings, ..extracted })
}

fn split(extracted: Extracted, options: &Options) -> Result<(Document, Option<String>)> {
    options.check(Size::Text, extracted.prose.size())?;
    let document = options.splitter.split(extracted.prose);
    let by_line = |summary: String| {
        let split = mrcsum_text::parse(&summary);
        split.sentences().iter().map(|sentence| sentence.text()).collect::<Vec<_>>().join("\n")
    };
    Ok((
        extracted.warnings.into_iter().fold(document, Document::with_warning),
        extracted.summary.map(by_line),
    ))
}

/// Whether a cell or a heading is running text, as where its markup only serves the layout.
#[cfg(any(feature = "docx", feature = "html"))]
fn is_running_text(cell: &str) -> bool {
    cell.trim_end().ends_with(['.', '!', '?', '。', '"', '”']) && cell.len() > 60
}
