//! Files of many records, read a record at a time.

mod json;
#[cfg(feature = "parquet")]
mod parquet;
pub(crate) mod table;

use mrcsum_core::Result;

#[cfg(feature = "parquet")]
pub(crate) use self::parquet::parquet;
pub(crate) use json::{lines, nesting, values};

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
