use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use mrcsum_core::{Error, Result};
use parquet::errors::ParquetError;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::RowIter;
use parquet::record::{Field, Row};
use serde_json::{Map, Value};

use super::Rows;
use crate::entry::Source;
use crate::guard::guarded;
use crate::invalid;
use crate::options::{Options, Size};
use crate::record::Fields;

const FORMAT: &str = "Parquet file";
/// The rows that are decoded at once.
const BATCH: usize = 64;

fn damaged(cause: ParquetError) -> Error {
    invalid(format!(
        "the {FORMAT} is cut off, damaged, or compressed by other than Snappy, gzip, LZ4 or zstd ({cause})"
    )).with_source(cause)
}

/// The rows of a Parquet file. Its index is at its end, so one from a pipe or from gzip is read `whole`.
pub(crate) fn parquet(
    path: Option<&Path>,
    whole: impl FnOnce() -> Result<Vec<u8>>,
    options: Arc<Options>,
) -> Result<Rows<'static>> {
    let seekable = path
        .filter(|path| path.is_file())
        .and_then(|path| File::open(path).ok())
        .filter(|mut file| {
            let mut magic = [0; 4];
            file.read_exact(&mut magic).is_ok() && &magic == b"PAR1"
        });
    let reader = guarded(FORMAT, || -> Result<Box<dyn FileReader>> {
        Ok(match seekable {
            Some(file) => Box::new(SerializedFileReader::new(file).map_err(damaged)?),
            None => {
                Box::new(SerializedFileReader::new(bytes::Bytes::from(whole()?)).map_err(damaged)?)
            }
        })
    })??;
    for group in reader.metadata().row_groups() {
        let mean = group.total_byte_size() / group.num_rows().max(1);
        options.check(Size::Markup, mean.try_into().unwrap_or(0))?;
    }
    let (mut rows, mut number) = (Some(RowIter::from_file_into(reader).with_batch_size(BATCH)), 0);
    Ok(Box::new(std::iter::from_fn(move || {
        let open = rows.as_mut()?;
        let row =
            guarded(FORMAT, || open.next().map(|row| row.map(|row| object(&row)))).transpose()?;
        let fields =
            row.and_then(|row| row.map_err(damaged)).map(|map| Fields { map, ..Fields::default() });
        rows.take_if(|_| fields.is_err());
        number += 1;
        Some((format!("#{number}"), fields.map(Source::Row)))
    })))
}

fn object(row: &Row) -> Map<String, Value> {
    row.get_column_iter().map(|(name, field)| (name.clone(), value(field))).collect()
}

/// Hive, Impala and older Spark write strings as plain bytes. Bytes that are no text become an
/// object, so that they are never read as one.
fn value(field: &Field) -> Value {
    match field {
        Field::Bytes(bytes) => bytes
            .as_utf8()
            .map_or_else(|_| serde_json::json!({"base64": field.to_json_value()}), Value::from),
        Field::Group(row) => object(row).into(),
        Field::ListInternal(list) => list.elements().iter().map(value).collect(),
        _ => field.to_json_value(),
    }
}
