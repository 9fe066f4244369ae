//! mrcsum's side of the comparisons in `peers/`.
//!
//! It loads the encoder in the folder given, then answers each JSON line on standard input with one
//! on standard output, so that a script can interleave its runs with a peer's.

use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use mrcsum::encoder::{Transformer, Tuning};
use mrcsum::nn::{Encoder, Params, Pass, Sequence};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Tokenize(String),
    States(Vec<u32>),
    Forward(Vec<u32>),
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder: PathBuf = std::env::args_os().nth(1).ok_or("usage: peer-worker ENCODER")?.into();
    let encoder = Transformer::load(&folder, Tuning::Frozen, &Params::new())?;
    for line in std::io::stdin().lines() {
        let request = serde_json::from_str(&line?)?;
        let started = Instant::now();
        let answer = match request {
            Request::Tokenize(text) => json!(encoder.tokenize(&text)?),
            Request::States(tokens) => {
                json!(encoder.encode(&[Sequence::new(tokens)], Pass::INFERENCE)?.to_vec2::<f32>()?)
            }
            Request::Forward(tokens) => {
                encoder.encode(&[Sequence::new(tokens)], Pass::INFERENCE)?;
                json!(started.elapsed().as_secs_f64())
            }
        };
        writeln!(std::io::stdout(), "{answer}")?;
    }
    Ok(())
}
