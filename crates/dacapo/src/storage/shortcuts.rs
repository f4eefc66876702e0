//! Short ways through the commonest structural changes: those with nothing to check, link, report or drop.
//!
//! Each either leaves the state that its namesake in `structure` would, or changes nothing and says so.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::slice;

use super::{Dense, Field, Part, Sink, Store};
use crate::component::{Component, Info, Parts};
use crate::entity::Entity;

/// Pushes each part on to the next field of a route.
struct Pusher<'a> {
    fields: &'a mut [Field<Dense>],
    route: slice::Iter<'a, u32>,
}

impl Sink for Pusher<'_> {
    fn put(&mut self, _: Part) {
        unreachable!("a route's types are known");
    }

    #[inline(always)]
    unsafe fn put_value<T: Component>(&mut self, value: *const T, _enabled: bool) {
        // SAFETY: a route lists an existing field for each part of its shape, in the order in which they come, so
        // this field holds `T`s. The new row is filled at once with the value that the caller gives up.
        unsafe {
            let column = &mut self.fields.get_unchecked_mut(*self.route.next().unwrap_unchecked() as usize).values;
            column.claim(column.len(), size_of::<T>()).0.cast::<T>().copy_from_nonoverlapping(value, 1);
        }
    }
}

impl Store {
    /// Spawns an entity under an id that is held, or else under a new one.
    ///
    /// If the parts are not `SIMPLE`, or hold one type twice, nothing happens and they are given back.
    #[inline(always)]
    pub(crate) fn spawn_simple<P: Parts>(&mut self, held: Option<Entity>, parts: P) -> Result<Entity, P> {
        let shape = parts.shape();
        if !P::SIMPLE || !shape.plain {
            return Err(parts);
        }
        let entity = held.unwrap_or_else(|| self.entities.allocate());
        let (table, route, fields) = self.tables.route(shape);
        let parts = ManuallyDrop::new(parts);
        // SAFETY: the parts are not used again.
        unsafe { parts.give_from(true, &mut Pusher { fields, route: route.iter() }) };
        self.add_row(entity, table);
        Ok(entity)
    }

    /// Gives a living entity a sparse component that it lacks, and that needs no books kept.
    #[inline(always)]
    pub(crate) fn insert_simple<T: Component>(&mut self, entity: Entity, value: T) -> Result<(), T> {
        if const { T::SPEC.traits.sparse && !T::SPEC.traits.is_observed() }
            && self.entities.locate(entity).is_some()
            && let Some(field) = self.sparse.by_id_mut(Info::id_of::<T>())
        {
            // SAFETY: the field was found by `T`'s id.
            return unsafe { field.fill(entity.slot(), value) };
        }
        Err(value)
    }

    /// Takes a sparse component that needs no books kept.
    #[inline(always)]
    pub(crate) fn take_simple<T: Component>(&mut self, entity: Entity) -> Option<T> {
        // A slot that is not occupied has no sparse rows.
        self.entities.slot(entity).filter(|_| const { T::SPEC.traits.sparse && !T::SPEC.traits.is_observed() })?;
        // SAFETY: the field was found by `T`'s id.
        unsafe { self.sparse.by_id_mut(Info::id_of::<T>())?.take(entity.slot()) }
    }

    /// Despawns a living entity that has only table components, none of which needs a drop, in a store that has
    /// never held a relation.
    pub(crate) fn despawn_simple(&mut self, entity: Entity) -> Option<()> {
        let slot = self.entities.slot(entity)?;
        let table = self.tables.tables.get(slot.table as usize)?;
        let has_sparse = || self.sparse.fields.iter().any(|field| field.values.rows().contains(entity.slot()));
        if table.loss_matters || !self.links.is_empty() || has_sparse() {
            return None;
        }
        self.tables.fields[table.fields.clone()].iter_mut().for_each(|field| field.forget(slot.row as usize));
        self.remove_row(slot);
        self.entities.release(entity.slot());
        Some(())
    }
}
