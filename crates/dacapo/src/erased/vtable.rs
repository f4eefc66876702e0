//! How to move, clone and drop the values of a type that is not known at compile time.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::any::{Any, TypeId};
use std::num::NonZeroU32;
use std::{mem, ptr};

use super::Ref;

/// Measures a value's heap data, leaving out what it shares with another value.
pub(crate) type Measure = fn(Ref<'_>, Option<Ref<'_>>) -> usize;

/// The layout and operations of one `Send + Sync` type. Only the constructors set them, so they always agree.
///
/// Each operation is given its vtable, so that one function can serve all the types that schemas define.
#[derive(Clone, Copy)]
pub struct VTable {
    identity: Identity,
    layout: Layout,
    pub(super) copy: bool,
    pub(super) drop: Option<unsafe fn(&Self, *mut u8, usize)>,
    pub(super) clone: Option<unsafe fn(&Self, *const u8, usize, *mut u8, usize)>,
    pub(super) blank: Option<unsafe fn(&Self, *mut u8)>,
    shift: unsafe fn(&Self, *mut u8, usize, usize, *mut u8),
    as_any: fn(*mut u8) -> *mut dyn Any,
    pub(crate) measure: Option<Measure>,
    /// Empty unless it is a record.
    #[cfg(feature = "serde")]
    pub(super) members: &'static [super::record::Member],
}

/// Which type a vtable is of: a Rust type, or a schema. Vtables with one identity have one layout.
#[derive(Clone, Copy, PartialEq)]
struct Identity {
    /// For a schema, that of [`NotRust`], so that testing for a Rust type is one comparison.
    rust: TypeId,
    schema: Option<NonZeroU32>,
}

/// Stands for every schema in [`Identity`]. No other module can name it, so no downcast to it succeeds.
#[cfg(feature = "serde")]
struct NotRust;

