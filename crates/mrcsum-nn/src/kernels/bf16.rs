//! The matrix product in bf16 with sums in f32, which AVX-512 BF16 does at twice the rate of f32.

#![allow(unsafe_code)]

use half::bf16;
use rayon::prelude::*;

use super::rows_per_task;
use super::tile::ROWS;

/// The columns that are summed at once: four registers.
const BLOCK: usize = 64;

/// Whether this CPU has the instructions.
pub(crate) fn is_available() -> bool {
    #[cfg(target_arch = "x86_64")]
    return super::simd::vector_bits() == 512 && is_x86_feature_detected!("avx512bf16");
    #[cfg(not(target_arch = "x86_64"))]
    false
}

/// Two consecutive terms of each column of a block, as the instruction takes them.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Pairs([[bf16; 2]; BLOCK]);

/// A right-hand matrix, block by block.
pub(crate) struct Rounded {
    pairs: Vec<Pairs>,
    depth: usize,
    columns: usize,
}

impl Rounded {
    /// The matrix with these columns, if this CPU can multiply by it and by its transpose.
    pub(crate) fn from_columns(columns: &[&[f32]], depth: usize) -> Option<Self> {
        let fits = |size: usize| size > 0 && size.is_multiple_of(BLOCK);
        (is_available() && fits(depth) && fits(columns.len()))
            .then(|| Self::from_fn(depth, columns.len(), |k, at| bf16::from_f32(columns[at][k])))
    }

    fn from_fn(depth: usize, columns: usize, value: impl Fn(usize, usize) -> bf16) -> Self {
        let pairs = |index: usize| {
            let (first, k) = (index / (depth / 2) * BLOCK, index % (depth / 2) * 2);
            Pairs(std::array::from_fn(|at| [value(k, first + at), value(k + 1, first + at)]))
        };
        Self { pairs: (0..depth / 2 * columns / BLOCK).map(pairs).collect(), depth, columns }
    }

    pub(crate) fn transposed(&self) -> Self {
        Self::from_fn(self.columns, self.depth, |at, k| {
            self.pairs[at / BLOCK * (self.depth / 2) + k / 2].0[at % BLOCK][k % 2]
        })
    }

    /// `bias + x * self` on all threads. `finish` sees each thread's rows while they are in its cache.
    pub(crate) fn product(
        &self,
        x: &[f32],
        bias: Option<&[f32]>,
        finish: impl Fn(&mut [f32]) + Sync,
    ) -> Vec<f32> {
        let Self { depth, columns, .. } = *self;
        let count = x.len() / depth;
        let mut out = vec![0.0; count.next_multiple_of(ROWS) * columns];
        let rows = rows_per_task(count, depth * columns);
        out.par_chunks_mut(rows * columns).zip(x.par_chunks(rows * depth)).for_each(|(out, x)| {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: a `Rounded` is only made where the CPU has the instructions.
            unsafe {
                avx512::multiply(x, self, bias, out);
            }
            #[cfg(not(target_arch = "x86_64"))]
            let _ = (x, bias);
            finish(out);
        });
        out.truncate(count * columns);
        out
    }
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    use super::{BLOCK, Pairs, ROWS, Rounded};

    /// `out` has whole strips of [`ROWS`], and `x` may end within the last.
    #[target_feature(enable = "avx512f,avx512bf16")]
    pub(super) fn multiply(x: &[f32], b: &Rounded, bias: Option<&[f32]>, out: &mut [f32]) {
        let steps = b.depth / 2;
        let mut a = vec![0; out.len() / b.columns * steps];
        for (pairs, values) in a.as_chunks_mut().0.iter_mut().zip(x.as_chunks().0) {
            // SAFETY: all of these types are plain bits of the same size.
            unsafe {
                let [low, high] = transmute::<[f32; 32], [__m512; 2]>(*values);
                *pairs = transmute::<__m512bh, [i32; 16]>(_mm512_cvtne2ps_pbh(high, low));
            }
        }
        for (block, pairs) in b.pairs.chunks(steps).enumerate() {
            let start = bias.map_or([0.0; BLOCK], |bias| bias.as_chunks().0[block]);
            for (a, out) in a.chunks(ROWS * steps).zip(out.chunks_mut(ROWS * b.columns)) {
                tile(a, pairs, &start, &mut out[block * BLOCK..], b.columns);
            }
        }
    }

    #[target_feature(enable = "avx512f,avx512bf16")]
    fn tile(a: &[i32], b: &[Pairs], start: &[f32; BLOCK], out: &mut [f32], stride: usize) {
        assert!(a.len() == ROWS * b.len() && (ROWS - 1) * stride + BLOCK <= out.len());
        // SAFETY: the assertion bounds every access, and the types are plain bits of the same size.
        unsafe {
            let mut sums = [transmute::<[f32; BLOCK], [__m512; 4]>(*start); ROWS];
            for (step, &pairs) in b.iter().enumerate() {
                let lines = transmute::<Pairs, [__m512bh; 4]>(pairs);
                for (row, sums) in sums.iter_mut().enumerate() {
                    let pair = _mm512_set1_epi32(*a.get_unchecked(row * b.len() + step));
                    for (sum, line) in sums.iter_mut().zip(lines) {
                        *sum = _mm512_dpbf16_ps(*sum, transmute::<__m512i, __m512bh>(pair), line);
                    }
                }
            }
            for (row, sums) in sums.iter().enumerate() {
                for (index, &sum) in sums.iter().enumerate() {
                    _mm512_storeu_ps(out.as_mut_ptr().add(row * stride + index * 16), sum);
                }
            }
        }
    }
}
