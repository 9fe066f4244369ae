//! Choosing SIMD instructions at run time.

/// The widest vectors to use, in bits: 512 for AVX-512, 256 for AVX2 with FMA, or else 0.
///
/// `MRCSUM_SIMD=avx2` and `MRCSUM_SIMD=portable` lower it, so that every path can be tested here.
#[cfg(target_arch = "x86_64")]
pub(crate) fn vector_bits() -> usize {
    static FOUND: std::sync::LazyLock<usize> = std::sync::LazyLock::new(|| {
        let has_avx2 = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
        match std::env::var("MRCSUM_SIMD").as_deref() {
            Ok("portable") => 0,
            _ if !has_avx2 => 0,
            Ok("avx2") => 256,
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
