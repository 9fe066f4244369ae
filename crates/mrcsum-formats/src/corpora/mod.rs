//! Files of many records, read a record at a time.

mod json;
pub(crate) mod korean;
#[cfg(feature = "parquet")]
mod parquet;
pub(crate) mod table;

use mrcsum_core::Result;

#[cfg(feature = "parquet")]
pub(crate) use self::parquet::parquet;
pub(crate) use json::{lines, nesting, values, without_nan};

use crate::entry::Source;

/// Each record, with what follows the file's name in its place: `:12`.
pub(crate) type Rows<'a> = Box<dyn Iterator<Item = (String, Result<Source>)> + Send + 'a>;

#[cfg(not(feature = "parquet"))]
pub(crate) fn parquet(
    _: Option<&std::path::Path>,
    _: impl FnOnce() -> Result<Vec<u8>>,
    _: std::sync::Arc<crate::options::Options>,
) -> Result<Rows<'static>> {
    Err(crate::lacks_feature("parquet"))
}

/// The mails of an mbox.
#[cfg(feature = "mail")]
pub(crate) fn mailbox(
    stream: crate::Stream<'_>,
    options: std::sync::Arc<crate::options::Options>,
) -> Result<Rows<'_>> {
    let format = crate::documents::Format::Mail;
    let mails = mail_parser::mailbox::mbox::MessageIterator::new(std::io::BufReader::new(stream));
    Ok(Box::new(mails.zip(1..).scan(false, move |has_failed, (mail, number)| {
        if std::mem::replace(has_failed, mail.is_err()) {
            return None;
        }
        let bytes = mail.map_err(crate::cut_off).map(|mail| mail.unwrap_contents());
        let source = bytes.and_then(|bytes| {
            options.check(format.size(), bytes.len()).map(|()| Source::File(format, bytes))
        });
        Some((format!("#{number}"), source))
    })))
}

#[cfg(not(feature = "mail"))]
pub(crate) fn mailbox(
    _: crate::Stream<'_>,
    _: std::sync::Arc<crate::options::Options>,
) -> Result<Rows<'_>> {
    Err(crate::lacks_feature("mail"))
}
