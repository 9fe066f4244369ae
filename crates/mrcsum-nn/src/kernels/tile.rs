//! The innermost loop of the matrix product: up to 6 x 16 sums held in registers.

#![allow(unsafe_code)]

use super::simd::{BASELINE_FMA, fma};

pub(crate) const ROWS: usize = 6;
pub(crate) const COLUMNS: usize = 16;

/// One cache line of the right-hand matrix.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(crate) struct Line(pub(crate) [f32; COLUMNS]);

/// Up to [`ROWS`] rows of the left-hand matrix.
#[derive(Clone, Copy)]
pub(super) struct Strip<'a> {
    pub(super) values: &'a [f32],
    pub(super) rows: usize,
    pub(super) row_stride: usize,
    pub(super) step: usize,
}

/// Sets `out`, whose rows are `stride` apart, to `start + strip * panel`.
/// Without a `start` it adds to `out`.
#[inline]
pub(super) fn multiply(
    strip: Strip<'_>,
    panel: &[Line],
    start: Option<&Line>,
    out: &mut [f32],
    stride: usize,
) {
    let last_row = strip.rows - 1;
    assert!(last_row < ROWS && !panel.is_empty());
    assert!(last_row * strip.row_stride + (panel.len() - 1) * strip.step < strip.values.len());
    assert!(last_row * stride + COLUMNS <= out.len());

    #[cfg(target_arch = "x86_64")]
    if super::simd::has_avx2() {
        let kernels = [avx2::<1>, avx2::<2>, avx2::<3>, avx2::<4>, avx2::<5>, avx2::<6>];
        // SAFETY: the CPU has AVX2 and FMA, and the assertions above bound every access.
        return unsafe { kernels[last_row](strip, panel, start, out, stride) };
    }
    #[cfg(target_arch = "aarch64")]
    if std::arch::is_aarch64_feature_detected!("neon") {
        let kernels = [neon::<1>, neon::<2>, neon::<3>, neon::<4>, neon::<5>, neon::<6>];
        // SAFETY: the CPU has NEON, and the assertions above bound every access.
        return unsafe { kernels[last_row](strip, panel, start, out, stride) };
    }
    // Sixteen 128-bit registers hold three rows of sums.
    let kernels = [portable::<1>, portable::<2>, portable::<3>];
    for row in (0..strip.rows).step_by(kernels.len()) {
        let part = Strip { values: &strip.values[row * strip.row_stride..], ..strip };
        let kernel = kernels[kernels.len().min(strip.rows - row) - 1];
        kernel(part, panel, start, &mut out[row * stride..], stride);
    }
}

fn portable<const R: usize>(
    strip: Strip<'_>,
    panel: &[Line],
    start: Option<&Line>,
    out: &mut [f32],
    stride: usize,
) {
    let mut sums: [[f32; COLUMNS]; R] = std::array::from_fn(|row| match start {
        Some(line) => line.0,
        None => std::array::from_fn(|column| out[row * stride + column]),
    });
    for (k, line) in panel.iter().enumerate() {
        for (row, sums) in sums.iter_mut().enumerate() {
            let a = strip.values[row * strip.row_stride + k * strip.step];
            for (sum, &b) in sums.iter_mut().zip(&line.0) {
                *sum = fma::<BASELINE_FMA>(a, b, *sum);
            }
        }
    }
    for (row, sums) in sums.iter().enumerate() {
        out[row * stride..][..COLUMNS].copy_from_slice(sums);
    }
}

/// # Safety
///
/// The CPU must have AVX2 and FMA. `strip` must hold `R` rows of `panel.len()` values, and `out`
/// `R` rows of [`COLUMNS`].
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2,fma")]
unsafe fn avx2<const R: usize>(
    strip: Strip<'_>,
    panel: &[Line],
    start: Option<&Line>,
    out: &mut [f32],
    stride: usize,
) {
    use std::arch::x86_64::*;
    /// How many lines ahead to ask for the panel, which comes from the second-level cache.
    const AHEAD: usize = 8;

    let out = out.as_mut_ptr();
    let mut a = strip.values.as_ptr();
    // SAFETY: the caller vouches for the sizes, and a `Line` is aligned for two 32-byte loads.
    unsafe {
        let mut sums = [[_mm256_setzero_ps(); 2]; R];
        for (row, sums) in sums.iter_mut().enumerate() {
            let from = start.map_or(out.add(row * stride).cast_const(), |line| line.0.as_ptr());
            *sums = [_mm256_loadu_ps(from), _mm256_loadu_ps(from.add(8))];
        }
        let mut step = |line: &Line| {
            let b = line.0.as_ptr();
            _mm_prefetch::<_MM_HINT_T0>(b.wrapping_add(AHEAD * COLUMNS).cast());
            let (left, right) = (_mm256_load_ps(b), _mm256_load_ps(b.add(8)));
            for (row, sums) in sums.iter_mut().enumerate() {
                let a = _mm256_set1_ps(*a.add(row * strip.row_stride));
                *sums = [_mm256_fmadd_ps(a, left, sums[0]), _mm256_fmadd_ps(a, right, sums[1])];
            }
            a = a.wrapping_add(strip.step);
        };
        let (fours, rest) = panel.as_chunks::<4>();
        for [first, second, third, fourth] in fours {
            step(first);
            step(second);
            step(third);
            step(fourth);
        }
        rest.iter().for_each(step);
        for (row, sums) in sums.iter().enumerate() {
            _mm256_storeu_ps(out.add(row * stride), sums[0]);
            _mm256_storeu_ps(out.add(row * stride + 8), sums[1]);
        }
    }
}

/// # Safety
///
/// The CPU must have NEON. `strip` must hold `R` rows of `panel.len()` values, and `out` `R` rows of
/// [`COLUMNS`].
#[cfg(target_arch = "aarch64")]
#[target_feature(enable = "neon")]
unsafe fn neon<const R: usize>(
    strip: Strip<'_>,
    panel: &[Line],
    start: Option<&Line>,
    out: &mut [f32],
    stride: usize,
) {
    use std::arch::aarch64::*;

    let (out, a) = (out.as_mut_ptr(), strip.values.as_ptr());
    // SAFETY: the caller vouches for the sizes, and a `Line` is four vectors.
    unsafe {
        let load = |from: *const f32| from.cast::<[float32x4_t; 4]>().read_unaligned();
        let mut sums: [_; R] = std::array::from_fn(|row| {
            load(start.map_or(out.add(row * stride).cast_const(), |line| line.0.as_ptr()))
        });
        for (k, line) in panel.iter().enumerate() {
            let line = load(line.0.as_ptr());
            for (row, sums) in sums.iter_mut().enumerate() {
                let a = *a.add(row * strip.row_stride + k * strip.step);
                for (sum, b) in sums.iter_mut().zip(line) {
                    *sum = vfmaq_n_f32(*sum, b, a);
                }
            }
        }
        for (row, sums) in sums.into_iter().enumerate() {
            out.add(row * stride).cast::<[float32x4_t; 4]>().write_unaligned(sums);
        }
    }
}
