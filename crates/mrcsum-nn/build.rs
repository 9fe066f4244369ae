//! Compiles `cuda/kernels.cu`: to PTX for a GPU, or for the CPU under the emulator.

use std::env;
use std::path::PathBuf;
use std::process::Command;

fn main() {
    println!("cargo::rerun-if-changed=cuda");
    if cfg!(feature = "cuda") {
        compile_ptx();
    }
    #[cfg(feature = "emulator")]
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(1)
        .flags(["-fno-strict-aliasing", "-Wno-unknown-pragmas"])
        .file("cuda/emulator.cpp")
        .compile("mrcsum_emulator");
}

/// The driver compiles PTX for whichever GPU it finds, so only the oldest one has to be named.
fn compile_ptx() {
    println!("cargo::rerun-if-env-changed=CUDA_COMPUTE_CAP");
    println!("cargo::rerun-if-env-changed=NVCC");
    let oldest = env::var("CUDA_COMPUTE_CAP").map_or("80".into(), |cap| cap.replace('.', ""));
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let status = Command::new(env::var_os("NVCC").unwrap_or("nvcc".into()))
        .args(["--ptx", "-std=c++17", "-O3", &format!("-arch=compute_{oldest}"), "-o"])
        .arg(output.join("kernels.ptx"))
        .arg("cuda/kernels.cu")
        .status()
        .expect("the `cuda` feature needs the CUDA toolkit: put nvcc on the PATH, or set NVCC");
    assert!(status.success(), "nvcc could not compile cuda/kernels.cu");
}
