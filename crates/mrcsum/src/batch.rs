use std::time::{Duration, Instant};

use mrcsum_core::Result;
use mrcsum_formats::Entry;
use rayon::prelude::*;

/// Groups grow while they take less than this, so that slow models still give output steadily.
const GROUP_TIME: Duration = Duration::from_secs(1);
const MAX_GROUP: usize = 256;
/// A group takes no more entries once it has this many bytes.
const GROUP_BYTES: usize = 4 << 20;

/// Runs `work` on `entries` on all threads, and hands the results to `emit` in input order.
///
/// A bounded group of entries is in memory at a time, however long the input is. An entry that
/// could not be read reaches `emit` as its error. An error from `emit` ends the run.
pub fn map_in_order<T: Send, E>(
    entries: impl IntoIterator<Item = Result<Entry>>,
    work: impl Fn(Entry) -> Result<T> + Sync,
    mut emit: impl FnMut(Result<T>) -> Result<(), E>,
) -> Result<(), E> {
    let mut entries = entries.into_iter().fuse();
    let mut size = 2 * rayon::current_num_threads();
    loop {
        let (mut group, mut bytes) = (Vec::new(), 0);
        while group.len() < size && bytes < GROUP_BYTES {
            let Some(entry) = entries.next() else { break };
            bytes += entry.as_ref().map_or(0, Entry::size);
            group.push(entry);
        }
        if group.is_empty() {
            return Ok(());
        }
        let started = Instant::now();
        let results: Vec<_> =
            group.into_par_iter().with_max_len(1).map(|entry| work(entry?)).collect();
        if started.elapsed() < GROUP_TIME && size < MAX_GROUP {
            size *= 2;
        }
        results.into_iter().try_for_each(&mut emit)?;
    }
}