impl VTable {
    /// A type that can only be moved and dropped.
    pub(crate) const fn opaque<T: Send + Sync + 'static>() -> Self {
        Self {
            identity: Identity { rust: TypeId::of::<T>(), schema: None },
            layout: Layout::new::<T>(),
            copy: false,
            drop: if mem::needs_drop::<T>() { Some(drop_values::<T>) } else { None },
            clone: None,
            blank: None,
            shift: shift::<T>,
            as_any: |value| value.cast::<T>(),
            measure: None,
            #[cfg(feature = "serde")]
            members: &[],
        }
    }

    pub(crate) const fn cloned<T: Clone + Send + Sync + 'static>() -> Self {
        Self { clone: Some(clone_values::<T>), ..Self::opaque::<T>() }
    }

    pub(crate) const fn copied<T: Copy + Send + Sync + 'static>() -> Self {
        Self { copy: true, clone: Some(copy_values::<T>), ..Self::opaque::<T>() }
    }

    /// A type with a blank value, its default.
    pub(crate) const fn defaulted<T: Clone + Default + Send + Sync + 'static>() -> Self {
        Self { blank: Some(write_default::<T>), ..Self::cloned::<T>() }
    }

    /// A `Copy` type with a blank value, its default.
    pub(crate) const fn plain<T: Copy + Default + Send + Sync + 'static>() -> Self {
        Self { blank: Some(write_default::<T>), ..Self::copied::<T>() }
    }

    /// `Option<T>`, whose blank value is `None`. It is copied as bytes if `inner`, which must be `T`'s vtable, is.
    pub(crate) fn optional<T: Clone + Send + Sync + 'static>(inner: &Self) -> Self {
        assert!(inner.is::<T>());
        Self { copy: inner.copy, ..Self::defaulted::<Option<T>>() }
    }

    /// `Entity`, whose blank value is the placeholder.
    #[cfg(feature = "serde")]
    pub(crate) const fn entity() -> Self {
        use crate::base::Entity;
        unsafe fn write_placeholder(_: &VTable, to: *mut u8) {
            // SAFETY: `VTable::write_blank` asks for aligned room.
            unsafe { to.cast::<Entity>().write(Entity::PLACEHOLDER) }
        }
        Self { blank: Some(write_placeholder), ..Self::copied::<Entity>() }
    }

    /// A new type of plain bytes, unlike every other.
    #[cfg(feature = "serde")]
    pub(super) fn for_schema(layout: Layout) -> Self {
        use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
        static SCHEMAS: AtomicU32 = AtomicU32::new(0);
        let count = SCHEMAS.try_update(Relaxed, Relaxed, |count| count.checked_add(1)).expect("fewer than 2^32");
        Self {
            identity: Identity { rust: TypeId::of::<NotRust>(), schema: NonZeroU32::new(count + 1) },
            layout: layout.pad_to_align(),
            clone: Some(copy_bytes),
            shift: shift_bytes,
            ..Self::copied::<()>()
        }
    }

    /// Whether this is the vtable of the Rust type `T`.
    #[inline(always)]
    pub(crate) fn is<T: 'static>(&self) -> bool {
        self.identity.rust == TypeId::of::<T>()
    }

    /// Whether a schema defines the type.
    #[cfg(feature = "serde")]
    pub(crate) fn is_schema(&self) -> bool {
        self.is::<NotRust>()
    }

    #[inline(always)]
    pub(crate) fn same_type(&self, other: &Self) -> bool {
        ptr::eq(self, other) || self.identity == other.identity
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

    pub(crate) fn as_any(&self, value: *mut u8) -> *mut dyn Any {
        (self.as_any)(value)
    }

    /// Drops `count` values. If one panics, the others are still dropped.
    ///
    /// # Safety
    /// `values` points to that many values of this type, which the caller owns and never uses again.
    #[inline]
    pub(crate) unsafe fn drop(&self, values: *mut u8, count: usize) {
        if let Some(drop) = self.drop {
            // SAFETY: the function was made for this type, and asks for what the caller has promised.
            unsafe { drop(self, values, count) }
        }
    }

    /// Writes `count` clones, stepping through the source by `stride` values (0 repeats one value).
    /// After a panic, `to` holds none.
    ///
    /// # Safety
    /// `from` points to those values, and `to` to aligned room for `count` that does not overlap them.
    #[inline]
    pub(crate) unsafe fn clone(&self, from: *const u8, stride: usize, to: *mut u8, count: usize) {
        let clone = self.clone.expect("the caller checked that the type can be cloned");
        // SAFETY: the function was made for this type, and asks for what the caller has promised.
        unsafe { clone(self, from, stride, to, count) }
    }

    /// Writes the type's blank value. After a panic, as for a type that has none, nothing was written.
    ///
    /// # Safety
    /// `to` is aligned room for one value.
    pub(crate) unsafe fn write_blank(&self, to: *mut u8) {
        // SAFETY: the function was made for this type, and asks for what the caller has promised.
        unsafe { self.blank.expect("the type has a blank value")(self, to) }
    }

    /// Moves value `row` to `out`, then moves value `last` to `row`: the copies of a swap-remove.
    ///
    /// # Safety
    /// `values` points to more than `last` values, `row <= last`, and `out` is aligned room for one outside them.
    #[inline(always)]
    pub(crate) unsafe fn shift(&self, values: *mut u8, row: usize, last: usize, out: *mut u8) {
        // SAFETY: the function was made for this type, and asks for what the caller has promised.
        unsafe { (self.shift)(self, values, row, last, out) }
    }

    /// The layout of `count` values, aligned to at least `align`. A size that no allocation can have ends the process
    /// as a failed allocation does, because unwinding could leave a table's columns with different lengths.
    #[inline]
    pub(crate) fn array(&self, count: usize, align: usize) -> Layout {
        let align = align.max(self.layout.align());
        let layout = self.size().checked_mul(count).and_then(|size| Layout::from_size_align(size, align).ok());
        layout.unwrap_or_else(|| alloc::handle_alloc_error(self.layout))
    }
}

unsafe fn drop_values<T>(_: &VTable, values: *mut u8, count: usize) {
    // SAFETY: the terms of `VTable::drop` make this a slice that the caller owns.
    unsafe { ptr::slice_from_raw_parts_mut(values.cast::<T>(), count).drop_in_place() }
}

