use std::collections::BTreeMap;

use mrcsum_core::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

/// The `[training]` table of a recipe.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// Passes over the examples.
    pub epochs: usize,
    /// The examples in a batch. As many run at once as there are threads.
    pub batch_size: usize,
    /// The batches whose gradients are summed for one step.
    pub accumulation: usize,
    /// The peak learning rate. It rises from 0 through the warm-up, then falls linearly to 0.
    pub learning_rate: f32,
    /// Other peak rates, for the weights whose names start with a key. The longest key counts.
    pub learning_rates: BTreeMap<String, f32>,
    /// The share of the steps that is warm-up.
    pub warmup: f32,
    /// AdamW's weight decay, on matrices only.
    pub weight_decay: f32,
    /// The norm that larger gradients are scaled down to.
    pub clip: f32,
    /// Steps between validations. Without it there is one after each epoch.
    pub validate_every: Option<usize>,
    /// Steps between checkpoints. There is also one after each validation.
    pub checkpoint_every: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            epochs: 3,
            batch_size: 32,
            accumulation: 1,
            learning_rate: 1e-3,
            learning_rates: BTreeMap::new(),
            warmup: 0.1,
            weight_decay: 0.01,
            clip: 1.0,
            validate_every: None,
            checkpoint_every: 100,
        }
    }
}

impl Settings {
    /// Fails, naming the setting, if one is out of range.
    pub fn validate(&self) -> Result<()> {
        let is_count = |count: usize| (1..=1 << 24).contains(&count);
        let is_positive = |value: f32| value > 0.0 && value.is_finite();
        let rules = [
            ("epochs", is_count(self.epochs), "at least 1"),
            ("batch_size", is_count(self.batch_size), "at least 1"),
            ("accumulation", is_count(self.accumulation), "at least 1"),
            ("validate_every", self.validate_every.is_none_or(is_count), "at least 1"),
            ("checkpoint_every", is_count(self.checkpoint_every), "at least 1"),
            ("learning_rate", is_positive(self.learning_rate), "above 0"),
            (
                "learning_rates",
                self.learning_rates.values().all(|&rate| is_positive(rate)),
                "above 0",
            ),
            ("clip", is_positive(self.clip), "above 0"),
            ("warmup", (0.0..=1.0).contains(&self.warmup), "from 0 to 1"),
            ("weight_decay", (0.0..f32::INFINITY).contains(&self.weight_decay), "0 or more"),
        ];
        match rules.into_iter().find(|(_, holds, _)| !holds) {
            Some((name, _, rule)) => {
                Err(Error::new(ErrorKind::Setting, format!("training.{name} must be {rule}")))
            }
            None => Ok(()),
        }
    }

    /// The share of the peak learning rate at `step`, from 0, of `total`.
    pub(crate) fn schedule(&self, step: usize, total: usize) -> f32 {
        let warmup = (self.warmup * total as f32).round() as usize;
        if step < warmup {
            (step + 1) as f32 / warmup as f32
        } else {
            (total - step) as f32 / (total - warmup) as f32
        }
    }

    pub(crate) fn peak_rate(&self, weight: &str) -> f32 {
        // Of two keys that both match, the longer sorts later.
        let matching = self.learning_rates.iter().rfind(|(start, _)| weight.starts_with(*start));
        matching.map_or(self.learning_rate, |(_, &rate)| rate)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_matching_key_gives_the_rate() {
        let learning_rates = [("head".into(), 2.0), ("head.span".into(), 3.0)].into();
        let settings = Settings { learning_rate: 1.0, learning_rates, ..Settings::default() };
        assert_eq!(
            ["encoder.x", "head.start", "head.span.p"].map(|name| settings.peak_rate(name)),
            [1.0, 2.0, 3.0]
        );
    }

    #[test]
    fn the_rate_warms_up_and_decays() {
        let settings = Settings { warmup: 1.0 / 3.0, ..Settings::default() };
        let rates: Vec<f32> = (0..6).map(|step| settings.schedule(step, 6)).collect();
        assert_eq!(rates, [0.5, 1.0, 1.0, 0.75, 0.5, 0.25]);
    }
}
