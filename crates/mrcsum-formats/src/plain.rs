//! The bytes of a text file as a string.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use mrcsum_core::Result;

use crate::invalid;

/// The text, and a warning if its encoding had to be guessed.
///
/// UTF-8 is kept byte for byte, its byte order mark included, so that offsets point into the file.
pub(crate) fn decode(bytes: Vec<u8>) -> Result<(String, Option<String>)> {
    let (text, warning) = match String::from_utf8(bytes) {
        Ok(text) => (text, None),
        Err(error) => transcode(error.as_bytes(), error.utf8_error().valid_up_to())?,
    };
    if text.contains('\0') {
        return Err(invalid(
            "it holds zero bytes, so it is not text, or is UTF-16 without a byte order mark",
        ));
    }
    Ok((text, warning))
}

fn transcode(bytes: &[u8], valid: usize) -> Result<(String, Option<String>)> {
    let marked = Encoding::for_bom(bytes).map(|(encoding, _)| encoding);
    // Read as a legacy encoding, damaged UTF-8 would turn every good character into two wrong ones.
    let chunks = || bytes.utf8_chunks();
    let good: usize =
        chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    let is_damaged_utf8 = good >= chunks().filter(|chunk| !chunk.invalid().is_empty()).count();
    let encoding = marked.or(is_damaged_utf8.then_some(UTF_8)).unwrap_or_else(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Deny)
    });
    let (text, _, malformed) = encoding.decode(bytes);
    match malformed {
        true if encoding == UTF_8 => Err(invalid(format!(
            "byte {valid} is not valid UTF-8, though most of the file is: save it again as UTF-8"
        ))),
        true => Err(invalid("it is not text in any known encoding")),
        false => Ok((
            text.into(),
            marked.is_none().then(|| format!("not UTF-8; read as {}", encoding.name())),
        )),
    }
}
