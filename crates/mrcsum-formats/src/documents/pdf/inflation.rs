//! The parser inflates a stream whole, however large, so their sizes are measured beforehand.

use std::io::Read;

use flate2::read::ZlibDecoder;
use memchr::memmem;
use mrcsum_core::Result;

use crate::options::{Options, Size};

/// A stream may be deflated more than once.
const MAX_LAYERS: usize = 4;

/// Fails if the Flate streams of `pdf`, pictures apart, inflate to more than the limit. Returns how
/// many are damaged, which the parser passes over without a word.
pub(super) fn check(pdf: &[u8], options: &Options) -> Result<usize> {
    let (mut total, mut previous, mut damaged) = (0, 0, 0);
    let mut starts = memmem::find_iter(pdf, b"stream").peekable();
    while let Some(start) = starts.next() {
        let dictionary =
            &pdf[std::mem::replace(&mut previous, start).max(start.saturating_sub(512))..start];
        let is_picture = [&b"/Subtype/Image"[..], b"/Subtype /Image"]
            .iter()
            .any(|mark| memmem::find(dictionary, mark).is_some());
        if is_picture || dictionary.ends_with(b"end") {
            continue;
        }
        let data = pdf[start + 6..].trim_ascii_start();
        let printable = &pdf[start + 6..starts.peek().map_or(pdf.len(), |&next| next)];
        let mut inflated = memmem::find(dictionary, b"/ASCII85Decode").map(|_| ascii85(printable));
        let has = |name: &str| memmem::find(dictionary, name.as_bytes()).is_some();
        let is_flate = has("/FlateDecode") && !has("/ASCIIHexDecode");
        for layer in 0..MAX_LAYERS {
            let (mut next, room) = (Vec::new(), options.limit(Size::Binary) - total);
            let source = inflated.as_deref().unwrap_or(data);
            // A stream that is not Flate gives an error and no bytes.
            let result = ZlibDecoder::new(source)
                .take((room as u64).saturating_add(1))
                .read_to_end(&mut next);
            damaged += usize::from(layer == 0 && is_flate && result.is_err());
            total += next.len();
            options.check(Size::Binary, total)?;
            if inflated.insert(next).is_empty() {
                break;
            }
        }
    }
    // Encrypted streams cannot be judged.
    Ok(if memmem::find(pdf, b"/Encrypt").is_some() { 0 } else { damaged })
}

/// Some writers put Flate's bytes into printable ones.
fn ascii85(data: &[u8]) -> Vec<u8> {
    let mut digits = Vec::new();
    for &byte in data.iter().filter(|byte| !byte.is_ascii_whitespace()) {
        match byte {
            b'z' => digits.extend([0; 5]),
            b'!'..=b'u' => digits.push(u32::from(byte - b'!')),
            _ => break,
        }
    }
    digits.resize(digits.len().next_multiple_of(5), 84);
    let word = |group: &[u32; 5]| {
        group.iter().fold(0_u32, |sum, &digit| sum.wrapping_mul(85).wrapping_add(digit))
    };
    digits.as_chunks().0.iter().flat_map(|group| word(group).to_be_bytes()).collect()
}
