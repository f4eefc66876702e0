//! Structural changes: giving entities rows, moving them between tables, and taking them away.
//!
//! Each function leaves the invariants of [`Store`] whole, and calls no user code.
#![allow(unsafe_code)]

use super::tables::BARE;
use super::{Dense, Field, Losses, Part, Sink, Slot, Store, Supply};
use crate::component::{Component, Info, OnDespawn, Shape};
use crate::entity::Entity;
use crate::sort::sort_by_key;

/// Puts a bundle's parts into one entity's rows.
struct Writer<'a, 'b> {
    store: &'a mut Store,
    losses: &'a mut Losses<'b>,
    entity: Entity,
    table: u32,
    row: usize,
}

impl Sink for Writer<'_, '_> {
    #[inline(always)]
    fn put(&mut self, part: Part) {
        let tracked = part.info.companions.is_some();
        self.write(part, tracked);
    }

    #[inline(always)]
    unsafe fn put_value<T: Component>(&mut self, value: *const T, enabled: bool) {
        let (sparse, tracked) = const { (T::SPEC.traits.sparse, T::SPEC.traits.tracking.is_some()) };
        self.write(Part { info: Info::of::<T>(), size: size_of::<T>(), sparse, enabled, value: value.cast() }, tracked);
    }
}

impl Writer<'_, '_> {
    #[inline(always)]
    fn write(&mut self, part: Part, tracked: bool) {
        let replaced = if part.sparse {
            let field = self.store.sparse.get_or_add(part.info);
            // SAFETY: the field was found by the part's own type.
            unsafe { field.put(self.entity.slot(), &part, self.entity, self.losses) }
        } else {
            let field = self.store.tables.field_mut(part.info, self.table).expect("the table is the shape's");
            // SAFETY: the field was found by the part's own type.
            unsafe { field.put(self.row, &part, self.entity, self.losses) }
        };
        if tracked && !replaced {
            self.store.add_companions(part.info, self.entity, self.table, self.row);
        }
    }
}

#[inline(never)]
fn evict_row(fields: &mut [Field<Dense>], row: usize, entity: Entity, losses: &mut Losses<'_>) {
    fields.iter_mut().for_each(|field| field.evict(row, entity, losses));
}

impl Store {
    /// Gives an id that was allocated or held its first components.
    ///
    /// `shape` must be the supply's own, with no type twice.
    #[inline(always)]
    pub(crate) fn spawn(&mut self, entity: Entity, shape: &Shape, supply: impl Supply, losses: &mut Losses<'_>) {
        let edge = self.tables.edge(BARE, shape, false);
        let table = self.tables.edges[edge].to;
        let row = self.add_row(entity, table);
        supply.give(true, &mut Writer { store: self, losses, entity, table, row });
    }

    /// Adds or replaces components of the living entity in `slot`, on the terms of [`spawn`](Self::spawn).
    #[inline(always)]
    pub(crate) fn insert<S: Supply>(
        &mut self,
        entity: Entity,
        slot: Slot,
        shape: &Shape,
        supply: S,
        losses: &mut Losses<'_>,
    ) {
        let (mut table, mut row) = (slot.table, slot.row as usize);
        if S::has_table_parts(shape) {
            let edge = self.tables.edge(table, shape, false);
            if self.tables.edges[edge].to != table {
                (table, row) = self.follow(entity, slot, edge);
            }
        }
        supply.give(true, &mut Writer { store: self, losses, entity, table, row });
    }

    #[inline(always)]
    pub(super) fn add_row(&mut self, entity: Entity, table: u32) -> usize {
        let entities = self.tables.join(table);
        let row = entities.len();
        entities.push(entity.slot() as u32);
        self.entities.place(entity.slot(), table, row);
        row
    }

    /// The caller gives the slot that left a new place.
    #[inline(always)]
    pub(super) fn remove_row(&mut self, slot: Slot) {
        let moved = self.tables.leave(slot.table, slot.row as usize);
        self.entities.slots.get_mut(moved as usize).row = slot.row;
    }

    /// Moves an entity along an edge, with the components that both tables have. The caller sees to the rest.
    fn follow(&mut self, entity: Entity, slot: Slot, edge: usize) -> (u32, usize) {
        let edge = &self.tables.edges[edge];
        let (to, fields) = (edge.to, self.tables.fields.as_mut_ptr());
        assert!(to != slot.table);
        for &(source, destination) in &edge.shared {
            // SAFETY: an edge pairs existing fields of one type. They are of different tables, so distinct.
            unsafe {
                (*fields.add(source as usize)).move_row(slot.row as usize, &mut *fields.add(destination as usize))
            }
        }
        self.remove_row(slot);
        (to, self.add_row(entity, to))
    }

    #[cold]
    fn add_companions(&mut self, info: &'static Info, entity: Entity, table: u32, row: usize) {
        for companion in info.with_companions().skip(1) {
            if info.sparse {
                self.sparse.get_or_add(companion).put_blank(entity.slot());
            } else {
                self.tables.field_mut(companion, table).expect("companions share a table").put_blank(row);
            }
        }
        self.note_tracked(info);
    }

