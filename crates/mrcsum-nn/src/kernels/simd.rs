//! Choosing SIMD instructions at run time.

/// Whether the CPU has AVX2 and FMA.
///
/// `MRCSUM_PORTABLE=1` says no regardless, so that the path of other CPUs can be tested anywhere.
#[cfg(target_arch = "x86_64")]
pub(crate) fn has_avx2() -> bool {
    static FOUND: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && std::env::var_os("MRCSUM_PORTABLE").is_none_or(|value| value != "1")
    });
    *FOUND
}

/// Whether every CPU of the target has a fused multiply-add. Without one, `mul_add` is a slow call.
pub(crate) const BASELINE_FMA: bool = cfg!(any(target_arch = "aarch64", target_feature = "fma"));

/// `a * b + c`.
#[inline(always)]
pub(crate) fn fma<const FMA: bool>(a: f32, b: f32, c: f32) -> f32 {
    if FMA { a.mul_add(b, c) } else { a * b + c }
}

/// Defines a function that is compiled both for AVX2 and for the baseline, and picks when called.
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
