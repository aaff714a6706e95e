//! A hint to the processor's cache.

/// The size of a cache line, in bytes.
const LINE: usize = 64;

/// Prefetches a value into the cache, without waiting for it.
#[inline(always)]
pub fn preload<T>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    for offset in (0..size_of::<T>()).step_by(LINE) {
        prefetch(start.wrapping_add(offset));
    }
}

/// Prefetches the first `COUNT` lines of a slice. To spare a branch, it does not stop at the end.
#[inline(always)]
pub(crate) fn preload_lines<const COUNT: usize, T>(values: &[T]) {
    (0..COUNT).for_each(|line| prefetch(values.as_ptr().cast::<i8>().wrapping_add(line * LINE)));
}

/// Prefetches a slice, however it is aligned.
#[inline(always)]
pub(crate) fn preload_all<T>(values: &[T]) {
    let start = values.as_ptr().cast::<i8>();
    let lead = start.addr() % LINE;
    for offset in (0..lead + size_of_val(values)).step_by(LINE) {
        prefetch(start.wrapping_sub(lead).wrapping_add(offset));
    }
}

#[cfg(target_arch = "x86_64")]
#[inline(always)]
#[expect(unsafe_code, reason = "a large crowd otherwise spends much of a step waiting for memory")]
fn prefetch(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: a prefetch reads and writes nothing, and every x86-64 processor has it.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn prefetch(_: *const i8) {}
