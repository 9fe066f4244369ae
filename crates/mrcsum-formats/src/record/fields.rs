use mrcsum_core::Result;
use serde::Deserialize;
use serde_json::{Map, Number, Value};

use super::names::plain;
use crate::corpora::nesting;
use crate::encoding::{check_transcoded, decode_unmarked};
use crate::invalid;
use crate::options::Options;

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
pub(crate) struct Fields {
    pub(crate) map: Map<String, Value>,
    pub(crate) warnings: Vec<String>,
}

impl Fields {
    pub(crate) fn parse(json: Vec<u8>, options: &Options) -> Result<Self> {
        options.check_depth(nesting(&json))?;
        let (json, warning) = decode_unmarked(json, None)?;
        check_transcoded(&json, options.encoding)?;
        // Files joined with `cat` carry their byte order marks along.
        let mut parser =
            serde_json::Deserializer::from_str(json.trim_start_matches('\u{feff}').trim_end());
        parser.disable_recursion_limit();
        match Value::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)) {
            Ok(Value::Object(map)) => Ok(Self { map, warnings: warning.into_iter().collect() }),
            Ok(_) => Err(invalid("expected a JSON object")),
            Err(error) => Err(invalid(
                format!("invalid JSON: {error}").replace(" at line 1 column", " at column"),
            )
            .with_source(error)),
        }
    }

    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.map.get(name).filter(|value| !value.is_null())
    }

    pub(crate) fn take(&mut self, name: &str) -> Option<Value> {
        self.map.remove(name)
    }

    pub(crate) fn rename(&mut self, from: &str, to: &str) {
        let value = self.map.remove(from);
        self.map.extend(value.map(|value| (to.into(), value)));
    }

    /// Those of its keys that have a value, for a message.
    pub(super) fn names(&self) -> String {
        let names = self.map.keys().filter(|name| self.get(name).is_some()).take(20);
        names.map(|name| format!("{name:.40}")).collect::<Vec<_>>().join(", ")
    }

    /// About the bytes of its texts.
    pub(crate) fn size(&self) -> usize {
        fn size(value: &Value) -> usize {
            match value {
                Value::String(text) => text.len(),
                Value::Array(values) => values.iter().map(size).sum(),
                Value::Object(map) => map.values().map(size).sum(),
                _ => 8,
            }
        }
        self.map.values().map(size).sum()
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

    /// Empty if it has none.
    pub(super) fn title(&self) -> Result<String> {
        let title = |value: &Value| {
            value.as_str().map(String::from).or(value.as_number().map(ToString::to_string))
        };
        Ok(self.read("title", "a string", title)?.unwrap_or_default())
    }

    /// A text given as one string or as a list of its lines.
    pub(crate) fn lines(&self, name: &str) -> Result<Option<String>> {
        let read = |value: &Value| {
            value.as_str().map(String::from).or_else(|| Some(strings(value)?.join("\n")))
        };
        self.read(name, "a string or a list of strings", read)
    }

    pub(crate) fn pair(mut self, place: &str) -> Result<Pair> {
        for name in ["id", "reference", "candidate"] {
            if let Some(key) = self
                .map
                .keys()
                .find(|key| !self.map.contains_key(name) && plain(key) == name)
                .cloned()
            {
                self.rename(&key, name);
            }
        }
        // An empty cell is an empty summary, and scores 0.
        let required = |name: &str| {
            let text = self.lines(name)?.or(self.map.contains_key(name).then(String::new));
            text.ok_or_else(|| invalid(format!("the row has no `{name}`")))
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
