//! The target that `FUZZ_TARGET` names, under libFuzzer. `tests/fuzz/run` builds and starts it.

#![no_main]

use std::sync::LazyLock;

static TARGET: LazyLock<String> = LazyLock::new(|| std::env::var("FUZZ_TARGET").expect("a target"));

/// libFuzzer's hook aborts at any panic. One in another crate's parser counts only if it gets out.
fn abort_at_our_own_panics() {
    let abort = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if info.location().is_none_or(|place| !place.file().starts_with('/')) {
            abort(info);
        }
    }));
}

libfuzzer_sys::fuzz_target!(init: abort_at_our_own_panics(), |data: &[u8]| {
    mrcsum_fuzz::run(&TARGET, data);
});
