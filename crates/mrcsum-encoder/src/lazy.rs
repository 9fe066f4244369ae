use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use mrcsum_core::{Error, ErrorKind, Result};

/// A failure is repeated for this long, so that a corpus does not wait on a dead network once for
/// each document, and a server still recovers.
const RETRY_AFTER: Duration = Duration::from_secs(60);

/// A value that is loaded by the first of any number of threads to need it.
pub struct Lazy<T>(Mutex<Option<(Result<Arc<T>>, Instant)>>);

impl<T> std::fmt::Debug for Lazy<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Lazy")
    }
}

impl<T> Default for Lazy<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Send + Sync> Lazy<T> {
    /// The value, from `load` if this is the first call or the last failure is old.
    pub fn get(&self, load: impl FnOnce() -> Result<T> + Send) -> Result<Arc<T>> {
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        slot.take_if(|(result, since)| {
            result.as_ref().is_err_and(|error| {
                error.kind() == ErrorKind::Cancelled || since.elapsed() > RETRY_AFTER
            })
        });
        slot.get_or_insert_with(|| (on_own_threads(load).map(Arc::new), Instant::now())).0.clone()
    }
}

/// A `rayon` worker that waits for other work takes on more, such as a document that needs the lock
/// that it holds. So the loading has a pool of its own, and is waited for without `rayon`.
fn on_own_threads<T: Send>(load: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).build();
    let pool = pool.map_err(|cause| Error::caused_by(ErrorKind::Io, cause))?;
    std::thread::scope(|scope| scope.spawn(|| pool.install(load)).join())
        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
