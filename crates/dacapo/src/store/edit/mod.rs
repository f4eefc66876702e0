//! Structural changes: giving entities rows, moving them between tables, and taking them away.
//!
//! Each function leaves the invariants of [`Store`] whole, and calls no user code.

mod batch;
mod bundle;
mod despawn;
#[cfg(feature = "serde")]
mod loader;
mod values;
mod whole_tables;

#[cfg(feature = "serde")]
pub(crate) use bundle::FirstValues;
pub use bundle::{Bundle, Disabled, Parts};
use bundle::{Part, Sink, shape_of_component};
pub(crate) use bundle::{Shaped, Supply, shape_of, shape_of_bundle};
#[cfg(feature = "serde")]
pub(crate) use loader::{Loaded, StoreLoader};
pub(crate) use values::{Losses, Values};

use super::{Slot, Store, Watch};
use crate::base::{ColumnId, Entity, Row, TableId};
use crate::component::{Component, Info, Shape};

/// Puts a bundle's parts into one entity's rows.
struct RowWriter<'a, 'b> {
    store: &'a mut Store,
    losses: &'a mut Losses<'b>,
    entity: Entity,
    table: TableId,
    row: Row,
}

impl Sink for RowWriter<'_, '_> {
    #[inline(always)]
    fn put(&mut self, Part { info, sparse, tracked, enabled, value }: Part<'_, impl FnOnce() -> &'static Info>) {
        let info = info();
        let replaced = if sparse {
            self.store.sparse_for(info, self.entity.slot()).put(
                self.entity.slot().index(),
                value,
                enabled,
                self.entity,
                self.losses,
            )
        } else {
            let column = self.store.tables.column_mut(info, self.table).expect("the table is the shape's");
            column.put(self.row.index(), value, enabled, self.entity, self.losses)
        };
        if tracked && !replaced {
            self.store.add_companions(info, self.entity, self.table, self.row);
        }
    }
}

impl Store {
    /// Spawns an entity under an id that is held, or else under a new one, and gives back the bundle's shape.
    ///
    /// Panics, with nothing changed, if the id is not held or the bundle has one type twice.
    #[inline(always)]
    pub(crate) fn spawn<S: Supply>(
        &mut self,
        held: Option<Entity>,
        bundle: Shaped<S>,
        losses: &mut Losses<'_>,
    ) -> (Entity, S::Shape) {
        assert!(bundle.shape().duplicate.is_none() && held.is_none_or(|held| self.entities.is_held(held)));
        let entity = held.unwrap_or_else(|| self.entities.allocate());
        let table = self.table_for(bundle.shape());
        let row = self.add_row(entity, table);
        (entity, bundle.give(&mut RowWriter { store: self, losses, entity, table, row }))
    }

    /// Adds or replaces components, and gives back the bundle's shape. Panics unless the entity is alive.
    #[inline(always)]
    pub(crate) fn insert<S: Supply>(&mut self, entity: Entity, bundle: Shaped<S>, losses: &mut Losses<'_>) -> S::Shape {
        let slot = self.entities.locate(entity).expect("the caller checked that the entity is alive");
        let (mut table, mut row) = (slot.table, slot.row);
        if S::has_table_parts(bundle.shape()) {
            let step = self.tables.move_for(table, bundle.shape(), false);
            if self.tables.moves[step].to != table {
                (table, row) = self.follow(entity, slot, step);
            }
        }
        bundle.give(&mut RowWriter { store: self, losses, entity, table, row })
    }

    /// The table of a new entity of this shape.
    #[inline(always)]
    fn table_for(&mut self, shape: &Shape) -> TableId {
        let step = self.tables.move_for(TableId::BARE, shape, false);
        self.tables.moves[step].to
    }

    /// Lists the entity at the end of a table. The caller gives each of the table's columns a row.
    #[inline(always)]
    fn add_row(&mut self, entity: Entity, table: TableId) -> Row {
        let entities = self.tables.join(table);
        let row = Row::new(entities.len());
        entities.push(entity.slot());
        self.entities.place(entity.slot(), table, row);
        row
    }

    /// Takes an entity off its table's list. The caller sees to the columns, and gives the slot a new place.
    #[inline(always)]
    fn remove_row(&mut self, slot: Slot) {
        let moved = self.tables.leave(slot.table, slot.row);
        self.entities.slots.get_mut(moved.index()).row = slot.row;
    }

