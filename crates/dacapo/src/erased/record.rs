//! Types that are put together at run time, and the way from a value to one of its fields.
//!
//! A *record* is a struct whose members are given by their vtables. A [`Projection`] leads from a value to a part of it,
//! in a record or in a Rust type, and checks the value's type whenever it is used.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::cmp::Reverse;
use std::marker::PhantomData;
use std::mem::offset_of;

use super::{AnyValue, RawBuf, Ref, RefMut, VTable};

/// The place of a part within a type.
#[derive(Clone, Copy)]
pub struct Projection {
    whole: &'static VTable,
    part: &'static VTable,
    offset: usize,
}

impl Projection {
    /// From a type to itself.
    pub(crate) fn identity(vtable: &'static VTable) -> Self {
        Self { whole: vtable, part: vtable, offset: 0 }
    }

    /// From a Rust type to one of its fields. The function is never called: it names the two types.
    ///
    /// # Safety
    /// Every `W` holds an aligned `P` at `offset`, which a `&mut W` may overwrite with any other.
    pub const unsafe fn of_field<W, P>(offset: usize, _: fn(&W) -> &P) -> Self
    where
        W: Send + Sync + 'static,
        P: Send + Sync + 'static,
    {
        Self { whole: const { &VTable::opaque::<W>() }, part: const { &VTable::opaque::<P>() }, offset }
    }

    /// From an array to each of its elements.
    pub(crate) fn of_array<T: Send + Sync + 'static, const N: usize>() -> [Self; N] {
        // SAFETY: the index is below `N`, and an array's elements lie side by side.
        std::array::from_fn(|at| unsafe { Self::of_field(at * size_of::<T>(), |array: &[T; N]| &array[0]) })
    }

    pub(crate) fn of_pair<A: Send + Sync + 'static, B: Send + Sync + 'static>() -> [Self; 2] {
        // SAFETY: the offsets are those of the two fields.
        unsafe {
            [
                Self::of_field(offset_of!((A, B), 0), |pair: &(A, B)| &pair.0),
                Self::of_field(offset_of!((A, B), 1), |pair: &(A, B)| &pair.1),
            ]
        }
    }

    /// This, and then `next`. Panics unless `next` starts at the type where this ends.
    pub(crate) fn then(&self, next: &Self) -> Self {
        assert!(self.part.same_type(next.whole), "a field is looked for in another type");
        Self { whole: self.whole, part: next.part, offset: self.offset + next.offset }
    }

    pub(crate) fn whole(&self) -> &'static VTable {
        self.whole
    }

    /// Panics unless the value is of the whole's type, as does [`get_mut`](Self::get_mut).
    #[inline(always)]
    pub(crate) fn get<'a>(&self, value: Ref<'a>) -> Ref<'a> {
        // SAFETY: the value is of the type that holds the part at this offset, and its borrow covers its parts.
        unsafe { Ref::from_raw(self.part, value.checked_ptr(self.whole).add(self.offset)) }
    }

    #[inline(always)]
    pub(crate) fn get_mut<'a>(&self, value: RefMut<'a>) -> RefMut<'a> {
        // SAFETY: as in `get`; the one reference to the whole is consumed, and its pointer may write.
        unsafe { RefMut::from_raw(self.part, value.as_ref().checked_ptr(self.whole).cast_mut().add(self.offset)) }
    }
}

/// A [`Projection`] whose part is known to be a `T`.
pub struct TypedProjection<T> {
    whole: &'static VTable,
    offset: usize,
    part: PhantomData<fn(T) -> T>,
}

impl<T: 'static> TypedProjection<T> {
    pub fn new(&Projection { whole, part, offset }: &Projection) -> Option<Self> {
        part.is::<T>().then_some(Self { whole, offset, part: PhantomData })
    }

    #[inline(always)]
    pub fn get<'a>(&self, value: Ref<'a>) -> &'a T {
        // SAFETY: as in `Projection::get`, and `new` checked that the part is a `T`.
        unsafe { &*value.checked_ptr(self.whole).add(self.offset).cast() }
    }

    #[inline(always)]
    pub fn get_mut<'a>(&self, value: RefMut<'a>) -> &'a mut T {
        // SAFETY: as in `Projection::get_mut`, and `new` checked that the part is a `T`.
        unsafe { &mut *value.as_ref().checked_ptr(self.whole).cast_mut().add(self.offset).cast() }
    }
}

impl<T> Clone for TypedProjection<T> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

/// One member of a record. Only this file makes one, so a vtable's members always agree with its layout.
pub(super) struct Member {
    vtable: &'static VTable,
    offset: usize,
}

impl VTable {
    /// A new type, unlike every other, that holds one value of each of `types`.
    ///
    /// Each of the types can be cloned and has a blank value. If one of those operations panics, values are leaked.
    pub(crate) fn record(types: &[&'static Self]) -> Self {
        let mut members: Vec<_> = types.iter().map(|&vtable| Member { vtable, offset: 0 }).collect();
        let mut widest_first: Vec<_> = members.iter_mut().collect();
        widest_first.sort_by_key(|member| Reverse(member.vtable.layout().align()));
        let mut layout = Layout::new::<()>();
        for member in widest_first {
            (layout, member.offset) = layout.extend(member.vtable.layout()).expect("the size of a schema is limited");
        }
        let mut record = Self::for_schema(layout);
        record.members = members.leak();
        record.blank = Some(write_blank);
        if !types.iter().all(|vtable| vtable.is_copy()) {
            record.copy = false;
            record.clone = Some(clone_records);
            record.drop = Some(drop_records);
            record.measure = Some(measure);
        }
        record
    }

    /// The way to a record's member. Panics if there is none at that index.
    #[inline]
    pub(crate) fn member(&'static self, at: usize) -> Projection {
        let Member { vtable, offset } = self.members[at];
        Projection { whole: self, part: vtable, offset }
    }
}

impl<'a> Ref<'a> {
    /// The members of a record. Any other value has none.
    #[inline]
    pub(crate) fn members(self) -> impl Iterator<Item = Ref<'a>> {
        (0..self.vtable().members.len()).map(move |at| self.member(at))
    }