    pub(crate) fn note_tracked(&mut self, info: &'static Info) {
        if !self.tracked.contains(&info) {
            self.tracked.push(info);
        }
    }

    /// Takes a component from the living entity in `slot`. Its companions go to the losses.
    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, entity: Entity, slot: Slot, losses: &mut Losses<'_>) -> Option<T> {
        let id = Info::id_of::<T>();
        if const { T::SPEC.traits.sparse } {
            // SAFETY: the field was found by `T`'s id.
            let value = unsafe { self.sparse.by_id_mut(id)?.take(entity.slot())? };
            if const { T::SPEC.traits.is_observed() } {
                self.evict_sparse(Info::of::<T>(), entity, losses);
            }
            return Some(value);
        }
        let value = self.tables.field_by_id_mut(id, slot.table)?.take(slot.row as usize);
        if const { T::SPEC.traits.tracking.is_some() } {
            for companion in Info::of::<T>().with_companions().skip(1) {
                let field = self.tables.field_mut(companion, slot.table).expect("companions share a table");
                field.evict(slot.row as usize, entity, losses);
            }
        }
        let edge = self.tables.edge(slot.table, Shape::of_component::<T>(), true);
        self.follow(entity, slot, edge);
        Some(value)
    }

    /// Moves a sparse component to the losses, with its companions and its link.
    fn evict_sparse(&mut self, info: &'static Info, entity: Entity, losses: &mut Losses<'_>) {
        for info in info.with_companions() {
            if let Some(field) = self.sparse.get_mut(info) {
                field.evict(entity, losses);
            }
        }
        if info.relation.is_some() {
            self.links_mut(info).detach(entity.slot() as u32);
        }
    }

    /// Moves a component of the living entity in `slot`, if it has it, to the losses.
    pub(crate) fn evict(&mut self, info: &'static Info, entity: Entity, slot: Slot, losses: &mut Losses<'_>) {
        if info.sparse {
            self.evict_sparse(info, entity, losses);
        } else if self.tables.field(info, slot.table).is_some() {
            for info in info.with_companions() {
                let field = self.tables.field_mut(info, slot.table).expect("companions share a table");
                field.evict(slot.row as usize, entity, losses);
            }
            let edge = self.tables.edge(slot.table, &Shape::uncached(vec![info]), true);
            self.follow(entity, slot, edge);
        }
    }

    /// Despawns the living entity in `slot`, and applies each relation's policy to its sources.
    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity, slot: Slot, losses: &mut Losses<'_>) {
        if self.links.is_empty() { self.erase(entity, slot, losses) } else { self.despawn_linked(entity, losses) }
    }

    #[inline(always)]
    fn erase(&mut self, entity: Entity, slot: Slot, losses: &mut Losses<'_>) {
        let table = &self.tables.tables[slot.table as usize];
        let fields = &mut self.tables.fields[table.fields.clone()];
        if table.loss_matters || losses.all {
            evict_row(fields, slot.row as usize, entity, losses);
        } else {
            fields.iter_mut().for_each(|field| field.forget(slot.row as usize));
        }
        for field in &mut self.sparse.fields {
            field.evict(entity, losses);
        }
        self.remove_row(slot);
        self.entities.release(entity.slot());
    }

    /// Goes level by level with a queue, so depth costs no stack.
    fn despawn_linked(&mut self, root: Entity, losses: &mut Losses<'_>) {
        let (mut doomed, mut done, mut unlinked) = (Vec::new(), 0, Vec::new());
        let mut next = Some(root.slot() as u32);
        while let Some(index) = next {
            let slot = self.entities.slots[index as usize];
            if slot.is_occupied() {
                let (queued, mut kinds) = (doomed.len(), 0);
                for links in &mut self.links {
                    let (info, before) = (links.info, doomed.len());
                    links.detach(index);
                    match info.relation.as_ref().map(|relation| relation.on_despawn) {
                        Some(OnDespawn::Despawn) => links.detach_sources(index, |source| doomed.push(source)),
                        _ => links.detach_sources(index, |source| unlinked.push((source, info))),
                    }
                    kinds += usize::from(doomed.len() > before);
                }
                if kinds > 1 {
                    // The order of the kinds is local to this world, and must not reach the free list.
                    doomed[queued..].sort_unstable();
                }
                self.erase(self.entities.handles().of(index, slot), slot, losses);
            }
            next = doomed.get(done).copied();
            done += 1;
        }
        sort_by_key(&mut unlinked, |&(source, _)| source);
        for (source, info) in unlinked {
            self.evict_sparse(info, self.entities.occupant(source), losses);
        }
    }

    /// Despawns everything, from the last row visited to the first.
    pub(crate) fn clear(&mut self, losses: &mut Losses<'_>) {
        for &table in self.tables.live().clone().iter().rev() {
            while let Some(&index) = self.tables.tables[table as usize].entities.last() {
                self.links.iter_mut().for_each(|links| links.detach(index));
                let slot = self.entities.slots[index as usize];
                self.erase(self.entities.handles().of(index, slot), slot, losses);
            }
        }
    }
}
