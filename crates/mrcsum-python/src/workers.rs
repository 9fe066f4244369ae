//! Working without the GIL, while the caller's thread listens for Ctrl-C.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use mrcsum::{Event, Progress, Silent};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;

/// How often signals are looked at.
const PATIENCE: Duration = Duration::from_millis(50);

/// The most text that work without an encoder gets through in about that time.
const BRIEF_BYTES: usize = 64 << 10;

enum Message<T> {
    Note(String),
    Done(std::thread::Result<mrcsum::Result<T>>),
}

/// Cancels the work when its caller leaves.
#[derive(Default)]
struct Caller(Arc<AtomicBool>);

impl Drop for Caller {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// As [`run`], for work on `bytes` of text that needs no encoder and no file. If that is brief it stays
/// on the caller's thread: waking another would add a sixth to the time of an article.
pub(crate) fn run_light<T: Send + 'static>(
    py: Python<'_>,
    bytes: usize,
    work: impl FnOnce(&dyn Progress) -> mrcsum::Result<T> + Send + 'static,
) -> PyResult<T> {
    // It then uses rayon's global pool, which a forked process has lost.
    static OWNER: OnceLock<u32> = OnceLock::new();
    if bytes <= BRIEF_BYTES && *OWNER.get_or_init(std::process::id) == std::process::id() {
        return py.detach(|| work(&Silent)).map_err(exception);
    }
    run(py, work)
}

/// The result of `work`. Its notes, which tell of downloads, go to the logger `mrcsum`.
pub(crate) fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&dyn Progress) -> mrcsum::Result<T> + Send + 'static,
) -> PyResult<T> {
    let ((sender, mut receiver), caller) = (channel(), Caller::default());
    let has_left = caller.0.clone();
    // Sending fails only once the caller has left.
    pool()?.spawn(move || {
        let progress = |event: Event<'_>| {
            if let Event::Note(note) = event {
                let _ = sender.send(Message::Note(note.into()));
            }
            match has_left.load(Ordering::Relaxed) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        };
        let _ = sender.send(Message::Done(catch_unwind(AssertUnwindSafe(|| work(&progress)))));
    });
    loop {
        let receiver = &mut receiver;
        match py.detach(move || receiver.recv_timeout(PATIENCE)) {
            Ok(Message::Done(result)) => {
                return result.unwrap_or_else(|panic| resume_unwind(panic)).map_err(exception);
            }
            Ok(Message::Note(note)) => {
                let logger = py.import("logging")?.call_method1("getLogger", ("mrcsum",))?;
                logger.call_method1("warning", ("%s", note))?;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => unreachable!("the work always sends its end"),
        }
        py.check_signals()?;
    }
}

/// A forked process has none of its parent's threads, so each process has a pool of its own.
fn pool() -> PyResult<&'static ThreadPool> {
    static POOL: Mutex<Option<(u32, &'static ThreadPool)>> = Mutex::new(None);
    let (mut pool, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, own)) = pool.filter(|&(owner, _)| owner == process) {
        return Ok(own);
    }
    let new = ThreadPoolBuilder::new().build();
    let new = new.map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    Ok(pool.insert((process, Box::leak(Box::new(new)))).1)
}
