//! A queue of values of any types, packed into one buffer.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::ptr::NonNull;

use super::kind::{allocate, release};

/// What an arena keeps beside a value: at least how to drop it.
pub(super) trait Label: Copy {
    /// # Safety
    /// `value` is the one that was pushed with this label, and nothing uses it again.
    unsafe fn drop_value(&self, value: *mut u8);
}

/// Owns the values from `next` on, each aligned at its offset in the buffer.
pub(super) struct Arena<L: Label> {
    buffer: NonNull<u8>,
    layout: Layout,
    used: usize,
    items: Vec<(L, usize)>,
    next: usize,
}

// SAFETY: both users push only `Send` values, and labels are plain data.
unsafe impl<L: Label> Send for Arena<L> {}
// SAFETY: `Values` pushes only `Sync` values, and `Calls` reaches none through a shared reference.
unsafe impl<L: Label> Sync for Arena<L> {}

impl<L: Label> Default for Arena<L> {
    #[inline]
    fn default() -> Self {
        let layout = Layout::new::<[u128; 0]>();
        Self { buffer: NonNull::<u128>::dangling().cast(), layout, used: 0, items: Vec::new(), next: 0 }
    }
}

impl<L: Label> Arena<L> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next == self.items.len()
    }

    /// Aligned room for one more value. It is the arena's only after [`commit`](Self::commit).
    #[inline]
    pub fn room(&mut self, value: Layout) -> *mut u8 {
        if self.is_empty() {
            self.items.clear();
            (self.next, self.used) = (0, 0);
        }
        self.used = (self.used + value.align() - 1) & !(value.align() - 1);
        if self.used + value.size() > self.layout.size() || value.align() > self.layout.align() {
            self.grow(value);
        }
        self.buffer.as_ptr().wrapping_add(self.used)
    }

    #[cold]
    fn grow(&mut self, value: Layout) {
        let size = (self.used + value.size()).max(self.layout.size() * 2).max(128);
        let layout = Layout::from_size_align(size, value.align().max(self.layout.align()))
            .unwrap_or_else(|_| std::alloc::handle_alloc_error(value));
        let buffer = allocate(layout);
        // SAFETY: the new buffer is separate, no smaller and no less aligned, so every offset stays valid.
        unsafe {
            self.buffer.copy_to_nonoverlapping(buffer, self.used.min(self.layout.size()));
            release(self.buffer, self.layout);
        }
        (self.buffer, self.layout) = (buffer, layout);
    }

    /// # Safety
    /// A value of `size` bytes that `label` can drop is at the last [`room`](Self::room), or is moved there
    /// before the arena is used again.
    #[inline]
    pub unsafe fn commit(&mut self, label: L, size: usize) {
        self.items.push((label, self.used));
        self.used += size;
    }

    /// Hands over the oldest value, which stays in place until the next call of `room`.
    #[inline]
    pub fn pop(&mut self) -> Option<(L, *mut u8)> {
        let &(label, offset) = self.items.get(self.next)?;
        self.next += 1;
        Some((label, self.buffer.as_ptr().wrapping_add(offset)))
    }

    pub fn len(&self) -> usize {
        self.items.len() - self.next
    }

    #[inline]
    pub fn get(&self, at: usize) -> (L, *mut u8) {
        let (label, offset) = self.items[self.next..][at];
        (label, self.buffer.as_ptr().wrapping_add(offset))
    }

    /// Drops the values, oldest first. After a panic the later ones are still held.
    #[inline]
    pub fn clear(&mut self) {
        while let Some((label, value)) = self.pop() {
            // SAFETY: `pop` gave up the value, with its own label.
            unsafe { label.drop_value(value) }
        }
    }
}

impl<L: Label> Drop for Arena<L> {
    #[inline]
    fn drop(&mut self) {
        struct Rest<'a, L: Label>(&'a mut Arena<L>);
        impl<L: Label> Drop for Rest<'_, L> {
            fn drop(&mut self) {
                self.0.clear();
                // SAFETY: the buffer has this layout, and holds no value now.
                unsafe { release(self.0.buffer, self.0.layout) }
            }
        }
        if self.layout.size() != 0 || !self.is_empty() {
            Rest(self).0.clear();
        }
    }
}
