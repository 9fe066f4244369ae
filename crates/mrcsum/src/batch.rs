//! Working through a corpus on all threads, in order and in bounded memory.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use mrcsum_core::Result;
use mrcsum_formats::Entry;
use rayon::prelude::*;

/// Groups grow while they take less than this, so that slow models still give output steadily.
const GROUP_TIME: Duration = Duration::from_secs(1);
const MAX_GROUP: usize = 256;
/// No more entries are read ahead once this many bytes are waiting.
const GROUP_BYTES: usize = 4 << 20;

/// The results of `work` on `entries`, computed on all threads and given in input order.
///
/// A bounded number of entries is in memory at a time, however long the input is, and none waits
/// for a later one to arrive. An entry that could not be read gives its error.
pub fn map_in_order<T: Send>(
    entries: impl IntoIterator<Item = Result<Entry>, IntoIter: Send + 'static>,
    work: impl Fn(Entry) -> Result<T> + Sync,
) -> impl Iterator<Item = Result<T>> {
    map_groups(entries, move |group| {
        group.into_par_iter().with_max_len(1).map(|entry| work(entry?)).collect()
    })
}

/// The results of `work` on groups of the entries that have arrived.
pub(crate) fn map_groups<T>(
    entries: impl IntoIterator<Item = Result<Entry>, IntoIter: Send + 'static>,
    mut work: impl FnMut(Vec<Result<Entry>>) -> Vec<T>,
) -> impl Iterator<Item = T> {
    let (mut feed, mut size) = (Feed::new(entries.into_iter()), 2 * rayon::current_num_threads());
    let next = move || {
        let (group, started) = (feed.take(size)?, Instant::now());
        let (is_full, results) = (group.len() == size, work(group));
        if is_full && started.elapsed() < GROUP_TIME && size < MAX_GROUP {
            size *= 2;
        }
        Some(results)
    };
    std::iter::from_fn(next).flatten()
}

/// Entries that a thread of their own reads ahead. That thread is not waited for when the feed is
/// dropped, since it may be blocked on a pipe.
struct Feed {
    shared: Arc<Shared>,
    reader: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
}

#[derive(Default)]
struct Queue {
    entries: VecDeque<Result<Entry>>,
    bytes: usize,
    /// Whether either side is gone.
    is_closed: bool,
}

impl Shared {
    fn wait_while(&self, waits: impl Fn(&Queue) -> bool) -> MutexGuard<'_, Queue> {
        let queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        let queue = self.changed.wait_while(queue, |queue| !queue.is_closed && waits(queue));
        // The other side wakes only when this guard is dropped, and then sees what was changed.
        self.changed.notify_all();
        queue.unwrap_or_else(PoisonError::into_inner)
    }
}

fn size(entry: &Result<Entry>) -> usize {
    entry.as_ref().map_or(0, Entry::size)
}

impl Feed {
    fn new(entries: impl Iterator<Item = Result<Entry>> + Send + 'static) -> Self {
        let shared = Arc::<Shared>::default();
        // The reader's end is a feed too, so that even a panic closes the queue.
        let other = Self { shared: shared.clone(), reader: None };
        let read = move || {
            let other = other;
            for entry in entries {
                let mut queue = (other.shared).wait_while(|queue| {
                    queue.entries.len() >= MAX_GROUP || queue.bytes >= GROUP_BYTES
                });
                if queue.is_closed {
                    break;
                }
                queue.bytes += size(&entry);
                queue.entries.push_back(entry);
            }
        };
        Self { shared, reader: Some(std::thread::spawn(read)) }
    }

    /// Waits for an entry, and takes up to `most`.
    fn take(&mut self, most: usize) -> Option<Vec<Result<Entry>>> {
        let mut queue = self.shared.wait_while(|queue| queue.entries.is_empty());
        let count = most.min(queue.entries.len());
        let group: Vec<_> = queue.entries.drain(..count).collect();
        queue.bytes -= group.iter().map(size).sum::<usize>();
        drop(queue);
        if group.is_empty() {
            self.reader.take()?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            return None;
        }
        Some(group)
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.shared.wait_while(|_| false).is_closed = true;
    }
}
