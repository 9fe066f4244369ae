//! The innermost loop of the integer products: 6 rows of sums held in registers.
//!
//! Both sides are 32-bit words of four bytes or two 16-bit integers, which one instruction multiplies
//! and adds up. The sums are exact, so every instruction set gives the same.

#![allow(unsafe_code)]

use super::simd::{Dots, dots};
pub(super) use super::tile::{COLUMNS, ROWS};

/// The panels that the widest tile takes at once.
pub(super) const PANELS: usize = 4;

/// The left-hand bytes stand for themselves plus this. Arm multiplies signed bytes by signed ones,
/// and x86 unsigned by signed.
pub(super) const BYTE_OFFSET: u8 = if cfg!(target_arch = "aarch64") { 128 } else { 0 };

/// A word, or a sum, for each of 16 columns.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Words(pub(super) [i32; COLUMNS]);

/// Sets `out` to the products of the [`ROWS`] rows of `a` with each panel of `b`, row after row.
/// A panel has a line for each word of a row.
///
/// The words hold `SHORTS`, or else bytes, of which those of `b` fit [`Dots::largest_weight`].
pub(super) fn multiply<const SHORTS: bool>(a: &[i32], b: &[Words], out: &mut [Words]) {
    in_tiles::<SHORTS, 1>(a, b, out);
}

/// [`multiply`], in steps of `W` words. Two take [narrow](prefers_narrow) weights.
fn in_tiles<const SHORTS: bool, const W: usize>(a: &[i32], b: &[Words], out: &mut [Words]) {
    let (depth, panels) = (a.len() / ROWS, out.len() / ROWS);
    assert!(a.len() == ROWS * depth && out.len() == ROWS * panels && b.len() == panels * depth);
    assert!(depth.is_multiple_of(W));
    let mut panel = 0;
    while panel < panels {
        let (tile, rows, taken): (Tile, _, _) = match (dots(), panels - panel) {
            #[cfg(target_arch = "x86_64")]
            (Dots::Avx512Vnni, PANELS..) => {
                (x86::avx512_vnni::<SHORTS, 1, ROWS, PANELS>, ROWS, PANELS)
            }
            #[cfg(target_arch = "x86_64")]
            (Dots::Avx512Vnni, 2..) => (x86::avx512_vnni::<SHORTS, 1, ROWS, 2>, ROWS, 2),
            #[cfg(target_arch = "x86_64")]
            (Dots::Avx512Vnni, _) => (x86::avx512_vnni::<SHORTS, 1, ROWS, 1>, ROWS, 1),
            #[cfg(target_arch = "x86_64")]
            (Dots::AvxVnni, _) => (x86::avx_vnni::<SHORTS, 1, ROWS, 2>, ROWS, 1),
            // Without VNNI, the products need registers of their own.
            #[cfg(target_arch = "x86_64")]
            (Dots::Avx512Bw, 2..) => (x86::avx512_bw::<SHORTS, W, ROWS, 2>, ROWS, 2),
            #[cfg(target_arch = "x86_64")]
            (Dots::Avx512Bw, _) => (x86::avx512_bw::<SHORTS, W, ROWS, 1>, ROWS, 1),
            #[cfg(target_arch = "x86_64")]
            (Dots::Avx2, _) => (x86::avx2::<SHORTS, W, 3, 2>, 3, 1),
            #[cfg(target_arch = "aarch64")]
            (Dots::Neon, _) if !SHORTS => (arm::neon::<SHORTS, 1, ROWS, 4>, ROWS, 1),
            _ => (portable::<SHORTS>, 1, 1),
        };
        for row in (0..ROWS).step_by(rows) {
            let (a, b) = (&a[row * depth..], &b[panel * depth..]);
            // SAFETY: the CPU has the tile's instructions, and the assertions above leave `rows` rows
            // and `taken` panels in each slice.
            unsafe { tile(a, b, depth, &mut out[row * panels + panel..], panels) };
        }
        panel += taken;
    }
}

/// A product of bytes, as [`multiply`], and the rows that it takes.
pub(super) type Product = (fn(&[i32], &[Words], &mut [Words]), usize);