    /// Moves an entity to another table, with the components that both tables have. The caller sees to the rest.
    fn follow(&mut self, entity: Entity, slot: Slot, step: usize) -> (TableId, Row) {
        let step = &self.tables.moves[step];
        let to = step.to;
        for ids in &step.shared {
            let [old, new] = self.tables.columns.get_disjoint_mut(ids.map(ColumnId::index)).expect("of two tables");
            old.move_row(slot.row.index(), new);
        }
        self.remove_row(slot);
        (to, self.add_row(entity, to))
    }

    /// Gives a new value of a tracked type its kept copy and its marks.
    #[cold]
    fn add_companions(&mut self, info: &'static Info, entity: Entity, table: TableId, row: Row) {
        for companion in info.with_companions().skip(1) {
            if info.sparse {
                self.sparse_for(companion, entity.slot()).values.put_blank(entity.slot().index());
            } else {
                let column = self.tables.column_mut(companion, table).expect("companions share a table");
                column.values.put_blank(row.index());
            }
        }
        self.note_tracked(info);
    }

    fn note_tracked(&mut self, info: &'static Info) {
        if !self.tracked.contains(&info) {
            self.tracked.push(info);
        }
    }

    /// The fast path of [`take`](Self::take), for a sparse component that is not watched, tracked, indexed or a relation.
    #[inline(always)]
    pub(crate) fn take_fast<T: Component>(&mut self, entity: Entity) -> Option<T> {
        self.entities.slot(entity).filter(|_| const { T::SPEC.traits.sparse && !T::SPEC.traits.needs_upkeep() })?;
        self.take_sparse(entity, Watch::LOSS)
    }

    /// Takes a component from an entity. Its companions go to the losses.
    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, entity: Entity, losses: &mut Losses<'_>) -> Option<T> {
        // A slot that is not occupied has no table and no sparse rows.
        let slot = self.entities.slot(entity)?;
        if const { T::SPEC.traits.sparse } {
            let value = self.take_sparse(entity, Watch::NOTHING)?;
            if const { T::SPEC.traits.needs_upkeep() } {
                self.evict_sparse(Info::of::<T>(), entity, losses);
            }
            return Some(value);
        }
        let value = self.tables.column_by_id_mut(Info::id_of::<T>(), slot.table)?.take(slot.row.index());
        if const { T::SPEC.traits.tracking.is_some() } {
            self.evict_from_table(Info::of::<T>().with_companions().skip(1), entity, slot, losses);
        }
        let step = self.tables.move_for(slot.table, shape_of_component::<T>(), true);
        self.follow(entity, slot, step);
        Some(value)
    }

    /// Moves those of a bundle's components that an entity has to the losses, and returns whether there were any.
    ///
    /// Panics, with nothing changed, if the bundle has one type twice.
    pub(crate) fn evict(&mut self, shape: &Shape, entity: Entity, losses: &mut Losses<'_>) -> bool {
        assert!(shape.duplicate.is_none());
        let Some(slot) = self.entities.locate(entity) else { return false };
        let (mut any, mut moves) = (false, false);
        for &info in &shape.infos {
            if self.is_enabled(info, entity).is_none() {
                continue;
            }
            (any, moves) = (true, moves || !info.sparse);
            if info.sparse {
                self.evict_sparse(info, entity, losses);
            } else {
                self.evict_from_table(info.with_companions(), entity, slot, losses);
            }
        }
        if moves {
            let step = self.tables.move_for(slot.table, shape, true);
            self.follow(entity, slot, step);
        }
        any
    }

    /// Moves an entity's values of these types to the losses. The caller moves it to a table without them.
    fn evict_from_table(
        &mut self,
        infos: impl Iterator<Item = &'static Info>,
        entity: Entity,
        slot: Slot,
        losses: &mut Losses<'_>,
    ) {
        for info in infos {
            let column = self.tables.column_mut(info, slot.table).expect("companions share a table");
            column.evict(slot.row.index(), entity, losses);
        }
    }

    /// Moves a sparse component to the losses, with its companions and its link.
    fn evict_sparse(&mut self, info: &'static Info, entity: Entity, losses: &mut Losses<'_>) {
        for info in info.with_companions() {
            if let Some(column) = self.sparse.get_mut(info) {
                column.evict(entity, losses);
            }
        }
        if info.relation.is_some() {
            self.links_mut(info).detach(entity.slot());
        } else if info.edges.is_some() {
            self.abandon_edges(info, entity, losses);
        }
    }
}
