//! The innermost loop of the matrix product under AVX-512: 6 rows of up to 4 panels at once.
//!
//! Each sum has the terms and the order that it has under AVX2, and so the same bits.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::array::from_fn;

use super::tile::{COLUMNS, Line, ROWS, Strip};

/// The most panels: their sums take 24 of the 32 registers.
const PANELS: usize = 4;

/// [`tile::multiply`](super::tile::multiply) for the first few of `count` whole panels side by side,
/// each given by `panel` and `start`. Returns how many it took, which is 0 without AVX-512.
#[inline]
pub(super) fn multiply<'a>(
    strip: Strip<'_>,
    count: usize,
    panel: impl Fn(usize) -> &'a [Line],
    start: impl Fn(usize) -> Option<Line>,
    out: &mut [f32],
    stride: usize,
) -> usize {
    if strip.rows < ROWS || count < 2 || super::simd::vector_bits() < 512 {
        return 0;
    }
    // SAFETY: the CPU has AVX-512.
    unsafe {
        match count {
            2 => avx512::<2>(strip, from_fn(panel), from_fn(start), out, stride),
            3 => avx512::<3>(strip, from_fn(panel), from_fn(start), out, stride),
            _ => avx512::<PANELS>(strip, from_fn(panel), from_fn(start), out, stride),
        }
    }
    count.min(PANELS)
}

#[target_feature(enable = "avx512f")]
fn avx512<const P: usize>(
    strip: Strip<'_>,
    panels: [&[Line]; P],
    starts: [Option<Line>; P],
    out: &mut [f32],
    stride: usize,
) {
    let depth = panels[0].len();
    assert!(depth > 0 && panels.iter().all(|panel| panel.len() == depth));
    assert!((ROWS - 1) * strip.row_stride + (depth - 1) * strip.step < strip.values.len());
    assert!((ROWS - 1) * stride + P * COLUMNS <= out.len());

    let (out, mut a) = (out.as_mut_ptr(), strip.values.as_ptr());
    // SAFETY: the assertions bound every access, and a `Line` is aligned for one 64-byte load.
    unsafe {
        let mut sums = [[_mm512_setzero_ps(); P]; ROWS];
        for (row, sums) in sums.iter_mut().enumerate() {
            for (index, sum) in sums.iter_mut().enumerate() {
                *sum = match &starts[index] {
                    Some(line) => _mm512_load_ps(line.0.as_ptr()),
                    None => _mm512_loadu_ps(out.add(row * stride + index * COLUMNS)),
                };
            }
        }
        for k in 0..depth {
            let mut b = [_mm512_setzero_ps(); P];
            for (b, panel) in b.iter_mut().zip(panels) {
                *b = _mm512_load_ps(panel.as_ptr().add(k).cast());
            }
            for (row, sums) in sums.iter_mut().enumerate() {
                let a = _mm512_set1_ps(*a.add(row * strip.row_stride));
                for (sum, b) in sums.iter_mut().zip(b) {
                    *sum = _mm512_fmadd_ps(a, b, *sum);
                }
            }
            a = a.wrapping_add(strip.step);
        }
        for (row, sums) in sums.iter().enumerate() {
            for (index, &sum) in sums.iter().enumerate() {
                _mm512_storeu_ps(out.add(row * stride + index * COLUMNS), sum);
            }
        }
    }
}
