//! Values whose type is known only at run time, on their way from a file into a world.
#![allow(unsafe_code)]

use std::any::Any;
use std::collections::BTreeMap;
use std::ptr::{self, NonNull};
use std::{iter, mem};

use super::bits::BLOCK;
use super::kind::release;
use super::{Column, Dense, Field, Kind, Losses, Part, Resources, Rows, Sink, Store, Supply, Values};
use crate::component::Info;
use crate::entity::Entity;

/// One value of any type that a world can hold.
pub(crate) type AnyValue = Box<dyn Any + Send + Sync>;

/// Lets `take` move a value of this kind out of its box, then frees the box.
///
/// # Safety
/// `take` takes ownership of the value.
unsafe fn unbox(kind: &Kind, value: AnyValue, take: impl FnOnce(*const u8)) {
    assert!(kind.holds(&*value));
    let value = NonNull::from(Box::leak(value)).cast::<u8>();
    take(value.as_ptr());
    // SAFETY: a box holds its value in the global allocator with the value's layout, as `allocate` does.
    unsafe { release(value, kind.layout()) }
}

fn part(info: &'static Info, enabled: bool, value: *const u8) -> Part {
    Part { info, size: info.kind.size(), sparse: info.sparse, enabled, value }
}

impl Values {
    /// Adds a value, which must be of `info`'s type.
    pub(crate) fn push_boxed(&mut self, info: &'static Info, value: AnyValue, enabled: bool) {
        // SAFETY: a sink moves the value away.
        unsafe { unbox(&info.kind, value, |value| self.put(part(info, enabled, value))) }
    }
}

impl Resources {
    /// Adds values, each as the resource that its tag names. Those that they replace go to the losses.
    pub(crate) fn insert_all(&mut self, values: Values, losses: &mut Losses<'_>) {
        struct Writer<'a, 'b>(&'a mut Resources, &'a mut Losses<'b>);
        impl Sink for Writer<'_, '_> {
            fn put(&mut self, part: Part) {
                // SAFETY: the field was found by the part's own type.
                unsafe { self.0.0.get_or_add(part.info).put(0, &part, Entity::PLACEHOLDER, self.1) };
            }
        }
        values.give(true, &mut Writer(self, losses));
    }

    /// Adds a value, which must be of `info`'s type. The one that it replaces goes to the losses.
    pub(crate) fn insert_boxed(&mut self, info: &'static Info, value: AnyValue, losses: &mut Losses<'_>) {
        let field = self.0.get_or_add(info);
        // SAFETY: `unbox` checks that the value is of the field's type, and `put` moves it away.
        unsafe {
            unbox(&info.kind, value, |value| _ = field.put(0, &part(info, true, value), Entity::PLACEHOLDER, losses))
        }
    }
}

impl<R: Rows> Column<R> {
    /// Stamps a row and borrows its value.
    pub(crate) fn get_any_mut(&mut self, row: usize) -> Option<&mut dyn Any> {
        let kind = self.rows.kind();
        let value = self.rows.find(row, kind.size())?;
        self.stamps.touch(row / BLOCK);
        // SAFETY: `find` returns a value of the column's kind, and the column is borrowed mutably.
        Some(unsafe { &mut *kind.as_any(value) })
    }
}

impl Store {
    /// A component for writing, unless it is of a type that the world keeps books on.
    pub(crate) fn get_any_mut(&mut self, info: &Info, entity: Entity) -> Option<&mut dyn Any> {
        let slot = self.entities.locate(entity).filter(|_| !info.immutable)?;
        match info.sparse {
            true => self.sparse.get_mut(info)?.values.get_any_mut(entity.slot()),
            false => self.tables.field_mut(info, slot.table)?.values.get_any_mut(slot.row as usize),
        }
    }
}

/// A `Vec` whose type of element is known only at run time.
pub struct Pile(Column<Dense>);

impl Pile {
    pub(crate) fn new(kind: &'static Kind) -> Self {
        Self(Column::new(kind))
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn kind(&self) -> &'static Kind {
        self.0.rows.kind()
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.0.rows.reserve(additional);
    }

