//! The machine's peak in f32 arithmetic under AVX2, for the encoder's GFLOP/s to be set beside.

#![allow(unsafe_code)]

/// The best of a few timings, or `None` on a CPU without AVX2 and FMA.
#[cfg(target_arch = "x86_64")]
pub(crate) fn gflops(threads: usize) -> Option<f64> {
    use std::arch::x86_64::{_mm256_fmadd_ps, _mm256_set1_ps};
    use std::hint::black_box;

    const ROUNDS: usize = 50_000_000;
    /// Enough independent sums to hide the instruction's latency.
    const SUMS: usize = 12;

    #[target_feature(enable = "avx2,fma")]
    fn spin() {
        let factor = _mm256_set1_ps(black_box(0.5));
        let mut sums = black_box([factor; SUMS]);
        for _ in 0..ROUNDS {
            for sum in &mut sums {
                *sum = _mm256_fmadd_ps(*sum, factor, factor);
            }
        }
        black_box(sums);
    }

    if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
        return None;
    }
    let measure = |_| {
        let started = std::time::Instant::now();
        // SAFETY: the CPU has the features that `spin` is compiled for.
        let spin = || unsafe { spin() };
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(spin))));
        (threads * ROUNDS * SUMS * 16) as f64 / started.elapsed().as_secs_f64() / 1e9
    };
    (0..5).map(measure).reduce(f64::max)
}

#[cfg(not(target_arch = "x86_64"))]
pub(crate) fn gflops(_: usize) -> Option<f64> {
    None
}
