//! Owned, untyped memory.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::num::NonZeroUsize;
use std::ptr::NonNull;

/// An allocation and its layout. Dropping it frees the memory, and drops nothing that was written there.
pub(crate) struct RawBuf {
    /// The allocator's own pointer, or a dangling one if the layout has no size.
    pointer: NonNull<u8>,
    layout: Layout,
}

// SAFETY: it owns plain bytes. A container that keeps values in them answers for those values itself.
unsafe impl Send for RawBuf {}
// SAFETY: as for `Send`; a shared reference gives only a raw pointer.
unsafe impl Sync for RawBuf {}

impl RawBuf {
    /// Uninitialised memory. A layout of no size allocates nothing.
    #[inline]
    pub fn new(layout: Layout) -> Self {
        if layout.size() == 0 {
            let align = NonZeroUsize::new(layout.align()).expect("a power of two");
            return Self { pointer: NonNull::without_provenance(align), layout };
        }
        // SAFETY: the size is not zero.
        let pointer = unsafe { alloc::alloc(layout) };
        Self { pointer: NonNull::new(pointer).unwrap_or_else(|| alloc::handle_alloc_error(layout)), layout }
    }

    /// Takes over an allocation.
    ///
    /// # Safety
    /// `pointer` came from the global allocator with this layout, or is aligned if the layout has no size. Nothing
    /// else frees it.
    #[inline]
    pub unsafe fn from_raw(pointer: NonNull<u8>, layout: Layout) -> Self {
        Self { pointer, layout }
    }

    /// Gives the allocation up, for a container that works out the layout again for [`from_raw`](Self::from_raw).
    #[inline]
    pub fn into_raw(self) -> NonNull<u8> {
        std::mem::ManuallyDrop::new(self).pointer
    }

    /// The start of the memory. The pointer is the allocation's own, not derived from `&self`, so it may write.
    #[inline(always)]
    pub fn as_ptr(&self) -> *mut u8 {
        self.pointer.as_ptr()
    }

    #[inline(always)]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Moves to an allocation of another layout, with the first `kept` bytes, or as many as both have room for.
    pub fn resize(&mut self, layout: Layout, kept: usize) {
        let new = Self::new(layout);
        let kept = kept.min(layout.size()).min(self.layout.size());
        // SAFETY: the two allocations are separate, and each has at least `kept` bytes.
        unsafe { self.pointer.copy_to_nonoverlapping(new.pointer, kept) };
        *self = new;
    }
}

impl Drop for RawBuf {
    #[inline]
    fn drop(&mut self) {
        if self.layout.size() != 0 {
            // SAFETY: for a size other than zero, the pointer is the global allocator's, with this layout.
            unsafe { alloc::dealloc(self.as_ptr(), self.layout) }
        }
    }
}
