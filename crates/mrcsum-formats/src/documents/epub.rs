//! EPUB: a book's chapters, in the order of reading.

use std::io::Cursor;

use mrcsum_core::Result;
use rbook::Epub;

use super::archive::Archive;
use super::{Extracted, html};
use crate::encoding::{declared, decode};
use crate::guard::guarded;
use crate::invalid;
use crate::options::{Options, Size};

/// The parts that a book itself marks as no part of its text, and Project Gutenberg's licence.
const UNWANTED: &str = r"[epub\:type~=toc], [epub\:type~=cover], [epub\:type~=titlepage], [epub\:type~=copyright-page],
    [epub\:type~=colophon], [epub\:type~=imprint], [epub\:type~=index], [epub\:type~=pagebreak], [epub\:type~=noteref],
    [epub\:type~=footnote], [epub\:type~=endnotes], [role=doc-pagebreak], [role=doc-noteref], .pg-boilerplate";

pub(super) fn read(bytes: Vec<u8>, options: &Options) -> Result<Extracted> {
    let mut archive = Archive::open(&bytes, options)?;
    // The parser unpacks these whole, so they are measured first.
    let is_index = |name: &String| name.ends_with(".opf") || name.ends_with(".xml");
    for name in
        Vec::from_iter(archive.zip.file_names().flatten().map(String::from).filter(is_index))
    {
        archive.part(&name)?;
    }
    let locked = archive.part("META-INF/encryption.xml")?.unwrap_or_default();
    let book = guarded("book", || {
        Epub::options().strict(false).skip_toc(true).read(Cursor::new(bytes.clone()))
    })?
    .map_err(|cause| invalid(format!("the EPUB is damaged ({cause})")))?;

    let mut extracted = Extracted::default();
    if let Some(title) = book.metadata().title() {
        extracted.prose.title(title.value());
    }
    for entry in book.spine().iter().filter(|entry| entry.is_linear()) {
        let missing = || {
            invalid(format!("the EPUB is damaged: it lacks its chapter `{:.80}`", entry.idref()))
        };
        let chapter = entry.manifest_entry().ok_or_else(missing)?;
        let name = chapter.href().decode();
        let name = name.trim_start_matches('/');
        if memchr::memmem::find(&locked, name.as_bytes()).is_some() {
            return Err(invalid("the EPUB is encrypted: only a book without DRM can be read"));
        }
        if chapter.media_type().contains("html") {
            let bytes = archive.part(name)?.ok_or_else(missing)?;
            let encoding = declared(&bytes);
            (decode(bytes, encoding, &Options { encoding: None, ..options.clone() }))
                .and_then(|(page, _)| html::whole(&page, UNWANTED, options, &mut extracted))
                .map_err(|error| error.at(name))?;
            options.check(Size::Text, extracted.prose.size())?;
        }
    }
    Ok(extracted)
}
