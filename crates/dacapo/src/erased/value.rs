//! `&T`, `&mut T` and `T`, with a vtable in place of the type.
#![allow(unsafe_code)]

use std::any::Any;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::ptr;

use super::VTable;

/// A shared reference to a value of any type.
#[derive(Clone, Copy)]
pub struct Ref<'a> {
    vtable: &'static VTable,
    pointer: *const u8,
    borrow: PhantomData<&'a ()>,
}

/// A mutable reference to a value of any type.
pub struct RefMut<'a> {
    vtable: &'static VTable,
    pointer: *mut u8,
    borrow: PhantomData<&'a mut ()>,
}

/// A value of any type, on its way from one place to another. It owns the value, and borrows the memory that the
/// value still lies in. Dropping it drops the value.
pub struct Owned<'a>(RefMut<'a>);

/// A value of any type, in an allocation of its own: a `Box` with the type erased.
#[cfg(feature = "serde")]
pub struct AnyValue {
    /// `None` only once the value has been moved out, or dropped.
    vtable: Option<&'static VTable>,
    memory: super::RawBuf,
}

impl<'a> Ref<'a> {
    #[inline(always)]
    pub(crate) fn new<T: Send + Sync + 'static>(value: &'a T) -> Self {
        Self { vtable: const { &VTable::opaque::<T>() }, pointer: ptr::from_ref(value).cast(), borrow: PhantomData }
    }

    /// # Safety
    /// `pointer` points to a value of the vtable's type, which nothing writes, moves or drops during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(vtable: &'static VTable, pointer: *const u8) -> Self {
        Self { vtable, pointer, borrow: PhantomData }
    }

    #[cfg(feature = "serde")]
    #[inline(always)]
    pub(crate) fn vtable(self) -> &'static VTable {
        self.vtable
    }

    /// The value's address, after checking that it is of this type.
    #[inline(always)]
    pub(crate) fn checked_ptr(self, vtable: &VTable) -> *const u8 {
        assert!(self.vtable.same_type(vtable), "a value is used as another type");
        self.pointer
    }

    #[inline(always)]
    pub(crate) fn downcast_ref<T: 'static>(self) -> Option<&'a T> {
        // SAFETY: the value is a `T`, and is borrowed for `'a`.
        self.vtable.is::<T>().then(|| unsafe { &*self.pointer.cast::<T>() })
    }

    pub(crate) fn as_any(self) -> &'a dyn Any {
        // SAFETY: the vtable casts to the value's own type.
        unsafe { &*self.vtable.as_any(self.pointer.cast_mut()) }
    }
}

impl<'a> RefMut<'a> {
    #[inline(always)]
    pub(crate) fn new<T: Send + Sync + 'static>(value: &'a mut T) -> Self {
        Self { vtable: const { &VTable::opaque::<T>() }, pointer: ptr::from_mut(value).cast(), borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn reborrow(&mut self) -> RefMut<'_> {
        RefMut { vtable: self.vtable, pointer: self.pointer, borrow: PhantomData }
    }

    /// # Safety
    /// `pointer` points to a value of the vtable's type and may write it, and nothing else uses that value during `'a`.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(vtable: &'static VTable, pointer: *mut u8) -> Self {
        Self { vtable, pointer, borrow: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn downcast_mut<T: 'static>(self) -> Option<&'a mut T> {
        // SAFETY: the value is a `T`, and this, its only reference, is consumed.
        self.vtable.is::<T>().then(|| unsafe { &mut *self.pointer.cast::<T>() })
    }

    pub(crate) fn into_any(self) -> &'a mut dyn Any {
        // SAFETY: the vtable casts to the value's own type.
        unsafe { &mut *self.vtable.as_any(self.pointer) }
    }

    #[cfg(feature = "serde")]
    #[inline(always)]
    pub(crate) fn as_ref(&self) -> Ref<'_> {
        Ref { vtable: self.vtable, pointer: self.pointer, borrow: PhantomData }
    }

    /// Exchanges two values. Panics unless they are of one type.
    #[inline(always)]
    pub(crate) fn swap(self, other: RefMut<'_>) {
        assert!(self.vtable.same_type(other.vtable), "a value is stored as another type");
        let [one, two] = [self.pointer, other.pointer].map(<*mut u8>::cast::<MaybeUninit<u8>>);
        // SAFETY: both are exclusive references to values of this size, so they do not overlap.
        unsafe { ptr::swap_nonoverlapping(one, two, self.vtable.size()) }
    }
}

