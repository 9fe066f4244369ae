use mrcsum_core::{Error, ErrorKind, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// The heads' part of a recipe or of a `config.json`: tables of settings, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Tables(Map<String, Value>);

impl Tables {
    /// The tables' names.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether there is a table called `name`.
    pub fn has(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|table| !table.is_null())
    }

    /// The settings in the table `name`. A missing table is an empty one.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let empty = Value::Object(Map::new());
        serde_path_to_error::deserialize(self.0.get(name).unwrap_or(&empty)).map_err(|error| {
            let place = format!("{name}.{}", error.path());
            Error::caused_by(ErrorKind::Setting, error.into_inner()).at(place.trim_end_matches('.'))
        })
    }

    /// Makes `settings` the table `name`.
    pub fn set(&mut self, name: &str, settings: &impl Serialize) -> Result<()> {
        // By way of text, in which an f32 has no more digits than it needs.
        let value = serde_json::to_string(settings).and_then(|text| serde_json::from_str(&text));
        let value = value.map_err(|cause| Error::caused_by(ErrorKind::Setting, cause).at(name))?;
        self.0.insert(name.into(), value);
        Ok(())
    }
}
