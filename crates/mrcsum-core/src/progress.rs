use std::ops::ControlFlow;

use crate::{Error, ErrorKind, Result};

/// A step of some long work.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Event<'a> {
    /// Part of a file has arrived.
    Download {
        /// The file's name.
        file: &'a str,
        /// Bytes so far.
        done: u64,
        /// The file's size, if the server gave it.
        total: Option<u64>,
    },
    /// A stage has finished some of its items.
    Work {
        /// What is being done, such as `encoding`.
        stage: &'a str,
        /// Items finished.
        done: usize,
        /// Items in all.
        total: usize,
    },
    /// The optimizer has taken a step.
    Step {
        /// Steps taken.
        done: usize,
        /// Steps in the whole run.
        total: usize,
        /// The mean loss of the step's examples.
        loss: f32,
    },
    /// Something that a person watching would want to read.
    Note(&'a str),
    /// A problem that did not stop the work.
    Warning(&'a str),
}

/// Hears about long work, and can cancel it. Any `Fn(Event) -> ControlFlow<()>` is one.
pub trait Progress: Sync {
    /// Called from any thread. Return `Break` to cancel.
    fn on(&self, event: Event<'_>) -> ControlFlow<()>;

    /// Sends `event`, and turns a cancellation into [`ErrorKind::Cancelled`].
    fn report(&self, event: Event<'_>) -> Result<()> {
        match self.on(event) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::new(ErrorKind::Cancelled, "cancelled")),
        }
    }
}

impl<F: Fn(Event<'_>) -> ControlFlow<()> + Sync> Progress for F {
    fn on(&self, event: Event<'_>) -> ControlFlow<()> {
        self(event)
    }
}

/// Ignores every event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Progress for Silent {
    fn on(&self, _: Event<'_>) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}
