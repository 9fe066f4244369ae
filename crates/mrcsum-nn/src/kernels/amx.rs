//! Products of bytes on Intel's matrix unit, which gives the same sums as the other tiles.

#![allow(unsafe_code)]

use std::arch::asm;
use std::ffi::c_long;
use std::sync::LazyLock;

use super::integer_tile::Words;
use super::simd::{Dots, ceiling, dots};

/// A register has this many lines of 64 bytes.
const LINES: usize = 16;
/// Two registers of rows meet two panels at a time.
pub(super) const ROWS: usize = 2 * LINES;

/// Palette 1, with all eight registers at their full size.
static SHAPES: [u8; 64] = {
    let (mut shapes, mut register) = ([0; 64], 0);
    shapes[0] = 1;
    while register < 8 {
        (shapes[16 + 2 * register], shapes[48 + register]) = (64, LINES as u8);
        register += 1;
    }
    shapes
};

/// Whether [`multiply`] can run here, on so many words a row and so many panels.
pub(super) fn takes(depth: usize, panels: usize) -> bool {
    unsafe extern "C" {
        fn syscall(number: c_long, ...) -> c_long;
    }
    static GRANTED: LazyLock<bool> = LazyLock::new(|| {
        const AMX_INT8: u32 = 1 << 25;
        let [arch_prctl, request, tile_data]: [c_long; 3] = [158, 0x1023, 18];
        dots() == Dots::Avx512Vnni
            && ceiling() != "avx512"
            && std::arch::x86_64::__cpuid_count(7, 0).edx & AMX_INT8 != 0
            // SAFETY: it takes no pointer. Linux saves these registers only for a process that asks.
            && unsafe { syscall(arch_prctl, request, tile_data) } == 0
    });
    depth > 0 && depth.is_multiple_of(LINES) && panels.is_multiple_of(2) && *GRANTED
}

/// As [`super::integer_tile::multiply`] on bytes, for this module's [`ROWS`].
pub(super) fn multiply(a: &[i32], b: &[Words], out: &mut [Words]) {
    let (depth, panels) = (a.len() / ROWS, out.len() / ROWS);
    assert!(takes(depth, panels) && panels > 0 && b.len() == panels * depth);
    // SAFETY: the process may use the unit, and every line read or written is within the sizes above.
    // Stable Rust has no intrinsics for it. The block leaves the registers as it found them: unset.
    unsafe {
        asm!(
            "ldtilecfg [{at}]",
            "2:",
            "tilezero tmm0", "tilezero tmm1", "tilezero tmm2", "tilezero tmm3",
            "xor {at:e}, {at:e}",
            "3:",
            "lea {place}, [{a} + {at}]",
            "tileloadd tmm4, [{place} + {row}]",
            "tileloaddt1 tmm6, [{b} + {line}]",
            "tdpbusd tmm0, tmm4, tmm6",
            "lea {place}, [{b} + {panel}]",
            "tileloaddt1 tmm7, [{place} + {line}]",
            "tdpbusd tmm1, tmm4, tmm7",
            // 16 rows of `a` are as long as a panel.
            "lea {place}, [{a} + {panel}]",
            "add {place}, {at}",
            "tileloadd tmm5, [{place} + {row}]",
            "tdpbusd tmm2, tmm5, tmm6",
            "tdpbusd tmm3, tmm5, tmm7",
            "add {b}, 1024",
            "add {at}, 64",
            "cmp {at}, {row}",
            "jb 3b",
            "tilestored [{out} + {stride}], tmm0",
            "tilestored [{out} + {stride} + 64], tmm1",
            "imul {place}, {stride}, 16",
            "add {place}, {out}",
            "tilestored [{place} + {stride}], tmm2",
            "tilestored [{place} + {stride} + 64], tmm3",
            "add {b}, {panel}",
            "add {out}, 128",
            "cmp {b}, {end}",
            "jb 2b",
            "tilerelease",
            at = inout(reg) SHAPES.as_ptr() => _,
            place = out(reg) _,
            a = in(reg) a.as_ptr(),
            b = inout(reg) b.as_ptr() => _,
            end = in(reg) b.as_ptr_range().end,
            out = inout(reg) out.as_mut_ptr() => _,
            row = in(reg) depth * size_of::<i32>(),
            line = in(reg) size_of::<Words>(),
            panel = in(reg) depth * size_of::<Words>(),
            stride = in(reg) panels * size_of::<Words>(),
            options(nostack),
        );
    }
}
