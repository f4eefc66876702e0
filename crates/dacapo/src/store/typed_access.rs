//! The hottest ways to one value of a known type. They skip the type check, because a column that was found by a
//! type's index holds that type.
#![allow(unsafe_code)]

use super::{Resources, Store, Watch};
use crate::base::Entity;
use crate::column::{Rows, Stamps};
use crate::component::{Component, Info, Resource};
use crate::erased::Owned;

impl Store {
    /// Where an entity's `T` is, with the stamps and the row to touch before writing it.
    #[inline(always)]
    fn find<T: Component>(&self, entity: Entity) -> Option<(*mut T, &Stamps, usize)> {
        // A slot that is not occupied has no table and no sparse rows.
        let (id, slot) = (Info::id_of::<T>(), self.entities.slot(entity)?);
        if const { T::SPEC.traits.sparse } {
            let (column, row) = (&self.sparse.by_id(id)?.values, entity.slot().index());
            Some((column.rows().find(row, size_of::<T>())?.cast(), column.stamps(), row))
        } else {
            let (column, row) = (&self.tables.column_by_id(id, slot.table)?.values, slot.row.index());
            // SAFETY: an occupied slot's row exists in every column of its table, and this column holds `T`s.
            Some((unsafe { column.rows().as_ptr().cast::<T>().add(row) }, column.stamps(), row))
        }
    }

    /// [`find`](Self::find) for a type that is known only at run time.
    #[cfg(feature = "serde")]
    #[inline(always)]
    pub(crate) fn find_erased(&self, info: &Info, entity: Entity) -> Option<(*mut u8, &Stamps, usize)> {
        let (slot, size) = (self.entities.slot(entity)?, info.vtable.size());
        // A sparse type has no column in any table.
        if let Some(column) = self.tables.column_by_id(info.id, slot.table) {
            let (column, row) = (&column.values, slot.row.index());
            // SAFETY: as in `find`. Saying that the value is not null spares the caller a test.
            let value = unsafe { std::ptr::NonNull::new_unchecked(column.rows().as_ptr().add(row * size)) };
            return Some((value.as_ptr(), column.stamps(), row));
        }
        let (column, row) = (&self.sparse.by_id(info.id)?.values, entity.slot().index());
        Some((column.rows().find(row, size)?, column.stamps(), row))
    }

    #[cfg(feature = "serde")]
    #[inline(always)]
    pub(crate) fn get_erased(&self, info: &'static Info, entity: Entity) -> Option<crate::erased::Ref<'_>> {
        // SAFETY: as in `get`.
        self.find_erased(info, entity).map(|(value, ..)| unsafe { crate::erased::Ref::from_raw(&info.vtable, value) })
    }

    #[inline(always)]
    pub(crate) fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        // SAFETY: `find` returns a `T`, and whoever writes through a shared store has promised that nothing reads what
        // they write.
        self.find(entity).map(|(value, ..)| unsafe { &*value })
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let (value, stamps, row) = self.find::<T>(entity)?;
        stamps.touch_row(row);
        // SAFETY: `find` returns a `T` by the allocation's own pointer, and the store is borrowed mutably.
        Some(unsafe { &mut *value })
    }

    /// The fast path of an insert, for a sparse component that is not watched, tracked, indexed or a list of edges: a living entity gains
    /// one, or gets a valid target for a relation. In any other case nothing happens, and the value is given back.
    #[inline(always)]
    pub(super) fn insert_fast<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), T> {
        if const {
            T::SPEC.traits.sparse
                && T::SPEC.traits.tracking.is_none()
                && T::SPEC.traits.index.is_none()
                && T::SPEC.traits.edges.is_none()
        } && self.entities.locate(entity).is_some()
            && let Some(column) = self.sparse.by_id_mut(Info::id_of::<T>()).filter(|it| it.watch == Watch::NOTHING)
        {
            self.extras.add(entity.slot(), column.extras);
            if const { T::SPEC.traits.relation.is_some() } {
                return self.relate(entity, value);
            }
            // SAFETY: the column was found by `T`'s index. A vacant row's bit in the mask is clear already.
            return unsafe { column.values.fill(entity.slot().index(), value) };
        }
        Err(value)
    }

    /// Stores and links a living entity's relation, or gives it back if its target is gone or would close a cycle.
    #[inline(always)]
    fn relate<T: Component>(&mut self, source: Entity, value: T) -> Result<(), T> {
        let Some(relation) = (const { T::SPEC.traits.relation }) else { return Err(value) };
        let (info, target, slot) = (Info::of::<T>(), (relation.target)(&value), source.slot());
        if self.entities.locate(target).is_none()
            || relation.acyclic && self.links_mut(info).is_under(target.slot(), slot)
        {
            return Err(value);
        }
        let column = self.sparse_for(info, slot);
        let old = Owned::with(value, |value| column.values.put(slot.index(), value).map(Owned::downcast::<T>));
        column.clear_disabled(slot.index());
        self.link(info, slot, target.slot());
        drop(old);
        Ok(())
    }

    /// Takes out the sparse `T` of a living entity, unless the type has one of the watches in `unless`. Its companions
    /// and links are left to the caller.
    #[inline(always)]
    pub(super) fn take_sparse<T: Component>(&mut self, entity: Entity, unless: Watch) -> Option<T> {
        let column = self.sparse.by_id_mut(Info::id_of::<T>()).filter(|column| !column.watch.has(unless))?;
        let row = entity.slot().index();
        // SAFETY: the column was found by `T`'s index.
        let value = unsafe { column.values.take(row) }?;
        column.clear_disabled(row);
        if const { T::SPEC.traits.index.is_some() } {
            column.outdate_index(row);
        }
        Some(value)
    }
}

impl Resources {
    /// Where the value is, and the stamps to touch before writing it.
    #[inline(always)]
    pub(crate) fn find<T: Resource>(&self) -> Option<(*mut T, &Stamps)> {
        self.find_erased(Info::of_resource::<T>()).map(|(value, stamps)| (value.cast(), stamps))
    }

    #[inline(always)]
    pub(crate) fn find_erased(&self, info: &Info) -> Option<(*mut u8, &Stamps)> {
        let column = &self.map.get(info)?.values;
        (column.len() > 0).then(|| (column.rows().as_ptr(), column.stamps()))
    }

    #[inline(always)]
    pub(crate) fn get<T: Resource>(&self) -> Option<&T> {
        // SAFETY: as in `Store::get`.
        self.find().map(|(value, _)| unsafe { &*value })
    }

    #[inline]
    pub(crate) fn get_mut<T: Resource>(&mut self) -> Option<&mut T> {
        let (value, stamps) = self.find::<T>()?;
        stamps.touch_all();
        // SAFETY: as in `Store::get_mut`.
        Some(unsafe { &mut *value })
    }
}
