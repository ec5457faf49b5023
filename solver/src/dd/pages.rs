//! Advice to the system on the diagrams' large tables.

/// A copy with room for `capacity` items. Growing in place would move the table, and so break up its huge pages.
pub(super) fn regrown<T: Copy>(items: &[T], capacity: usize) -> Vec<T> {
    let mut table = Vec::with_capacity(capacity);
    prefer_huge_pages(table.spare_capacity_mut());
    table.extend_from_slice(items);
    table
}

/// The tables are read at random, so with small pages most of the hot loop's time goes to page faults and
/// address translation.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let len = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if len > 0 {
        // SAFETY: the range lies within `memory`, and this advice changes neither its contents nor its mapping.
        let _ = unsafe { rustix::mm::madvise(start.add(skipped).cast(), len, rustix::mm::Advice::LinuxHugepage) };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages<T>(_: &mut [T]) {}

/// Starts to load an item that will be read soon.
#[inline(always)]
#[allow(unsafe_code)]
pub(super) fn prefetch<T>(table: &[T], index: usize) {
    // SAFETY: a prefetch reads nothing that the program can see, and never faults. Every x86-64 has SSE.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(table.as_ptr().wrapping_add(index).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (table, index);
}
