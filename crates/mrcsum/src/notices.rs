//! The progress of a caller who gave none.

use std::io::Write;
use std::ops::ControlFlow;

use mrcsum_core::{Event, Progress};

/// Tells of a download on standard error, so that a first call does not seem to hang.
pub(crate) struct Notices;

impl Progress for Notices {
    fn on(&self, event: Event<'_>) -> ControlFlow<()> {
        if let Event::Note(note) = event {
            // With standard error closed there is nobody to tell.
            let _ = writeln!(std::io::stderr(), "mrcsum: {note}");
        }
        ControlFlow::Continue(())
    }
}