/// The fastest for any even number of these panels. `is_narrow` vouches for the weights' sums.
#[allow(unused_variables, reason = "only x86 has a choice")]
pub(super) fn for_bytes(depth: usize, panels: usize, is_narrow: bool) -> Product {
    #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
    if super::amx::takes(depth, panels) {
        return (super::amx::multiply, super::amx::ROWS);
    }
    (if is_narrow { in_tiles::<false, 2> } else { multiply::<false> }, ROWS)
}

/// Whether the product gains by narrow weights. In each two words of those, the four in the low halves
/// add up to at most [`NARROW_SUM`] in either sign, and so do the four in the high halves. The products
/// of two words can then be added while they are in 16 bits, which saves an instruction in six.
pub(super) fn prefers_narrow(depth: usize) -> bool {
    dots().adds_in_shorts() && depth.is_multiple_of(2)
}

/// 255 times this fits 16 bits.
pub(super) const NARROW_SUM: f32 = 128.0;

/// Takes `a`, `b`, their depth, `out` and the distance between its rows.
type Tile = unsafe fn(&[i32], &[Words], usize, &mut [Words], usize);

fn portable<const SHORTS: bool>(a: &[i32], b: &[Words], depth: usize, out: &mut [Words], _: usize) {
    let byte = |word: i32, at: i32| word << (24 - 8 * at) >> 24;
    let left = |word, at| if BYTE_OFFSET == 0 { byte(word, at) & 0xff } else { byte(word, at) };
    let mut sums = Words::default();
    for (&a, line) in a[..depth].iter().zip(b) {
        for (sum, &b) in sums.0.iter_mut().zip(&line.0) {
            *sum += match SHORTS {
                true => (a << 16 >> 16) * (b << 16 >> 16) + (a >> 16) * (b >> 16),
                false => (0..4).map(|at| left(a, at) * byte(b, at)).sum(),
            };
        }
    }
    out[0] = sums;
}

