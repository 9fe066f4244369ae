//! A recipe that leaves its model to its `init`, and its summaries' length to the data.

use mrcsum_core::{Error, ErrorKind, Result};
use serde_json::{Value, json};

use super::Contents;
use crate::folder::{Folder, SelectionConfig};

/// Settings that say how long a summary is. A recipe with one of them keeps its `init`'s others.
const LENGTHS: [&str; 6] =
    ["min_sentences", "max_sentences", "min_words", "max_words", "words_factor", "proportional"];

impl Contents {
    /// If it is short, its settings laid over those of its `init`.
    pub(super) fn completed(self) -> Result<Self> {
        let names_encoder =
            self.encoder.as_ref().is_some_and(|one| one.id.is_some() || one.folder.is_some());
        let is_whole =
            names_encoder || self.head.names().next().is_some() && self.design(None).is_ok();
        let Some(init) = self.init.as_deref().filter(|_| !is_whole) else { return Ok(self) };

        let invalid = |cause| Error::caused_by(ErrorKind::Setting, cause);
        let config = Folder::find(init)?.config()?;
        let mut all = serde_json::to_value(&config.head).map_err(invalid)?;
        let inherited = json!({
            "encoder": config.encoder,
            "query": config.query,
            "selection": config.selection,
            "data": {"labeler": "beam"},
            "training": {"epochs": 5, "batch_size": 16, "weight_decay": 0.05, "clip": 5.0},
        });
        lay_over(&mut all, &inherited);
        // The tuned weights are kept, and are not trained further unless the recipe asks.
        if config.encoder.is_some() {
            all["encoder"]["tuning"] = "frozen".into();
        }
        lay_over(&mut all, &self.written);
        let Self { init, heads, written, .. } = self;
        let whole = serde_json::from_value(all).map_err(invalid)?;
        Ok(Self { init, heads, written, is_short: true, ..whole })
    }

    /// Suits what a short recipe does not say to summaries of about `count` sentences.
    pub(crate) fn follow_length(&mut self, count: usize) {
        let lacks = |table, name| self.is_short && self.written[table].get(name).is_none();
        let (least, most) = ((count - 1 - count / 5).max(1), count + 1 + count / 5);
        if lacks("data", "oracle_sentences") {
            self.data.oracle_sentences = most;
        }
        if lacks("validation", "sentences") {
            self.validation.sentences = count;
        }
        if LENGTHS.iter().all(|name| lacks("selection", name)) {
            self.selection = SelectionConfig {
                min_sentences: least,
                max_sentences: most,
                min_words: None,
                max_words: None,
                words_factor: None,
                proportional: false,
                ..self.selection
            };
        }
    }
}

fn lay_over(base: &mut Value, own: &Value) {
    match (base, own) {
        (Value::Object(base), Value::Object(own)) => {
            own.iter()
                .for_each(|(name, own)| lay_over(base.entry(name).or_insert(Value::Null), own));
        }
        (base, own) => *base = own.clone(),
    }
}
