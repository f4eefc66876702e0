//! How to move, clone and drop the values of a type that is not known at compile time.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::any::{Any, TypeId};
use std::mem;
use std::num::NonZeroUsize;
use std::ptr::{self, NonNull};

use crate::vector::vectorised;

/// Measures a value's heap data, leaving out what it shares with another value.
pub(crate) type Measure = fn(&dyn Any, Option<&dyn Any>) -> usize;

/// The operations of one `Send + Sync` type. Only the constructors set them, so they always agree.
#[derive(Clone, Copy)]
pub struct Kind {
    id: TypeId,
    layout: Layout,
    copy: bool,
    drop: Option<unsafe fn(*mut u8, usize)>,
    clone: Option<unsafe fn(*const u8, usize, *mut u8, usize)>,
    blank: Option<unsafe fn(*mut u8)>,
    shift: unsafe fn(*mut u8, usize, usize, *mut u8),
    as_any: fn(*mut u8) -> *mut dyn Any,
    pub(crate) measure: Option<Measure>,
}

impl Kind {
    pub(crate) const fn opaque<T: Send + Sync + 'static>() -> Self {
        Self {
            id: TypeId::of::<T>(),
            layout: Layout::new::<T>(),
            copy: false,
            drop: if mem::needs_drop::<T>() { Some(drop_values::<T>) } else { None },
            clone: None,
            blank: None,
            shift: shift::<T>,
            as_any: |value| value.cast::<T>(),
            measure: None,
        }
    }

    pub(crate) const fn cloned<T: Clone + Send + Sync + 'static>() -> Self {
        Self { clone: Some(clone_values::<T>), ..Self::opaque::<T>() }
    }

    pub(crate) const fn copied<T: Copy + Send + Sync + 'static>() -> Self {
        Self { copy: true, clone: Some(copy_values::<T>), ..Self::opaque::<T>() }
    }

    /// `Option<T>`, which starts as `None`. `inner` is `T`'s kind.
    pub(crate) const fn optional<T: Clone + Send + Sync + 'static>(inner: &Self) -> Self {
        // An `Option` of a `Copy` type is `Copy`. `Spec<T>`, the one caller, only ever holds `T`'s kind.
        Self { copy: inner.copy, blank: Some(write_default::<Option<T>>), ..Self::cloned::<Option<T>>() }
    }

    /// Plain data that starts as its default, which must not panic.
    pub(crate) const fn plain<T: Copy + Default + Send + Sync + 'static>() -> Self {
        Self { blank: Some(write_default::<T>), ..Self::copied::<T>() }
    }

    #[inline]
    pub(crate) fn is<T: 'static>(&self) -> bool {
        self.id == TypeId::of::<T>()
    }

    pub(crate) fn holds(&self, value: &dyn Any) -> bool {
        self.id == value.type_id()
    }

    pub(crate) fn same_type(&self, other: &Self) -> bool {
        self.id == other.id
    }

    #[inline]
    pub(crate) fn layout(&self) -> Layout {
        self.layout
    }

    #[inline]
    pub(crate) fn size(&self) -> usize {
        self.layout.size()
    }

    #[inline]
    pub(crate) fn is_copy(&self) -> bool {
        self.copy
    }

    pub(crate) fn can_clone(&self) -> bool {
        self.clone.is_some()
    }

    #[inline]
    pub(crate) fn needs_drop(&self) -> bool {
        self.drop.is_some()
    }

    pub(super) fn as_any(&self, value: *mut u8) -> *mut dyn Any {
        (self.as_any)(value)
    }

    /// Drops `count` values. If one panics, the others are still dropped.
    ///
    /// # Safety
    /// `values` points to that many values of this type, which the caller owns and never uses again.
    pub(super) unsafe fn drop(&self, values: *mut u8, count: usize) {
        if let Some(drop) = self.drop {
            // SAFETY: the caller's promise is `drop_values`'s, for the type that it was made for.
            unsafe { drop(values, count) }
        }
    }

    /// Writes `count` clones, stepping through the source by `stride` values (0 repeats one value).
    /// After a panic, `to` holds none.
    ///
    /// # Safety
    /// `from` points to those values, and `to` to aligned room for `count` that does not overlap them.
    #[inline]
    pub(super) unsafe fn clone(&self, from: *const u8, stride: usize, to: *mut u8, count: usize) {
        let clone = self.clone.expect("the caller checked that the type can be cloned");
        // SAFETY: the caller's promise is that of `clone_values` and `copy_values`.
        unsafe { clone(from, stride, to, count) }
    }

    /// The function that writes a starting value to aligned room for one.
    pub(super) fn blank(&self) -> unsafe fn(*mut u8) {
        self.blank.expect("the type has a starting value")
    }

    /// Moves value `row` to `out` (or forgets it, if that is null), then moves value `last` to `row`.
    ///
    /// # Safety
    /// `values` points to more than `last` values, `row <= last`, and `out` is null or separate room for one.
    #[inline(always)]
    pub(super) unsafe fn shift(&self, values: *mut u8, row: usize, last: usize, out: *mut u8) {
        // SAFETY: the caller's promise is `shift`'s.
        unsafe { (self.shift)(values, row, last, out) }
    }

    /// The layout of `count` values. A size that no allocation can have ends the process as a failed
    /// allocation does, because unwinding could leave a table's columns with different lengths.
    pub(super) fn array(&self, count: usize, align: usize) -> Layout {
        let align = align.max(self.layout.align());
        let layout = self.size().checked_mul(count).and_then(|size| Layout::from_size_align(size, align).ok());
        layout.unwrap_or_else(|| alloc::handle_alloc_error(self.layout))
    }
}

