//! Counts heap bytes, but only while asked to, so that timed rounds do not pay for it.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

static COUNTING: AtomicBool = AtomicBool::new(false);
static HELD: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

/// The system's allocator with a count. The benchmark's binary installs it.
pub struct CountingAllocator;

pub(crate) struct Usage {
    pub(crate) held: isize,
    pub(crate) peak: isize,
}

/// The bytes that `work` asks for, less those that it frees.
pub(crate) fn count(work: impl FnOnce()) -> Usage {
    HELD.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    COUNTING.store(true, Relaxed);
    work();
    COUNTING.store(false, Relaxed);
    Usage { held: HELD.load(Relaxed), peak: PEAK.load(Relaxed) }
}

#[inline]
fn note(before: usize, after: usize) {
    if COUNTING.load(Relaxed) {
        let change = after as isize - before as isize;
        PEAK.fetch_max(HELD.fetch_add(change, Relaxed) + change, Relaxed);
    }
}

// SAFETY: every call goes to `System` with the caller's own arguments, and counting never allocates.
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        // SAFETY: the caller's contract is `System`'s.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(layout.size(), size);
        // SAFETY: `block` came from this allocator, and so from `System`.
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        // SAFETY: `block` came from this allocator, and so from `System`.
        unsafe { System.dealloc(block, layout) }
    }
}