/// Defines a [`Tile`] of `R` rows and `V` vectors, in which `$add` adds the products of the `W` words
/// of `$a` and `$b` to `$sum`.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! tile {
    ($name:ident<$shorts:ident>, $features:literal, $vector:ty, $splat:ident, |$sum:ident, $a:ident, $b:ident| $add:expr) => {
        #[target_feature(enable = $features)]
        pub(super) unsafe fn $name<
            const $shorts: bool,
            const W: usize,
            const R: usize,
            const V: usize,
        >(
            a: &[i32],
            b: &[Words],
            depth: usize,
            out: &mut [Words],
            stride: usize,
        ) {
            let in_line = size_of::<Words>() / size_of::<$vector>();
            let (a, b) = (a.as_ptr(), b.as_ptr().cast::<$vector>());
            let mut sums = [[$splat(0); V]; R];
            // SAFETY: the caller vouches for the sizes, and a line is aligned for any vector.
            unsafe {
                for k in (0..depth / W).map(|step| step * W) {
                    let mut line = [[$splat(0); W]; V];
                    for (at, vectors) in line.iter_mut().enumerate() {
                        let first = b.add((at / in_line * depth + k) * in_line + at % in_line);
                        for (word, vector) in vectors.iter_mut().enumerate() {
                            *vector = *first.add(word * in_line);
                        }
                    }
                    for (row, sums) in sums.iter_mut().enumerate() {
                        let mut $a = [$splat(0); W];
                        for (word, vector) in $a.iter_mut().enumerate() {
                            *vector = $splat(*a.add(row * depth + k + word));
                        }
                        for (total, $b) in sums.iter_mut().zip(line) {
                            let $sum = *total;
                            *total = $add;
                        }
                    }
                }
                for (row, sums) in sums.into_iter().enumerate() {
                    out.as_mut_ptr().add(row * stride).cast::<[$vector; V]>().write(sums);
                }
            }
        }
    };
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::*;

    use super::Words;

    tile!(avx512_vnni<SHORTS>, "avx512f,avx512vnni", __m512i, _mm512_set1_epi32, |sum, a, b| {
        let (a, b) = (a[0], b[0]);
        if SHORTS { _mm512_dpwssd_epi32(sum, a, b) } else { _mm512_dpbusd_epi32(sum, a, b) }
    });

    tile!(avx_vnni<SHORTS>, "avx2,avxvnni", __m256i, _mm256_set1_epi32, |sum, a, b| {
        let (a, b) = (a[0], b[0]);
        if SHORTS { _mm256_dpwssd_avx_epi32(sum, a, b) } else { _mm256_dpbusd_avx_epi32(sum, a, b) }
    });

    tile!(avx512_bw<SHORTS>, "avx512f,avx512bw", __m512i, _mm512_set1_epi32, |sum, a, b| {
        let mut halves = _mm512_setzero_si512();
        for (a, b) in a.into_iter().zip(b) {
            halves = _mm512_add_epi16(halves, _mm512_maddubs_epi16(a, b));
        }
        let (a, b) = if SHORTS { (a[0], b[0]) } else { (halves, _mm512_set1_epi16(1)) };
        _mm512_add_epi32(sum, _mm512_madd_epi16(a, b))
    });

    tile!(avx2<SHORTS>, "avx2", __m256i, _mm256_set1_epi32, |sum, a, b| {
        let mut halves = _mm256_setzero_si256();
        for (a, b) in a.into_iter().zip(b) {
            halves = _mm256_add_epi16(halves, _mm256_maddubs_epi16(a, b));
        }
        let (a, b) = if SHORTS { (a[0], b[0]) } else { (halves, _mm256_set1_epi16(1)) };
        _mm256_add_epi32(sum, _mm256_madd_epi16(a, b))
    });
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use std::arch::aarch64::*;
    use std::arch::asm;

    use super::Words;

    // Stable Rust has no intrinsic for this instruction.
    tile!(neon<SHORTS>, "neon,dotprod", int32x4_t, vdupq_n_s32, |sum, a, b| {
        let mut sum = sum;
        asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sum, in(vreg) a[0], in(vreg) b[0],
            options(pure, nomem, nostack, preserves_flags),
        );
        sum
    });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pass::mix;

    #[test]
    fn this_cpus_tiles_give_the_sums_of_plain_loops() {
        fn check<const SHORTS: bool>(depth: usize, panels: usize, is_narrow: bool) {
            // The ends of each range are what could overflow.
            let word = |seed: usize, ends: [i32; 2]| {
                let (bits, terms) = if SHORTS { (16, 2) } else { (8, 4) };
                let term =
                    |at: usize| [ends[0], ends[1], 1, 0][mix((4 * seed + at) as u64) as usize % 4];
                (0..terms).map(|at| (term(at) & ((1 << bits) - 1)) << (bits * at)).sum::<i32>()
            };
            let most = if is_narrow { NARROW_SUM / 4.0 } else { dots().largest_weight() };
            let most = if SHORTS { 4095 } else { most as i32 };
            let left = if SHORTS { [-most, most] } else { [128, 255] };
            let (product, rows): Product =
                if SHORTS { (multiply::<true>, ROWS) } else { for_bytes(depth, panels, is_narrow) };
            let a = Vec::from_iter((0..rows * depth).map(|at| word(at, left)));
            let line = |line| {
                Words(std::array::from_fn(|at| word(999 + line * COLUMNS + at, [-most, most])))
            };
            let (b, mut found) = (
                Vec::from_iter((0..panels * depth).map(line)),
                vec![Words::default(); rows * panels],
            );
            product(&a, &b, &mut found);
            for (at, found) in found.iter().enumerate() {
                let mut expected = [Words::default()];
                portable::<SHORTS>(
                    &a[at / panels * depth..],
                    &b[at % panels * depth..],
                    depth,
                    &mut expected,
                    1,
                );
                assert_eq!(found.0, expected[0].0);
            }
        }
        for (depth, panels) in [(1, 1), (16, 2), (7, 7), (33, 9), (48, 6)] {
            check::<false>(depth, panels, false);
            check::<false>(depth, panels, prefers_narrow(depth));
            check::<true>(depth, panels, false);
        }
    }
}