/// Uninitialised memory for `layout`, which may be empty.
pub(super) fn allocate(layout: Layout) -> NonNull<u8> {
    if layout.size() == 0 {
        return NonNull::without_provenance(NonZeroUsize::new(layout.align()).expect("a power of two"));
    }
    // SAFETY: the size is not zero.
    NonNull::new(unsafe { alloc::alloc(layout) }).unwrap_or_else(|| alloc::handle_alloc_error(layout))
}

/// # Safety
/// `memory` came from [`allocate`] with this layout, and is not used again.
pub(super) unsafe fn release(memory: NonNull<u8>, layout: Layout) {
    if layout.size() != 0 {
        // SAFETY: for a size other than zero, `allocate` returned the global allocator's pointer.
        unsafe { alloc::dealloc(memory.as_ptr(), layout) }
    }
}

/// Runs a closure when dropped, so also when the code before it unwinds.
pub(super) struct Finally<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for Finally<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

pub(super) unsafe fn drop_values<T>(values: *mut u8, count: usize) {
    // SAFETY: see `Kind::drop`.
    unsafe { ptr::slice_from_raw_parts_mut(values.cast::<T>(), count).drop_in_place() }
}

unsafe fn clone_values<T: Clone>(from: *const u8, stride: usize, to: *mut u8, count: usize) {
    struct Written<T>(*mut T, usize);
    impl<T> Drop for Written<T> {
        fn drop(&mut self) {
            // SAFETY: this many clones were written, and the unwinding caller will not take them.
            unsafe { drop_values::<T>(self.0.cast(), self.1) }
        }
    }
    let mut written = Written(to.cast::<T>(), 0);
    while written.1 < count {
        // SAFETY: see `Kind::clone`; the index is below `count`.
        unsafe { written.0.add(written.1).write((*from.cast::<T>().add(written.1 * stride)).clone()) };
        written.1 += 1;
    }
    mem::forget(written);
}

unsafe fn copy_values<T: Copy>(from: *const u8, stride: usize, to: *mut u8, count: usize) {
    let (from, to) = (from.cast::<T>(), to.cast::<T>());
    // SAFETY: see `Kind::clone`; a `Copy` value's bytes are a clone of it.
    unsafe {
        if stride == 1 {
            from.copy_to_nonoverlapping(to, count);
        } else if stride == 0 {
            let value = from.read();
            vectorised(
                #[inline(always)]
                move || (0..count).for_each(|row| to.add(row).write(value)),
            );
        } else {
            (0..count).for_each(|row| to.add(row).write(from.add(row * stride).read()));
        }
    }
}

unsafe fn write_default<T: Default>(to: *mut u8) {
    // SAFETY: see `Kind::blank`.
    unsafe { to.cast::<T>().write(T::default()) }
}

unsafe fn shift<T>(values: *mut u8, row: usize, last: usize, out: *mut u8) {
    let values = values.cast::<T>();
    // SAFETY: see `Kind::shift`; `copy_to` allows `row == last`.
    unsafe {
        if !out.is_null() {
            values.add(row).copy_to_nonoverlapping(out.cast(), 1);
        }
        values.add(last).copy_to(values.add(row), 1);
    }
}