    pub(crate) fn as_slice<T: 'static>(&self) -> &[T] {
        self.0.as_slice()
    }

    pub(crate) fn get_mut(&mut self, at: usize) -> &mut dyn Any {
        self.0.get_any_mut(at).expect("the index is in range")
    }

    /// Adds values, which must be of the pile's type, until `next` has no more.
    #[inline]
    pub(crate) fn fill<T: 'static>(&mut self, mut next: impl FnMut() -> Option<T>) {
        assert!(self.kind().is::<T>());
        while let Some(value) = next() {
            // SAFETY: the type was checked, and the claimed row is written at once.
            unsafe { self.0.rows.claim(self.len(), size_of::<T>()).0.cast::<T>().write(value) }
        }
    }

    /// Adds a value, which must be of the pile's type.
    pub(crate) fn push_boxed(&mut self, value: AnyValue) {
        let (kind, end) = (self.kind(), self.len());
        // SAFETY: `unbox` checks the type, and the value moves to the claimed row at once.
        unsafe {
            unbox(kind, value, |value| value.copy_to_nonoverlapping(self.0.rows.claim(end, kind.size()).0, kind.size()))
        }
    }

    /// Makes the pile forget its values, and returns where they still lie and how many there are.
    fn give_up(&mut self) -> (*const u8, usize) {
        let count = self.len();
        // SAFETY: counting no row as holding a value is always true enough; at worst the values leak.
        unsafe { self.0.rows.assume(iter::empty(), 0) };
        (self.0.rows.as_ptr(), count)
    }

    /// The values, which must be `T`s.
    pub(crate) fn into_vec<T: 'static>(mut self) -> Vec<T> {
        assert!(self.kind().is::<T>());
        let mut list = Vec::<T>::with_capacity(self.len());
        let (values, count) = self.give_up();
        // SAFETY: the pile has given up this many `T`s, and the list has room for them.
        unsafe {
            values.cast::<T>().copy_to_nonoverlapping(list.as_mut_ptr(), count);
            list.set_len(count);
        }
        list
    }

    /// Moves the values, which must be of `info`'s type, to `take` one by one.
    pub(super) fn deal(mut self, info: &'static Info, mut take: impl FnMut(usize, Part)) {
        assert!(self.kind().same_type(&info.kind));
        let (values, count) = self.give_up();
        (0..count).for_each(|at| take(at, part(info, true, values.wrapping_add(at * info.kind.size()))));
    }

    /// Moves the values, which must be of `info`'s type, to the end of `values`.
    pub(crate) fn into_values(self, info: &'static Info, values: &mut Values, enabled: bool) {
        self.deal(info, |_, part| values.put(Part { enabled, ..part }));
    }

    /// Moves each value, which must be of `info`'s type, to its owner's list, and drops those that have no owner.
    pub(crate) fn distribute(
        self,
        info: &'static Info,
        owners: &[Option<(Entity, bool)>],
        lists: &mut BTreeMap<Entity, Values>,
    ) {
        let mut unowned = Values::default();
        self.deal(info, |at, part| match owners[at] {
            Some((owner, enabled)) => lists.entry(owner).or_default().put(Part { enabled, ..part }),
            None => unowned.put(part),
        });
    }

    /// Moves the values, which must be of the field's type, to its end.
    pub(super) fn append_to(mut self, field: &mut Field<Dense>) {
        let column = &mut field.values;
        assert!(self.kind().same_type(column.rows.kind()));
        column.stamps.touch_all();
        if column.len() == 0 && ptr::eq(self.kind(), column.rows.kind()) {
            return mem::swap(&mut self.0.rows, &mut column.rows);
        }
        let (room, size) = (column.spare(self.len()), self.kind().size());
        let (values, count) = self.give_up();
        // SAFETY: the pile has given up this many values of the column's type, and `spare` made room for them.
        unsafe {
            values.copy_to_nonoverlapping(room, count * size);
            column.commit(count);
        }
    }
}
