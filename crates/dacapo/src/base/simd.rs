//! Running a loop with AVX2 where the processor has it, in a build that does not assume it.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

const UNKNOWN: u8 = 0;
const BASELINE: u8 = 1;
const VECTOR: u8 = 2;

/// `VECTOR` only once AVX2 has been detected.
static PATH: AtomicU8 = AtomicU8::new(UNKNOWN);

/// For tests: switches the vector path off or back on for the whole process, and returns whether it is on.
#[cold]
pub fn use_vector_path(wanted: bool) -> bool {
    #[cfg(target_arch = "x86_64")]
    let on = wanted && std::is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    let on = wanted && cfg!(target_arch = "x86_64");
    PATH.store(if on { VECTOR } else { BASELINE }, Relaxed);
    on
}

/// Calls `body`, which should be `#[inline(always)]`, from a function compiled for the best instructions.
/// No fused operations are enabled, so both paths compute the same values.
#[inline(always)]
pub(crate) fn vectorised<R>(body: impl FnOnce() -> R) -> R {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
    {
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        let path = PATH.load(Relaxed);
        if path == VECTOR || path == UNKNOWN && use_vector_path(true) {
            // SAFETY: AVX2 has been detected.
            return unsafe { with_avx2(body) };
        }
    }
    body()
}

/// [`vectorised`], for a loop over components of which the smallest has `narrowest` bytes.
///
/// Rows wider than a vector register are never worked on side by side. AVX2 only changes how they are copied, and a
/// wide read of what a function has just returned in narrow pieces stalls the processor.
#[inline(always)]
pub(crate) fn vectorised_rows<R>(narrowest: usize, body: impl FnOnce() -> R) -> R {
    if narrowest > 32 { body() } else { vectorised(body) }
}
