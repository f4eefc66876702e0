//! A queue of values of any types, packed into one buffer.
#![allow(unsafe_code)]

use std::alloc::Layout;

use super::{Owned, RawBuf, Ref, RefMut, VTable};
use crate::base::finish_despite_panic;

/// What an arena keeps beside each value: at least how to drop it.
pub(super) trait Label: Copy {
    /// # Safety
    /// `value` is the one that was pushed with this label, and nothing uses it again.
    unsafe fn drop_value(&self, value: *mut u8);
}

/// The untyped core of [`ValueQueue`] and the closure queue. It owns the values of `items[next..]`, each aligned at its
/// offset in the buffer.
///
/// It is `Send` and `Sync` whatever it holds, so those who push must hold to that: a value queue takes only
/// `Send + Sync` values, and a closure queue takes `Send` ones and reaches none through a shared reference.
pub(super) struct Arena<L: Label> {
    buffer: RawBuf,
    used: usize,
    items: Vec<(L, usize)>,
    next: usize,
}

impl<L: Label> Default for Arena<L> {
    #[inline]
    fn default() -> Self {
        Self { buffer: RawBuf::new(Layout::new::<[u128; 0]>()), used: 0, items: Vec::new(), next: 0 }
    }
}

impl<L: Label> Arena<L> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.next == self.items.len()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.items.len() - self.next
    }

    /// Adds the value that `write` puts in the aligned room that it is given. If `write` panics, nothing is added.
    ///
    /// # Safety
    /// `write` leaves a value of this layout there, which `label` can drop.
    #[inline(always)]
    pub unsafe fn push(&mut self, label: L, value: Layout, write: impl FnOnce(*mut u8)) {
        if self.is_empty() {
            self.items.clear();
            (self.next, self.used) = (0, 0);
        }
        let (offset, room) = ((self.used + value.align() - 1) & !(value.align() - 1), self.buffer.layout());
        if offset + value.size() > room.size() || value.align() > room.align() {
            self.grow(offset, value);
        }
        write(self.buffer.as_ptr().wrapping_add(offset));
        self.items.push((label, offset));
        self.used = offset + value.size();
    }

    /// The new buffer is no less aligned than the old one, so every offset stays aligned.
    #[cold]
    fn grow(&mut self, offset: usize, value: Layout) {
        let old = self.buffer.layout();
        let size = (offset + value.size()).max(old.size() * 2).max(128);
        let layout = Layout::from_size_align(size, value.align().max(old.align()));
        self.buffer.resize(layout.unwrap_or_else(|_| std::alloc::handle_alloc_error(value)), self.used);
    }

    /// Gives up the oldest value, which stays in place until the next push.
    #[inline]
    pub fn pop(&mut self) -> Option<(L, *mut u8)> {
        let &(label, offset) = self.items.get(self.next)?;
        self.next += 1;
        Some((label, self.buffer.as_ptr().wrapping_add(offset)))
    }

    #[inline]
    fn get(&self, at: usize) -> (L, *mut u8) {
        let (label, offset) = self.items[self.next..][at];
        (label, self.buffer.as_ptr().wrapping_add(offset))
    }

    /// Drops the values, oldest first. After a panic the later ones are still held.
    #[inline]
    fn clear(&mut self) {
        while let Some((label, value)) = self.pop() {
            // SAFETY: `pop` gave up the value, with its own label.
            unsafe { label.drop_value(value) }
        }
    }
}

impl<L: Label> Drop for Arena<L> {
    #[inline]
    fn drop(&mut self) {
        if !self.is_empty() {
            finish_despite_panic(self, Self::clear);
        }
    }
}

impl<T: Copy> Label for (T, &'static VTable) {
    unsafe fn drop_value(&self, value: *mut u8) {
        // SAFETY: a value queue pushes each value with its own vtable.
        unsafe { self.1.drop(value, 1) }
    }
}

/// Owned values of any types, first in and first out, each with a tag of type `T`.
pub(crate) struct ValueQueue<T: Copy>(Arena<(T, &'static VTable)>);

impl<T: Copy> Default for ValueQueue<T> {
    #[inline]
    fn default() -> Self {
        Self(Arena::default())
    }
}

impl<T: Copy> ValueQueue<T> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn push(&mut self, tag: T, value: Owned<'_>) {
        let vtable = value.vtable();
        // SAFETY: the room has the value's layout, and the label has its vtable.
        unsafe { self.0.push((tag, vtable), vtable.layout(), |room| value.move_to(room)) }
    }

    /// Adds a clone of `value`. Panics unless it is of the vtable's type, and the vtable can clone.
    pub fn push_clone(&mut self, tag: T, vtable: &'static VTable, value: Ref<'_>) {
        let value = value.checked_ptr(vtable);
        // SAFETY: the type was checked, and the room is for one value of it.
        unsafe { self.0.push((tag, vtable), vtable.layout(), |room| vtable.clone(value, 1, room, 1)) }
    }

    /// Takes out the oldest value.
    #[inline]
    pub fn pop(&mut self) -> Option<(T, Owned<'_>)> {
        let ((tag, vtable), value) = self.0.pop()?;
        // SAFETY: the arena has given the value up, and cannot reuse its memory while it is borrowed.
        Some((tag, unsafe { Owned::from_raw(vtable, value) }))
    }

    #[inline]
    pub fn get(&self, at: usize) -> (T, Ref<'_>) {
        let ((tag, vtable), value) = self.0.get(at);
        // SAFETY: the arena holds a value of that type there, and is borrowed.
        (tag, unsafe { Ref::from_raw(vtable, value) })
    }

    pub fn get_mut(&mut self, at: usize) -> (T, RefMut<'_>) {
        let ((tag, vtable), value) = self.0.get(at);
        // SAFETY: as in `get`, and the borrow is exclusive.
        (tag, unsafe { RefMut::from_raw(vtable, value) })
    }

    /// Drops the values and keeps the memory.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
