//! Prints how a GPU's layers compare with the CPU's, and how fast they are. See `docs/gpu.md`.

use std::process::ExitCode;

use mrcsum_gpu_check::{Result, check, time};
use mrcsum_nn::{Backend, Device, Kernels, Precision};

const USAGE: &str = "usage: gpu-check [cuda|cuda:N|metal|cpu] [--small]";

fn main() -> ExitCode {
    match run() {
        Ok(true) => return ExitCode::SUCCESS,
        Ok(false) => eprintln!("error: some checks failed"),
        Err(error) => eprintln!("error: {error}"),
    }
    ExitCode::FAILURE
}

/// Returns whether every check passed.
fn run() -> Result<bool> {
    let (mut device, mut small, mut passed) = (Device::Cuda(0), false, true);
    for argument in std::env::args().skip(1) {
        match argument.as_str() {
            "--small" => small = true,
            name => device = name.parse().map_err(|_| USAGE)?,
        }
    }
    let opened = Backend::open(device)?;
    let all =
        [Kernels::Composed, Kernels::Cuda].map(|kernels| opened.clone().with_kernels(kernels));
    let all: Vec<Backend> = all.into_iter().flatten().collect();
    let has_bf16 = all[0]
        .clone()
        .with_precision(Precision::Bf16)
        .inspect_err(|error| println!("{error}"))
        .is_ok();
    let timed = if has_bf16 { Precision::Bf16 } else { Precision::F32 };
    for backend in &all {
        for precision in
            [Precision::F32, Precision::F16].into_iter().chain(has_bf16.then_some(timed))
        {
            let heading = format!("{device}, {:?}, {precision:?}", backend.kernels());
            println!("\n{heading:<40} {:>9} {:>9} {:>9}", "values", "gradients", "limit");
            for one in check(&backend.clone().with_precision(precision)?)? {
                let verdict = if one.passes() { "" } else { "  FAILED" };
                println!(
                    "{:<40} {:>9.1e} {:>9.1e} {:>9.0e}{verdict}",
                    one.name, one.values, one.gradients, one.limit
                );
                passed &= one.passes();
            }
        }
    }
    for backend in all {
        let heading = format!("{device}, {:?}, {timed:?}: milliseconds", backend.kernels());
        println!("\n{heading:<40} {:>9} {:>9}", "inference", "training");
        for one in time(&backend.with_precision(timed)?, small)? {
            println!("{:<40} {:>9.2} {:>9.2}", one.name, one.inference, one.training);
        }
    }
    Ok(passed)
}