impl Owned<'_> {
    /// # Safety
    /// As for [`RefMut::from_raw`], and the caller gives the value up: it neither uses nor drops it again.
    #[inline(always)]
    pub(crate) unsafe fn from_raw(vtable: &'static VTable, pointer: *mut u8) -> Self {
        Self(RefMut { vtable, pointer, borrow: PhantomData })
    }

    /// Erases `value` for the length of a call.
    #[inline(always)]
    pub(crate) fn with<T: Send + Sync + 'static, R>(value: T, take: impl FnOnce(Owned<'_>) -> R) -> R {
        let mut value = ManuallyDrop::new(value);
        // SAFETY: the value is not used again, and `take` accepts any lifetime, so it cannot keep the memory.
        take(unsafe { Owned::from_raw(const { &VTable::opaque::<T>() }, (&raw mut value).cast()) })
    }

    #[inline(always)]
    pub(crate) fn vtable(&self) -> &'static VTable {
        self.0.vtable
    }

    #[inline(always)]
    pub(crate) fn as_mut(&mut self) -> RefMut<'_> {
        RefMut { vtable: self.0.vtable, pointer: self.0.pointer, borrow: PhantomData }
    }

    /// The value. Panics unless it is a `T`.
    #[inline(always)]
    pub(crate) fn downcast<T: 'static>(self) -> T {
        assert!(self.0.vtable.is::<T>(), "a value is used as another type");
        // SAFETY: the value is a `T` that this owns, and does not drop.
        unsafe { ManuallyDrop::new(self).0.pointer.cast::<T>().read() }
    }

    /// Moves the value.
    ///
    /// # Safety
    /// `to` is room for a value of this type, apart from where the value lies.
    #[inline(always)]
    pub(crate) unsafe fn move_to(self, to: *mut u8) {
        // SAFETY: the caller promises the room, and the value is forgotten here so that only the copy is dropped.
        unsafe { self.0.pointer.copy_to_nonoverlapping(to, self.0.vtable.size()) };
        mem::forget(self);
    }
}

#[cfg(feature = "serde")]
impl AnyValue {
    pub(crate) fn new<T: Send + Sync + 'static>(value: T) -> Self {
        Owned::with(value, |value| value.into())
    }

    /// The type's blank value. Panics if it has none.
    pub(crate) fn blank(vtable: &'static VTable) -> Self {
        let memory = super::RawBuf::new(vtable.layout());
        // SAFETY: the memory is new, and has the type's layout.
        unsafe { vtable.write_blank(memory.as_ptr()) };
        Self { vtable: Some(vtable), memory }
    }

    /// Panics if the value's vtable cannot clone it.
    pub(crate) fn clone_of(Ref { vtable, pointer, .. }: Ref<'_>) -> Self {
        let memory = super::RawBuf::new(vtable.layout());
        // SAFETY: the pointer is to one value of the type, and the memory is new and has its layout.
        unsafe { vtable.clone(pointer, 0, memory.as_ptr(), 1) };
        Self { vtable: Some(vtable), memory }
    }

    fn vtable(&self) -> &'static VTable {
        self.vtable.expect("the value is still here")
    }

    #[inline]
    pub(crate) fn get(&self) -> Ref<'_> {
        Ref { vtable: self.vtable(), pointer: self.memory.as_ptr(), borrow: PhantomData }
    }

    #[inline]
    pub(crate) fn get_mut(&mut self) -> RefMut<'_> {
        RefMut { vtable: self.vtable(), pointer: self.memory.as_ptr(), borrow: PhantomData }
    }

    /// Moves the value out for the length of a call.
    #[inline]
    pub(crate) fn unbox<R>(mut self, take: impl FnOnce(Owned<'_>) -> R) -> R {
        take(self.take().expect("the value is still here"))
    }

    /// Gives the value up, so that it is dropped only once. Its memory stays borrowed.
    fn take(&mut self) -> Option<Owned<'_>> {
        Some(Owned(RefMut { vtable: self.vtable.take()?, pointer: self.memory.as_ptr(), borrow: PhantomData }))
    }
}

#[cfg(feature = "serde")]
impl From<Owned<'_>> for AnyValue {
    #[inline]
    fn from(value: Owned<'_>) -> Self {
        let (vtable, memory) = (value.vtable(), super::RawBuf::new(value.vtable().layout()));
        // SAFETY: the memory is new, and has the value's layout.
        unsafe { value.move_to(memory.as_ptr()) };
        Self { vtable: Some(vtable), memory }
    }
}

#[cfg(feature = "serde")]
impl Drop for AnyValue {
    #[inline]
    fn drop(&mut self) {
        drop(self.take());
    }
}

impl Drop for Owned<'_> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: this owns one value of the vtable's type.
        unsafe { self.0.vtable.drop(self.0.pointer, 1) }
    }
}
