//! A record's own length.

use mrcsum_core::{Error, ErrorKind, Length, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::invalid;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object such as {\"sentences\": 2}")]
struct Options {
    sentences: Option<usize>,
    words: Option<usize>,
    tokens: Option<usize>,
    ratio: Option<f64>,
    threshold: Option<f32>,
}

pub(super) fn read(value: &Value) -> Result<Option<Length>> {
    let options = match value {
        // A table's cell.
        Value::String(json) => serde_json::from_str(json),
        _ => Options::deserialize(value),
    };
    let Options { sentences, words, tokens, ratio, threshold } =
        options.map_err(|cause| Error::caused_by(ErrorKind::Input, cause))?;
    let given = [
        sentences.map(Length::Sentences),
        words.map(Length::Words),
        tokens.map(Length::Tokens),
        ratio.map(Length::Ratio),
        threshold.map(Length::Threshold),
    ];
    match Vec::from_iter(given.into_iter().flatten())[..] {
        [] => Ok(None),
        [length] => {
            length.validate().map(Some).map_err(|cause| Error::caused_by(ErrorKind::Input, cause))
        }
        _ => Err(invalid("give only one of sentences, words, tokens, ratio and threshold")),
    }
}