unsafe fn clone_values<T: Clone>(_: &VTable, from: *const u8, stride: usize, to: *mut u8, count: usize) {
    /// The clones made so far, which are dropped if the next one panics.
    struct Finished<T>(*mut T, usize);
    impl<T> Drop for Finished<T> {
        fn drop(&mut self) {
            // SAFETY: this many clones were written, and the unwinding caller will not take them.
            unsafe { ptr::slice_from_raw_parts_mut(self.0, self.1).drop_in_place() }
        }
    }
    let mut finished = Finished(to.cast::<T>(), 0);
    while finished.1 < count {
        // SAFETY: the index is below `count`, so by the terms of `VTable::clone` both places are in bounds.
        unsafe { finished.0.add(finished.1).write((*from.cast::<T>().add(finished.1 * stride)).clone()) };
        finished.1 += 1;
    }
    mem::forget(finished);
}

unsafe fn copy_values<T: Copy>(_: &VTable, from: *const u8, stride: usize, to: *mut u8, count: usize) {
    let (from, to) = (from.cast::<T>(), to.cast::<T>());
    // SAFETY: the terms of `VTable::clone` put every place in bounds, and a `Copy` value's bytes are a clone of it.
    unsafe {
        if stride == 0 {
            repeat(from.cast(), size_of::<T>(), to.cast(), count);
        } else if count == 1 {
            from.copy_to_nonoverlapping(to, 1);
        } else if stride == 1 {
            from.copy_to_nonoverlapping(to, count);
        } else {
            (0..count).for_each(|row| to.add(row).write(from.add(row * stride).read()));
        }
    }
}

/// Writes `count` copies of the `size` bytes at `from`. It copies ever longer runs of what it has written, up to a length
/// that stays in the first cache, so the stores are as wide as `memcpy`'s whatever the size.
///
/// # Safety
/// `to` is room for that many, apart from `from`.
unsafe fn repeat(from: *const u8, size: usize, to: *mut u8, count: usize) {
    const LONGEST_RUN: usize = 16 << 10;
    let (mut source, mut run, mut done) = (from, size, 0);
    while done < size * count {
        let bytes = run.min(size * count - done);
        // SAFETY: the source is the value, or at most the `done` bytes before the destination, which ends within the room.
        unsafe { source.copy_to_nonoverlapping(to.add(done), bytes) };
        done += bytes;
        if done <= LONGEST_RUN {
            (source, run) = (to, done);
        }
    }
}

#[cfg(feature = "serde")]
unsafe fn copy_bytes(vtable: &VTable, from: *const u8, stride: usize, to: *mut u8, count: usize) {
    let size = vtable.size();
    // SAFETY: as in `copy_values`.
    unsafe {
        if stride == 1 {
            from.copy_to_nonoverlapping(to, count * size);
        } else {
            (0..count).for_each(|row| from.add(row * stride * size).copy_to_nonoverlapping(to.add(row * size), size));
        }
    }
}

unsafe fn write_default<T: Default>(_: &VTable, to: *mut u8) {
    // SAFETY: `VTable::write_blank` asks for aligned room.
    unsafe { to.cast::<T>().write(T::default()) }
}

unsafe fn shift<T>(_: &VTable, values: *mut u8, row: usize, last: usize, out: *mut u8) {
    let values = values.cast::<T>();
    // SAFETY: the terms of `VTable::shift` put every place in bounds, and `copy_to` allows `row == last`.
    unsafe {
        values.add(row).copy_to_nonoverlapping(out.cast(), 1);
        values.add(last).copy_to(values.add(row), 1);
    }
}

#[cfg(feature = "serde")]
unsafe fn shift_bytes(vtable: &VTable, values: *mut u8, row: usize, last: usize, out: *mut u8) {
    let size = vtable.size();
    // SAFETY: as in `shift`.
    unsafe {
        values.add(row * size).copy_to_nonoverlapping(out, size);
        values.add(last * size).copy_to(values.add(row * size), size);
    }
}
