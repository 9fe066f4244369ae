use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use mrcsum_core::{Error, Event, Progress, Result, write_bytes_atomically};
use mrcsum_eval::html;
use mrcsum_train::METRICS_FILE;
use serde::Deserialize;

const FILE: &str = "curves.html";
const REDRAW_AFTER: Duration = Duration::from_secs(30);

/// A line of the metrics log: a step or a validation.
#[derive(Deserialize)]
struct Row {
    step: usize,
    loss: Option<f64>,
    #[serde(default)]
    validation: BTreeMap<String, f64>,
}

/// Passes on a run's progress, and keeps the page of its curves up to date.
pub(super) struct Curves<'a> {
    name: &'a str,
    folder: &'a Path,
    progress: &'a dyn Progress,
    drawn: Mutex<Instant>,
}

impl<'a> Curves<'a> {
    pub(super) fn new(name: &'a str, folder: &'a Path, progress: &'a dyn Progress) -> Self {
        Self { name, folder, progress, drawn: Instant::now().into() }
    }

    /// Draws from the log, which has the steps before a resumption too.
    pub(super) fn draw(&self) -> Result<()> {
        let path = self.folder.join(METRICS_FILE);
        let log = std::fs::read_to_string(&path).map_err(|error| Error::io(&path, error))?;
        let (mut losses, mut validations) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for row in log.lines().filter_map(|line| serde_json::from_str::<Row>(line).ok()) {
            losses.extend(row.loss.map(|loss| (row.step, loss)));
            for (name, value) in row.validation {
                validations.entry(name).or_default().push((row.step, value));
            }
        }
        let page = html::page(&html::curves(self.name, &losses, &validations));
        write_bytes_atomically(&self.folder.join(FILE), page.as_bytes())
    }
}

impl Progress for Curves<'_> {
    fn on(&self, event: Event<'_>) -> ControlFlow<()> {
        let mut drawn = self.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        if drawn.elapsed() > REDRAW_AFTER {
            *drawn = Instant::now();
            if let Err(error) = self.draw() {
                self.progress.on(Event::Warning(&error.to_string()))?;
            }
        }
        self.progress.on(event)
    }
}
