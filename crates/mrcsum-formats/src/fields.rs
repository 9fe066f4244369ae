use mrcsum_core::Result;
use serde_json::{Map, Number, Value};

use crate::invalid;

/// A summary and the reference to score it against.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pair {
    /// The row's `id`, or else its file and line.
    pub id: String,
    /// A sentence a line.
    pub reference: String,
    /// A sentence a line.
    pub candidate: String,
}

/// A JSON object whose fields are checked as they are read. `null` counts as absent.
#[derive(Clone, Debug, Default)]
pub(crate) struct Fields(pub(crate) Map<String, Value>);

impl Fields {
    pub(crate) fn parse(line: &[u8]) -> Result<Self> {
        // Files joined with `cat` carry their byte order marks along.
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let line = str::from_utf8(line).map_err(|error| {
            invalid(format!(
                "byte {} is not valid UTF-8: save the file as UTF-8",
                error.valid_up_to()
            ))
        })?;
        match serde_json::from_str(line.trim_ascii_end()) {
            Ok(Value::Object(fields)) => Ok(Self(fields)),
            Ok(_) => Err(invalid("expected a JSON object")),
            Err(error) => Err(invalid(
                format!("invalid JSON: {error}").replace(" at line 1 column", " at column"),
            )),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name).filter(|value| !value.is_null())
    }

    /// The field `name`, if `read` takes it for what is `expected`.
    pub(crate) fn read<'a, T>(
        &'a self,
        name: &str,
        expected: &str,
        read: impl Fn(&'a Value) -> Option<T>,
    ) -> Result<Option<T>> {
        self.get(name)
            .map(|value| read(value).ok_or_else(|| invalid(format!("`{name}` must be {expected}"))))
            .transpose()
    }

    pub(crate) fn id(&self, place: &str) -> Result<String> {
        // A longer number has lost digits by now.
        let is_exact = |number: &&Number| {
            !number.is_f64() || number.as_f64().is_some_and(|number| number.abs() < 1e15)
        };
        let read = |value: &Value| {
            value
                .as_str()
                .map(String::from)
                .or_else(|| Some(value.as_number().filter(is_exact)?.to_string()))
        };
        Ok(self
            .read("id", "a string, or a number that fits 64 bits", read)?
            .unwrap_or_else(|| place.into()))
    }

    /// A text given as one string or as a list of its lines.
    pub(crate) fn lines(&self, name: &str) -> Result<Option<String>> {
        let read = |value: &Value| {
            value.as_str().map(String::from).or_else(|| Some(strings(value)?.join("\n")))
        };
        self.read(name, "a string or a list of strings", read)
    }

    pub(crate) fn pair(&self, place: &str) -> Result<Pair> {
        let required = |name: &str| {
            self.lines(name)?.ok_or_else(|| invalid(format!("the row has no `{name}`")))
        };
        Ok(Pair {
            id: self.id(place)?,
            reference: required("reference")?,
            candidate: required("candidate")?,
        })
    }
}

pub(crate) fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}
