//! Bytes as text.

use std::io::{self, Cursor, Read};
use std::sync::{Arc, OnceLock};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;
use mrcsum_core::{Error, Remedy, Result};

use crate::options::Options;
use crate::{Stream, invalid};

/// Text, and a warning if its encoding had to be guessed.
pub(crate) type Decoded = (String, Option<String>);

/// The encoding with this label, or with the name that Python or Windows has for it.
pub(crate) fn named(label: &str) -> Option<&'static Encoding> {
    let label = label.to_lowercase().replace('_', "-");
    let label = match label.as_str() {
        "cp949" | "ms949" | "uhc" | "euckr" => "euc-kr",
        "cp932" => "shift-jis",
        "latin-1" => "latin1",
        "utf-8-sig" => "utf-8",
        "utf16" | "utf-16-le" => "utf-16le",
        "utf-16-be" => "utf-16be",
        other => other,
    };
    Encoding::for_label_no_replacement(label.as_bytes())
}

/// The encoding that a byte order mark, the user or the zeros of UTF-16 leave no doubt about.
pub(crate) fn certain(head: &[u8], options: &Options) -> Option<&'static Encoding> {
    let pairs = head[..head.len().min(1024)].as_chunks::<2>().0;
    // Spaces and punctuation have a zero byte in any language.
    let plain = |low: usize| {
        let is_plain =
            |pair: &&[u8; 2]| pair[1 - low] == 0 && matches!(pair[low], 9..=13 | 32..=126);
        pairs.iter().filter(is_plain).count()
    };
    let unmarked = || match (plain(0), plain(1)) {
        _ if pairs.contains(&[0, 0]) => None,
        (little, big) if little > 4 * big + 1 && 8 * little > pairs.len() => Some(UTF_16LE),
        (little, big) if big > 4 * little + 1 && 8 * big > pairs.len() => Some(UTF_16BE),
        _ => None,
    };
    Encoding::for_bom(head).map(|(encoding, _)| encoding).or(options.encoding).or_else(unmarked)
}

/// A corpus in UTF-8. If its encoding is not `known`, that is settled once, where its ASCII ends: by
/// what follows, or if its writer `may_wait`, by what has come.
pub(crate) fn in_utf8<'a>(
    stream: Stream<'a>,
    known: Option<&'static Encoding>,
    may_wait: bool,
    options: &Options,
) -> Stream<'a> {
    match known {
        Some(_) => transcoded(stream, known),
        None => Box::new(Unmarked {
            stream,
            evidence: if may_wait { 0 } else { 1 << 20 },
            guessed: Some(options.guessed.clone()),
        }),
    }
}

struct Unmarked<'a> {
    stream: Stream<'a>,
    /// The bytes to read ahead for a guess.
    evidence: u64,
    /// Taken when the encoding is settled.
    guessed: Option<Arc<OnceLock<&'static Encoding>>>,
}

impl Read for Unmarked<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        let Some(guessed) = self.guessed.take_if(|_| !buffer[..count].is_ascii()) else {
            return Ok(count);
        };
        let mut head = buffer[..count].to_vec();
        let more = match std::str::from_utf8(&head) {
            Ok(_) => return Ok(count),
            Err(error) => error.error_len().map_or(3, |_| self.evidence),
        };
        self.stream.by_ref().take(more).read_to_end(&mut head)?;
        let encoding = guess_by_head(&head).inspect(|&encoding| _ = guessed.set(encoding));
        let rest = std::mem::replace(&mut self.stream, Box::new(io::empty()));
        self.stream = transcoded(Box::new(Cursor::new(head).chain(rest)), encoding);
        self.stream.read(buffer)
    }
}

/// With no `encoding`, its bytes are left as they are.
fn transcoded<'a>(stream: Stream<'a>, encoding: Option<&'static Encoding>) -> Stream<'a> {
    let mut builder = DecodeReaderBytesBuilder::new();
    builder.encoding(encoding.filter(|&encoding| encoding != UTF_8));
    Box::new(builder.bom_override(true).utf8_passthru(true).strip_bom(true).build(stream))
}

