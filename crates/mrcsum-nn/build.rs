//! Compiles `cuda/kernels.cu`: to PTX for a GPU, or for the CPU under the emulator.

fn main() {
    println!("cargo::rerun-if-changed=cuda");
    #[cfg(feature = "cuda")]
    compile_ptx();
    #[cfg(feature = "emulator")]
    cc::Build::new()
        .cpp(true)
        .std("c++17")
        .opt_level(1)
        .flags(["-fno-strict-aliasing", "-Wno-unknown-pragmas"])
        .file("cuda/emulator.cpp")
        .compile("mrcsum_emulator");
}

/// With the compiler and the compute capability that candle's own kernels are built with. The driver
/// compiles PTX for that GPU and any later one, unless it has a suffix such as that of `90a`.
#[cfg(feature = "cuda")]
fn compile_ptx() {
    println!("cargo::rerun-if-env-changed=CUDA_COMPUTE_CAP");
    println!("cargo::rerun-if-env-changed=NVCC");
    let toolkit = cudaforge::CudaToolkit::detect()
        .expect("the `cuda` feature needs the CUDA toolkit: put its nvcc on the PATH");
    let oldest = cudaforge::detect_compute_cap()
        .expect("without a GPU, set CUDA_COMPUTE_CAP, such as 90 for an H100");
    let output = std::path::PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let status = std::process::Command::new(toolkit.nvcc_path)
        .args(["--ptx", "-std=c++17", "-O3", &format!("-arch=compute_{}", oldest.base()), "-o"])
        .arg(output.join("kernels.ptx"))
        .arg("cuda/kernels.cu")
        .status();
    assert!(status.is_ok_and(|status| status.success()), "nvcc could not compile cuda/kernels.cu");
}
