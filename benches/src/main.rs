//! mrcsum's side of the comparisons in `peers/`.
//!
//! It answers each JSON line on standard input with one on standard output, so that a script can
//! interleave its runs with a peer's.

mod peak;

use std::error::Error;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

use mrcsum::encoder::{Encoders, Setup, Tuning};
use mrcsum::nn::{AdamW, Backend, Params, Pass, Precision, Sequence};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Request {
    Tokenize(String),
    States(Input),
    /// The seconds of a forward pass.
    Forward(Input),
    /// The seconds of a forward and a backward pass with dropout, and an AdamW step.
    Train(Input),
    /// The GFLOP/s of this many threads that do nothing but multiply and add.
    Peak(usize),
}

#[derive(Deserialize)]
struct Input {
    tokens: Vec<u32>,
    globals: Vec<usize>,
}

impl Input {
    fn batch(self) -> [Sequence; 1] {
        [Sequence::new(self.tokens).with_globals(self.globals)]
    }
}

struct Worker {
    encoders: Encoders,
    optimizer: AdamW,
    steps: u64,
}

impl Worker {
    fn answer(&mut self, request: Request) -> Result<Value, Box<dyn Error>> {
        let (encoder, started) = (self.encoders.first(), Instant::now());
        match request {
            Request::Tokenize(text) => return Ok(json!(encoder.tokenize(&text)?)),
            Request::Peak(threads) => return Ok(json!(peak::gflops(threads))),
            Request::States(input) => {
                return Ok(json!(
                    encoder.encode(&input.batch(), Pass::INFERENCE)?.to_vec2::<f32>()?
                ));
            }
            Request::Forward(input) => drop(encoder.encode(&input.batch(), Pass::INFERENCE)?),
            Request::Train(input) => {
                self.steps += 1;
                let loss = encoder
                    .encode(&input.batch(), Pass::training(self.steps))?
                    .sqr()?
                    .mean_all()?;
                self.optimizer.accumulate(&loss.backward()?, 1.0)?;
                self.optimizer.step(self.optimizer.gradient_norm()?.recip().min(1.0), |_| 1e-5)?;
            }
        }
        Ok(json!(started.elapsed().as_secs_f64()))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let usage = "usage: peer-worker ENCODER [--int8] [--auto] [--train] [--checkpointing]";
    let folder: PathBuf = std::env::args_os().nth(1).ok_or(usage)?.into();
    let has = |flag: &str| std::env::args_os().any(|argument| argument == flag);
    let precision = if has("--auto") { Precision::Auto } else { Precision::F32 };
    let params = Params::new().with_trainable(has("--train")).with_int8(has("--int8"));
    let params = params.with_backend(&Backend::default().with_precision(precision)?);
    let mut setup = Setup::from(if has("--train") { Tuning::Full } else { Tuning::Frozen });
    setup.gradient_checkpointing = has("--checkpointing");
    let encoders = Encoders::load(&folder, setup, &params, None)?;
    let mut worker =
        Worker { encoders, optimizer: AdamW::new(&params.variables(), 0.01)?, steps: 0 };
    for line in std::io::stdin().lines() {
        let answer = worker.answer(serde_json::from_str(&line?)?)?;
        writeln!(std::io::stdout(), "{answer}")?;
    }
    Ok(())
}
