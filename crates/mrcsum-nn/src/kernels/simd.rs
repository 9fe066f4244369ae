//! Choosing SIMD instructions at run time.

/// The widest vectors to use, in bits: 512 for AVX-512, 256 for AVX2 with FMA, or else 0.
///
/// `MRCSUM_SIMD` lowers it to `avx512` (without AMX), `avx512bw` (without VNNI), `avxvnni`, `avx2` or
/// `portable`, so that every path can be tested here.
#[cfg(target_arch = "x86_64")]
pub(crate) fn vector_bits() -> usize {
    static FOUND: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
        let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        match &*ceiling() {
            "portable" => 0,
            _ if !has_avx2 => 0,
            "avx2" | "avxvnni" => 256,
            _ if is_x86_feature_detected!("avx512f") => 512,
            _ => 256,
        }
    });
    *FOUND
}

#[cfg(target_arch = "x86_64")]
pub(crate) fn has_avx2() -> bool {
    vector_bits() >= 256
}

pub(super) fn ceiling() -> String {
    std::env::var("MRCSUM_SIMD").unwrap_or_default()
}

/// The instructions for sums of products of small integers.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(dead_code, reason = "each target has only some")]
pub(crate) enum Dots {
    Portable,
    Avx2,
    Avx512Bw,
    AvxVnni,
    Avx512Vnni,
    /// With Armv8.2's dot products.
    Neon,
}

impl Dots {
    /// Whether it adds products of bytes in 16 bits, as x86 does without VNNI.
    pub(crate) fn adds_in_shorts(self) -> bool {
        matches!(self, Self::Avx2 | Self::Avx512Bw)
    }

    /// 255 x 63 x 2 just fits 16 bits.
    pub(crate) fn largest_weight(self) -> f32 {
        if self.adds_in_shorts() { 63.0 } else { 127.0 }
    }

    /// Whether it multiplies 16-bit integers faster than floats.
    pub(crate) fn has_shorts(self) -> bool {
        !matches!(self, Self::Portable | Self::Neon)
    }
}

/// The best that this CPU has.
pub(crate) fn dots() -> Dots {
    static FOUND: std::sync::LazyLock<Dots> = std::sync::LazyLock::new(|| {
        #[cfg(target_arch = "x86_64")]
        if vector_bits() == 512 && is_x86_feature_detected!("avx512bw") {
            let has_vnni = is_x86_feature_detected!("avx512vnni") && ceiling() != "avx512bw";
            return if has_vnni { Dots::Avx512Vnni } else { Dots::Avx512Bw };
        } else if has_avx2() {
            let has_vnni = is_x86_feature_detected!("avxvnni") && ceiling() != "avx2";
            return if has_vnni { Dots::AvxVnni } else { Dots::Avx2 };
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("dotprod") && ceiling() != "portable" {
            return Dots::Neon;
        }
        Dots::Portable
    });
    *FOUND
}

/// Adding this to a float leaves the nearest integer in its low bits.
pub(crate) const ROUND: f32 = 12_582_912.0;

/// Whether every CPU of the target has a fused multiply-add. Without one, `mul_add` is a slow call.
pub(crate) const BASELINE_FMA: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

/// `a * b + c`.
#[inline(always)]
pub(crate) fn fma<const FMA: bool>(a: f32, b: f32, c: f32) -> f32 {
    if FMA { a.mul_add(b, c) } else { a * b + c }
}

/// Defines a function that is compiled for AVX-512, AVX2 and the baseline, and picks when called.
///
/// The body is plain loops for the compiler to vectorize. It may name the constant `FMA`.
macro_rules! vectorized {
    ($(#[$doc:meta])* $vis:vis fn $name:ident<$fma:ident>($($arg:ident: $ty:ty),* $(,)?) $(-> $ret:ty)? $body:block) => {
        $(#[$doc])*
        #[allow(unsafe_code)]
        $vis fn $name($($arg: $ty),*) $(-> $ret)? {
            #[inline(always)]
            fn body<const $fma: bool>($($arg: $ty),*) $(-> $ret)? $body

            #[cfg(target_arch = "x86_64")]
            if $crate::kernels::simd::vector_bits() == 512 {
                #[target_feature(enable = "avx512f")]
                fn avx512($($arg: $ty),*) $(-> $ret)? {
                    body::<true>($($arg),*)
                }
                // SAFETY: the CPU has the features that `avx512` is compiled for.
                return unsafe { avx512($($arg),*) };
            }
            #[cfg(target_arch = "x86_64")]
            if $crate::kernels::simd::has_avx2() {
                #[target_feature(enable = "avx2,fma")]
                fn avx2($($arg: $ty),*) $(-> $ret)? {
                    body::<true>($($arg),*)
                }
                // SAFETY: the CPU has the features that `avx2` is compiled for.
                return unsafe { avx2($($arg),*) };
            }
            body::<{ $crate::kernels::simd::BASELINE_FMA }>($($arg),*)
        }
    };
}
pub(crate) use vectorized;

/// An array of 16, as `from_fn` makes. That function may not be inlined, and then has no SIMD.
macro_rules! lanes {
    (|$at:ident| $value:expr) => {{
        // This keeps the optimizer from vectorizing across the loop around it, with gathers.
        std::hint::black_box(());
        let mut lanes = [Default::default(); 16];
        #[allow(clippy::needless_range_loop)]
        for $at in 0..16 {
            lanes[$at] = $value;
        }
        lanes
    }};
}
pub(crate) use lanes;