/// Decodes a whole file, which may have `declared` its encoding.
///
/// UTF-8 is kept byte for byte, its byte order mark included, so that offsets point into the file.
pub(crate) fn decode(
    bytes: Vec<u8>,
    declared: Option<&'static Encoding>,
    options: &Options,
) -> Result<Decoded> {
    let decoded = match certain(&bytes, options) {
        Some(encoding) if encoding == UTF_8 => (
            String::from_utf8(bytes).map_err(|error| {
                invalid(format!("byte {} is not valid UTF-8", error.utf8_error().valid_up_to()))
            })?,
            None,
        ),
        Some(encoding) => (strictly(&bytes, encoding)?, None),
        // A file that was saved again as UTF-8 keeps its old declaration.
        None => decode_unmarked(bytes, declared)?,
    };
    if decoded.0.contains('\0') || is_mostly_controls(&decoded.0) {
        return Err(invalid("it holds binary data, so it is not text in a format that is read"));
    }
    Ok(decoded)
}

/// Takes the bytes for UTF-8 if they are that, and otherwise for `declared` or for a guess.
fn decode_unmarked(bytes: Vec<u8>, declared: Option<&'static Encoding>) -> Result<Decoded> {
    let error = match String::from_utf8(bytes) {
        Ok(text) => return Ok((text, None)),
        Err(error) => error,
    };
    let bytes = error.as_bytes();
    if let Some(encoding) = declared.filter(|encoding| encoding.output_encoding() != UTF_8) {
        return Ok((strictly(bytes, encoding)?, None));
    }
    let Some(encoding) = guess(bytes) else {
        let valid = error.utf8_error().valid_up_to();
        return Err(invalid(format!(
            "byte {valid} is not valid UTF-8, though most of the text is: it is cut off, or mixes encodings"
        )));
    };
    Ok((strictly(bytes, encoding)?, Some(guess_warning(encoding))))
}

/// The legacy encoding of `bytes`, unless they look like UTF-8. Read as a legacy encoding, damaged
/// UTF-8 would turn every good character into two wrong ones.
pub(crate) fn guess(bytes: &[u8]) -> Option<&'static Encoding> {
    let chunks = || bytes.utf8_chunks();
    let good: usize =
        chunks().map(|chunk| chunk.valid().chars().filter(|c| !c.is_ascii()).count()).sum();
    (good < chunks().filter(|chunk| !chunk.invalid().is_empty()).count()).then(|| {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes[Encoding::ascii_valid_up_to(bytes).saturating_sub(16)..], false);
        detector.guess(None, Utf8Detection::Deny)
    })
}

pub(crate) fn guess_warning(encoding: &'static Encoding) -> String {
    format!("not UTF-8; read as {}", encoding.name())
}

fn strictly(bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    match encoding.decode(bytes) {
        (text, _, false) => Ok(text.into()),
        _ => Err(not_in(encoding)),
    }
}

fn not_in(encoding: &'static Encoding) -> Error {
    invalid(format!("it is cut off, or is not text in {}", encoding.name()))
        .with_remedy(Remedy::Encoding)
}

/// A record or a cell of a corpus that came through [`in_utf8`].
pub(crate) fn record(bytes: Vec<u8>, options: &Options) -> Result<String> {
    let encoding = options.encoding.or(options.guessed.get().copied()).unwrap_or(UTF_8);
    let is_whole =
        |text: &String| encoding.output_encoding() == UTF_8 || !text.contains('\u{fffd}');
    String::from_utf8(bytes).ok().filter(is_whole).ok_or_else(|| not_in(encoding))
}

/// [`guess`] for the start of a stream, which may end within a character.
fn guess_by_head(head: &[u8]) -> Option<&'static Encoding> {
    match std::str::from_utf8(head) {
        Err(error) if error.error_len().is_none() => None,
        _ => guess(head),
    }
}

fn is_mostly_controls(text: &str) -> bool {
    let is_control =
        |c: &char| c.is_control() && !c.is_whitespace() && !matches!(c, '\u{1a}' | '\u{1b}');
    let count = text.chars().filter(is_control).count();
    count > 4 && 40 * count > text.len()
}

/// The encoding that an XML declaration or an HTML `<meta>` near the start of `bytes` names.
pub(crate) fn declared(bytes: &[u8]) -> Option<&'static Encoding> {
    let head = String::from_utf8_lossy(&bytes[..bytes.len().min(1 << 16)]).to_lowercase();
    let tags = head.split('<').filter_map(|tag| tag.split('>').next());
    tags.filter(|tag| tag.starts_with("meta") || tag.starts_with("?xml")).find_map(|tag| {
        let (_, value) = tag.split_once("charset").or_else(|| tag.split_once("encoding"))?;
        let value = value.trim_start_matches(['=', ' ', '"', '\'']);
        named(value.split(['"', '\'', ';', ' ', '/']).next()?)
    })
}
