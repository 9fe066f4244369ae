//! Standard error: progress, warnings and errors.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressStyle};
use mrcsum::{Error, ErrorKind, Event, Progress};

use crate::hints::{explain, explain_warning};

/// Work that ends sooner shows no bar.
const BAR_DELAY: Duration = Duration::from_millis(400);
/// Where there is no terminal to draw a bar on, progress is a line this often.
const LINE_INTERVAL: Duration = Duration::from_secs(15);

const BYTES: &str = "{prefix} [{wide_bar}] {bytes}/{total_bytes}, {eta} left";
const ITEMS: &str = "{prefix} [{wide_bar}] {human_pos}/{human_len}, {msg}{eta} left";
const COUNT: &str = "{prefix}: {human_pos} in {elapsed}";

pub(crate) struct Console {
    quiet: bool,
    is_terminal: bool,
    failed: AtomicBool,
    /// The documents that are done, and those of them that failed and that were skipped.
    documents: [AtomicUsize; 3],
    expected: Arc<OnceLock<usize>>,
    stage: Mutex<Option<Stage>>,
}

struct Stage {
    name: String,
    started: Instant,
    /// Where it stood when it started, which for a resumed run is not 0.
    first: u64,
    last_line: Instant,
    bar: Option<ProgressBar>,
}

impl Console {
    pub(crate) fn new(quiet: bool) -> Self {
        Self {
            quiet,
            is_terminal: std::io::stderr().is_terminal(),
            failed: false.into(),
            documents: Default::default(),
            expected: Arc::default(),
            stage: None.into(),
        }
    }

    /// Reports an error, which makes the exit status 1.
    pub(crate) fn fail(&self, error: &dyn Display) {
        self.failed.store(true, Ordering::Relaxed);
        self.line(format_args!("error: {error}"));
    }

    pub(crate) fn has_failed(&self) -> bool {
        self.failed.load(Ordering::Relaxed)
    }

    pub(crate) fn warn(&self, warning: impl Display) {
        self.line(format_args!("warning: {warning}"));
    }

    /// Gives the `warnings` about the document `id`.
    pub(crate) fn warn_of(&self, id: &str, warnings: &[String]) {
        for warning in warnings {
            self.warn(format_args!("{id}: {}", explain_warning(warning)));
        }
    }

    /// Tells a result about the document `id`, even when quiet.
    pub(crate) fn tell_of(&self, id: &str, notice: &str) {
        self.line(format_args!("{id}: {notice}"));
    }

    pub(crate) fn note(&self, note: impl Display) {
        if !self.quiet {
            self.line(note);
        }
    }

    /// Has the documents counted meanwhile, if there is a bar to show their number on.
    pub(crate) fn expect(&self, count: impl FnOnce() -> usize + Send + 'static) {
        if self.is_terminal && !self.quiet {
            let expected = self.expected.clone();
            std::thread::spawn(move || {
                std::thread::sleep(BAR_DELAY / 2);
                expected.get_or_init(count);
            });
        }
    }

    /// Counts a document as done, or as failed with an `error`.
    pub(crate) fn count(&self, error: Option<&Error>) {
        let [done, failed, _] = &self.documents;
        if let Some(error) = error {
            failed.fetch_add(1, Ordering::Relaxed);
            self.fail(&explain(error));
        }
        let done = done.fetch_add(1, Ordering::Relaxed) as u64 + 1;
        match self.expected.get() {
            Some(&total) => self.advance("documents", ITEMS, done, Some(total as u64), ""),
            None => self.advance("documents so far", COUNT, done, None, ""),
        }
    }

