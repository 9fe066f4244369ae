//! The `mrcsum` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    keep_candle_on_our_threads();
    mrcsum_cli::main(std::env::args_os()).into()
}

/// candle's own threads, which sum gradients, spin on the cores that ours are working on.
#[allow(unsafe_code)]
fn keep_candle_on_our_threads() {
    // SAFETY: `main` calls this first, when there is no other thread to read the environment.
    unsafe { std::env::set_var("CANDLE_NUM_THREADS", "1") };
}