    #[inline]
    pub(crate) fn member(self, at: usize) -> Self {
        self.vtable().member(at).get(self)
    }
}

impl RefMut<'_> {
    #[inline]
    pub(crate) fn member(self, at: usize) -> Self {
        self.as_ref().vtable().member(at).get_mut(self)
    }

    /// Makes this a clone of `value`. Panics unless that is of this type, and can be cloned.
    pub(crate) fn assign(self, value: Ref<'_>) {
        let vtable = self.as_ref().vtable();
        if !vtable.is_copy() {
            return self.swap(AnyValue::clone_of(value).get_mut());
        }
        let (from, to) = (value.checked_ptr(vtable), self.as_ref().checked_ptr(vtable).cast_mut());
        // SAFETY: the two are of one `Copy` type, and a shared reference never overlaps an exclusive one.
        unsafe { from.copy_to_nonoverlapping(to, vtable.size()) }
    }
}

fn measure(record: Ref<'_>, _: Option<Ref<'_>>) -> usize {
    record.members().filter_map(|member| Some(member.vtable().measure?(member, None))).sum()
}

unsafe fn write_blank(record: &VTable, to: *mut u8) {
    for &Member { vtable, offset } in record.members {
        // SAFETY: aligned room for a record is aligned room for each member at its offset.
        unsafe { vtable.write_blank(to.add(offset)) }
    }
}

unsafe fn clone_records(record: &VTable, from: *const u8, stride: usize, to: *mut u8, count: usize) {
    for row in 0..count {
        for &Member { vtable, offset } in record.members {
            let size = record.size();
            // SAFETY: the terms of `VTable::clone` put each record in bounds, and so each of its members.
            unsafe { vtable.clone(from.add(row * stride * size + offset), 0, to.add(row * size + offset), 1) }
        }
    }
}

unsafe fn drop_records(record: &VTable, values: *mut u8, count: usize) {
    for row in 0..count {
        for &Member { vtable, offset } in record.members {
            // SAFETY: the caller owns each record, and so each of its members.
            unsafe { vtable.drop(values.add(row * record.size() + offset), 1) }
        }
    }
}

/// A `Vec` whose type of item is known only at run time: a schema's list.
pub(crate) struct RecordList {
    item: &'static VTable,
    /// It holds `len` items, and has room for `capacity`.
    memory: RawBuf,
    len: usize,
    capacity: usize,
}

impl RecordList {
    fn with_capacity(item: &'static VTable, capacity: usize) -> Self {
        Self { item, memory: RawBuf::new(item.array(capacity, 1)), len: 0, capacity }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    /// The memory of the list and of what its items own.
    pub fn heap_size(&self) -> usize {
        let owned = self.item.measure.map_or(0, |measure| (0..self.len).map(|at| measure(self.get(at), None)).sum());
        self.memory.layout().size() + owned
    }

    fn place(&self, at: usize) -> *mut u8 {
        assert!(at < self.len, "the index is within the list");
        self.memory.as_ptr().wrapping_add(at * self.item.size())
    }

    pub fn get(&self, at: usize) -> Ref<'_> {
        // SAFETY: `place` returns an item, and the list is borrowed.
        unsafe { Ref::from_raw(self.item, self.place(at)) }
    }

    /// Adds a blank item. Panics if the list holds items of another type.
    pub fn push_blank(&mut self, item: &'static VTable) -> RefMut<'_> {
        if self.capacity == 0 {
            *self = Self::with_capacity(item, 4);
        }
        assert!(self.item.same_type(item), "a value is stored as another type");
        if self.len == self.capacity {
            let capacity = self.capacity.checked_mul(2).expect("a list fits in memory");
            self.memory.resize(item.array(capacity, 1), self.len * item.size());
            self.capacity = capacity;
        }
        // SAFETY: there is room after the last item, which is counted only once it has been written. The list is
        // borrowed mutably, and the pointer is its allocation's own.
        unsafe {
            item.write_blank(self.memory.as_ptr().add(self.len * item.size()));
            self.len += 1;
            RefMut::from_raw(item, self.place(self.len - 1))
        }
    }
}

impl Default for RecordList {
    fn default() -> Self {
        Self::with_capacity(const { &VTable::plain::<()>() }, 0)
    }
}

impl Clone for RecordList {
    fn clone(&self) -> Self {
        let mut copy = Self::with_capacity(self.item, self.len);
        // SAFETY: the new memory has room for this list's items, and counts them only once all are there.
        unsafe { self.item.clone(self.memory.as_ptr(), 1, copy.memory.as_ptr(), self.len) };
        copy.len = self.len;
        copy
    }
}

impl Drop for RecordList {
    fn drop(&mut self) {
        // SAFETY: the list owns this many items.
        unsafe { self.item.drop(self.memory.as_ptr(), self.len) }
    }
}
