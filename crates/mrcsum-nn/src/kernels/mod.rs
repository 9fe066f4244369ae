//! Arithmetic on slices. Nothing here knows about tensors.

#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
mod amx;
pub(crate) mod attention;
mod attention16;
pub(crate) mod bf16;
pub(crate) mod int8;
mod integer_tile;
pub(crate) mod matmul;
pub(crate) mod rows;
pub(crate) mod simd;
mod tile;
#[cfg(target_arch = "x86_64")]
mod wide_tile;

/// Below this many multiplications, waking another thread costs more than it saves.
const WORTH_A_THREAD: usize = 1 << 21;

/// How many of `rows` to give each thread, when a row takes about `cost` multiplications.
pub(crate) fn rows_per_task(rows: usize, cost: usize) -> usize {
    let tasks = (rows * cost / WORTH_A_THREAD).clamp(1, rayon::current_num_threads());
    rows.div_ceil(tasks).next_multiple_of(tile::ROWS).max(1)
}

/// Makes glibc keep freed activations, where it would hand them back and fault them in again.
///
/// glibc raises its thresholds for mapping and trimming to fit the largest mapped block freed so
/// far, up to 32 MiB. This block is never touched, and other allocators ignore it.
pub(crate) fn keep_freed_memory() {
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| drop(std::hint::black_box(Vec::<u8>::with_capacity(31 << 20))));
}
