use std::collections::BTreeMap;

use mrcsum_core::Result;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::names::plain;
use crate::corpora::{nesting, without_nan};
use crate::options::Options;
use crate::{encoding, invalid};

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
    /// As they were written, the fields with an integer too long for a [`Value`].
    pub(crate) exact: BTreeMap<String, Box<RawValue>>,
    /// Fields that the user named in place of the usual ones: the usual name, the given one, and
    /// the value that the usual one had.
    pub(crate) displaced: Vec<(&'static str, String, Value)>,
}

fn has_long_number(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|number| number.abs() > 9e18)
        }
        Value::Array(values) => values.iter().any(has_long_number),
        Value::Object(map) => map.values().any(has_long_number),
        _ => false,
    }
}

impl Fields {
    pub(crate) fn parse(json: Vec<u8>, options: &Options) -> Result<Self> {
        options.check_depth(nesting(&json))?;
        let json = encoding::record(json, options)?;
        // Files joined with `cat` carry their byte order marks along.
        let json = json.trim_start_matches('\u{feff}').trim_end();
        Self::from_json(json).or_else(|_| Self::from_json(&without_nan(json)))
    }

    fn from_json(json: &str) -> Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(json);
        parser.disable_recursion_limit();
        match Value::deserialize(&mut parser).and_then(|value| parser.end().map(|()| value)) {
            Ok(Value::Object(map)) => {
                let mut exact = BTreeMap::<String, _>::new();
                if map.values().any(has_long_number) {
                    exact = serde_json::from_str(json).unwrap_or_default();
                    exact.retain(|name, _| has_long_number(&map[name]));
                }
                Ok(Self { map, exact, ..Self::default() })
            }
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
        let exact = self.exact.remove(from);
        self.exact.extend(exact.map(|exact| (to.into(), exact)));
    }

    /// The field `name`, unless it is a number: a table may count a text's `sentences`.
    pub(crate) fn content(&self, name: &str) -> Option<&Value> {
        let is_count = |value: &Value| {
            value.is_number()
                || value.as_str().is_some_and(|text| text.trim().parse::<u64>().is_ok())
        };
        self.get(name).filter(|value| !is_count(value))
    }

    /// As a line of JSON.
    pub(crate) fn to_json(&self) -> String {
        let field = |(name, value): (&String, &Value)| {
            let exact = self.exact.get(name).filter(|_| has_long_number(value));
            let value = exact
                .map_or_else(|| value.to_string(), |exact| exact.get().replace(['\n', '\r'], ""));
            format!("{}:{value}", Value::from(name.as_str()))
        };
        format!("{{{}}}", Vec::from_iter(self.map.iter().map(field)).join(","))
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

    pub(crate) fn id(&self, place: &str) -> String {
        // MongoDB wraps it, as in `{"$oid": "abc"}`.
        let bare = |id: &'_ Value| {
            id.as_object().filter(|map| map.len() == 1).and_then(|map| map.values().next().cloned())
        };
        match self.get("id").map(|id| bare(id).unwrap_or_else(|| id.clone())) {
            None => place.into(),
            Some(Value::String(id)) => id,
            Some(id) => {
                self.exact.get("id").map_or_else(|| id.to_string(), |exact| exact.get().into())
            }
        }
    }

    /// Empty if it has none that is text.
    pub(super) fn title(&self) -> String {
        match self.get("title") {
            Some(Value::Number(number)) => number.to_string(),
            _ => self.lines("title").ok().flatten().unwrap_or_default(),
        }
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
        let (reference, candidate) = (required("reference")?, required("candidate")?);
        if reference.trim().is_empty() && candidate.trim().is_empty() {
            return Err(invalid("the row's `reference` and `candidate` are both empty"));
        }
        Ok(Pair { id: self.id(place), reference, candidate })
    }
}

pub(crate) fn strings(value: &Value) -> Option<Vec<&str>> {
    value.as_array()?.iter().map(Value::as_str).collect()
}
