//! Other crates' parsers may panic on a damaged file. That must cost the file, not the batch.

use std::cell::Cell;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps the panic hook from printing the panics that a reader turns into errors. All others reach
/// the hook that was there. It is for a program to call once, at its start.
pub fn silence_parser_panics() {
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if !IS_GUARDED.get() {
            hook(info);
        }
    }));
}

/// Runs `parse`. A panic in it is an error about `format`, unless its payload is an error itself.
#[cfg(any(feature = "html", feature = "parquet", feature = "pdf"))]
pub(crate) fn guarded<T>(format: &str, parse: impl FnOnce() -> T) -> mrcsum_core::Result<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse));
    IS_GUARDED.set(was_guarded);
    result.map_err(|payload| match payload.downcast() {
        Ok(error) => *error,
        Err(_) => crate::invalid(format!("the {format} is damaged, and its parser gave up")),
    })
}
