//! Tests through the public API, in one binary so that candle is linked once.

mod backends;
mod baselines;
mod batch;
mod checkpoints;
mod corpora;
mod documents;
mod encoder;
mod evaluation;
mod formats;
mod head;
mod kernels;
mod keybert;
mod languages;
mod model_folders;
mod oracle;
mod queries;
mod rouge;
mod selection;
mod sentences;
mod shipped;
mod structure;
mod trainer;
mod training;
mod tstr;
mod windows;

use proptest::test_runner::{Config, RngSeed};

/// The same `cases` on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// Asserts that `result` failed with a message that has all of `parts`.
#[track_caller]
fn assert_fails<T, E: std::fmt::Display>(result: Result<T, E>, parts: &[&str]) {
    let Err(error) = result else { panic!("expected an error about {parts:?}") };
    let message = error.to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

/// A copy of a fixture folder that a test may damage.
fn copy_of(name: &str) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    for file in mrcsum_tests::fixture(name).read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
    }
    copy
}

#[track_caller]
fn edit(path: &std::path::Path, from: &str, to: &str) {
    let text = std::fs::read_to_string(path).unwrap();
    assert!(text.contains(from), "{} lacks {from}", path.display());
    std::fs::write(path, text.replace(from, to)).unwrap();
}