    /// `error`, unless it is of an empty document. The published benchmarks have some, so it is skipped.
    pub(crate) fn unless_empty<'a>(&self, error: &'a Error) -> Option<&'a Error> {
        if error.kind() != ErrorKind::EmptyDocument {
            return Some(error);
        }
        self.documents[2].fetch_add(1, Ordering::Relaxed);
        self.warn(format_args!("{error}, and is skipped"));
        None
    }

    /// Says how many documents there were, if several. Failures are told even when quiet.
    pub(crate) fn close(&self) {
        let [all, failed, skipped] =
            self.documents.each_ref().map(|count| count.load(Ordering::Relaxed));
        let done = all.saturating_sub(failed + skipped);
        if all > 1 && (done < all || !self.quiet) {
            let empty =
                if skipped > 0 { format!(", {skipped} empty and skipped") } else { String::new() };
            self.line(format_args!("{all} documents: {done} done, {failed} failed{empty}"));
        }
        if skipped > 0 && skipped == all {
            self.fail(&"every document is empty");
        }
    }

    /// Progress for one document among several, which shows only downloads.
    pub(crate) fn downloads(&self) -> impl Progress {
        |event: Event<'_>| match event {
            Event::Download { .. } | Event::Note(_) => self.on(event),
            _ => ControlFlow::Continue(()),
        }
    }

    /// Runs `write` with the bar off the screen.
    pub(crate) fn suspend<T>(&self, write: impl FnOnce() -> T) -> T {
        match self.stage().as_ref().and_then(|stage| stage.bar.as_ref()) {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    pub(crate) fn clear(&self) {
        *self.stage() = None;
    }

    fn stage(&self) -> MutexGuard<'_, Option<Stage>> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn line(&self, text: impl Display) {
        self.suspend(|| print(text));
    }

    fn advance(&self, name: &str, template: &str, done: u64, total: Option<u64>, message: &str) {
        if self.quiet {
            return;
        }
        let (mut stage, now) = (self.stage(), Instant::now());
        stage.take_if(|stage| stage.name != name || done < stage.first);
        if stage.is_none() && template == BYTES && !self.is_terminal {
            print(format_args!(
                "{name}{}",
                total.map(|total| format!(" ({})", HumanBytes(total))).unwrap_or_default()
            ));
        }
        let stage = stage.get_or_insert_with(|| Stage {
            name: name.into(),
            started: now,
            first: done,
            last_line: now,
            bar: None,
        });
        if self.is_terminal && (template == BYTES || now - stage.started > BAR_DELAY) {
            let bar = stage.bar.get_or_insert_with(|| new_bar(name, template, done, total));
            bar.set_message(message.to_owned());
            bar.set_position(done);
        } else if !self.is_terminal && now - stage.last_line > LINE_INTERVAL {
            stage.last_line = now;
            let left = |total: u64| {
                (now - stage.started)
                    .mul_f64(total.saturating_sub(done) as f64 / (done - stage.first).max(1) as f64)
            };
            let rest = total
                .map(|total| format!("/{total}, {message}{} left", HumanDuration(left(total))));
            print(format_args!("{name}: {done}{}", rest.unwrap_or_default()));
        }
    }
}

fn new_bar(name: &str, template: &str, done: u64, total: Option<u64>) -> ProgressBar {
    let style = ProgressStyle::with_template(template)
        .expect("the templates are valid")
        .progress_chars("=> ");
    let bar = total.map_or_else(ProgressBar::no_length, ProgressBar::new);
    let bar = bar.with_style(style).with_prefix(name.to_owned()).with_position(done);
    bar.reset_eta();
    bar
}

/// A message may quote an id or a file's name, which must not drive the terminal.
fn print(text: impl Display) {
    let text = crate::commands::printable(&text.to_string().replace('\t', " "));
    // With standard error closed there is nowhere to say so.
    let _ = writeln!(std::io::stderr(), "{text}");
}

impl Progress for Console {
    fn on(&self, event: Event<'_>) -> ControlFlow<()> {
        match event {
            Event::Download { file, done, total } => {
                self.advance(&format!("downloading {file}"), BYTES, done, total, "")
            }
            Event::Work { stage, done, total } => {
                self.advance(stage, ITEMS, done as u64, Some(total as u64), "")
            }
            Event::Step { done, total, loss } => {
                self.advance(
                    "training",
                    ITEMS,
                    done as u64,
                    Some(total as u64),
                    &format!("loss {loss:.3}, "),
                );
            }
            Event::Note(note) => self.note(note),
            Event::Warning(warning) => self.warn(warning),
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
