//! Files that hold one document each.

#[cfg(any(feature = "docx", feature = "epub"))]
mod archive;
#[cfg(feature = "docx")]
mod docx;
#[cfg(feature = "epub")]
mod epub;
#[cfg(feature = "html")]
mod html;
mod jats;
#[cfg(feature = "mail")]
mod mail;
mod markdown;
mod notation;
mod pages;
#[cfg(feature = "pdf")]
mod pdf;
mod stories;
pub(crate) mod subtitles;
mod tags;
mod tei;
mod xml;

use mrcsum_core::{Document, Result};
use mrcsum_text::Prose;

use crate::encoding::{declared, decode};
use crate::invalid;
use crate::options::{Options, Size};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// It may yet turn out to be a benchmark's story.
    Text,
    /// Text that no name tells from Markdown.
    Unnamed,
    Markdown,
    Html,
    Xml,
    Pdf,
    Docx,
    Epub,
    Mail,
    Subtitles,
}

impl Format {
    pub(crate) fn size(self) -> Size {
        match self {
            Self::Pdf | Self::Docx | Self::Epub | Self::Mail => Size::Binary,
            // UTF-16 takes two bytes for one.
            _ => Size::Markup,
        }
    }
}

/// What a reader took out of a file.
#[derive(Default)]
struct Extracted {
    prose: Prose,
    /// A paper's abstract, which is its reference summary.
    summary: Option<String>,
    /// The bytes of text that a reader of the file would see, and that are not in the prose.
    omitted: usize,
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
        Format::Text | Format::Unnamed | Format::Markdown => plain(&text(bytes)?, format, options),
        Format::Subtitles => split(subtitles::read(&text(bytes)?)?, options),
        Format::Xml => split(paper(&text(bytes)?, options)?, options),
        #[cfg(feature = "html")]
        Format::Html => split(html::read(&text(bytes)?, options)?, options),
        #[cfg(feature = "pdf")]
        Format::Pdf => split(pdf::read(bytes, options)?, options),
        #[cfg(feature = "docx")]
        Format::Docx => split(docx::read(&bytes, options)?, options),
        #[cfg(feature = "epub")]
        Format::Epub => split(epub::read(bytes, options)?, options),
        #[cfg(feature = "mail")]
        Format::Mail => Ok((mail::read(&bytes, options)?, None)),
        #[allow(unreachable_patterns, reason = "with every feature, nothing lacks")]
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
    if splitter.is_sentence_per_line() {
        return Ok((splitter.parse(text), None));
    }
    if format == Format::Markdown || format == Format::Unnamed && markdown::is_marked(text) {
        return split(markdown::read(text, format != Format::Markdown), options);
    }
    let (text, starts) = pages::without_furniture(text);
    Ok((with_account(splitter.parse(&text).with_pages(starts), 0), None))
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
    let document = with_account(options.splitter.split(extracted.prose), extracted.omitted);
    let by_line = |summary: String| {
        let split = mrcsum_text::parse(&summary);
        split.sentences().iter().map(|sentence| sentence.text()).collect::<Vec<_>>().join("\n")
    };
    Ok((
        extracted.warnings.into_iter().fold(document, Document::with_warning),
        extracted.summary.map(by_line),
    ))
}

/// Warns if most of the text is in no sentence, counting what was `omitted` before it was split.
fn with_account(document: Document, omitted: usize) -> Document {
    let ink = |text: &str| text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    let headings = document.sections().iter().filter_map(|section| section.heading());
    let kept: usize =
        document.sentences().iter().map(|one| one.text()).chain(headings).map(ink).sum();
    let all = ink(document.text()) + omitted * 5 / 6;
    // What a transcript loses is its speakers' names.
    if all < 2 * kept + 200
        || document.turn_of(document.sentences().len().saturating_sub(1)).is_some()
    {
        return document;
    }
    document.with_warning(format!(
        "{}% of the text was left out as tables, code, references or other matter beside the prose",
        100 - 100 * kept / all
    ))
}

/// Whether a cell or a block of a page is running text, as where its markup only serves the layout.
fn is_running_text(text: &str) -> bool {
    let words = text.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count()
        + text.matches(mrcsum_core::is_unspaced).count() / 2;
    words > if mrcsum_text::is_terminated(text) { 2 } else { 12 }
}
