//! The Rust call that the Python package wraps, for `peers/python_speed.py`.
//!
//! It answers each line `{"summarize": [TEXT, ...]}` with the seconds that the model took for them.

use std::collections::BTreeMap;
use std::error::Error;
use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use mrcsum::{Length, Model};

fn main() -> Result<(), Box<dyn Error>> {
    let model = Model::load(std::env::args_os().nth(1).ok_or("usage: summary-worker MODEL")?)?;
    for line in std::io::stdin().lines() {
        let request: BTreeMap<String, Vec<String>> = serde_json::from_str(&line?)?;
        let started = Instant::now();
        for text in request.values().flatten() {
            black_box(model.summarize_text(text, Length::Sentences(3))?.to_string());
        }
        writeln!(std::io::stdout(), "{}", started.elapsed().as_secs_f64())?;
    }
    Ok(())
}
