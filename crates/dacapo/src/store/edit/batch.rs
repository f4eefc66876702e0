//! The fast paths of a spawn, which write straight into a table's columns: for one entity, and for many of one shape.
//!
//! They leave the state that [`Store::spawn`] would.
#![allow(unsafe_code)]

use std::mem::ManuallyDrop;
use std::ptr;

use super::{Part, Parts, Sink, shape_of};
#[cfg(feature = "serde")]
use super::{Supply, Values};
use crate::base::{Entity, Row, SlotIndex, TableId, vectorised};
use crate::column::Paged;
use crate::component::{Info, Shape};
use crate::store::extras::SlotExtras;
use crate::store::tables::PlannedSpawn;
use crate::store::{ColumnMap, Store};

/// The most parts whose columns are kept at hand. A larger bundle is spawned one by one.
const MAX_PARTS: usize = 16;

/// The most rows reserved on the word of an iterator's `size_hint`, in bytes of the bundle.
const MAX_TRUSTED_BYTES: usize = 1 << 28;

/// Stores a new entity's parts: a sparse one under its slot, and any other in the next column of a spawn plan, which
/// must be that of the parts' shape.
struct Pusher<'a> {
    planned: PlannedSpawn<'a>,
    sparse: &'a mut ColumnMap<Paged>,
    extras: &'a mut SlotExtras,
    slot: SlotIndex,
}

impl Sink for Pusher<'_> {
    #[inline(always)]
    fn put(&mut self, part: Part<'_, impl FnOnce() -> &'static Info>) {
        if part.sparse {
            let column = self.sparse.get_or_add((part.info)(), self.planned.watches);
            self.extras.add(self.slot, column.extras);
            // A slot that was free has no sparse rows, so no value is replaced.
            std::mem::forget(column.values.put(self.slot.index(), part.value));
            return column.outdate_index(self.slot.index());
        }
        // SAFETY: a plan lists an existing column for each table part of its shape, in the order in which they come, so
        // this column holds the part's type. The new row is filled at once.
        unsafe {
            let id = self.planned.plan.next().unwrap_unchecked();
            let column = &mut self.planned.columns.get_unchecked_mut(id.index()).values;
            let place = column.claim_next(part.value.vtable().size());
            part.value.move_to(place);
        }
    }
}

/// Writes one row's parts to spare room, each in the next of `columns`.
struct SpareWriter<'a> {
    columns: &'a [*mut u8; MAX_PARTS],
    part: usize,
    row: usize,
}

impl Sink for SpareWriter<'_> {
    #[inline(always)]
    fn put(&mut self, part: Part<'_, impl FnOnce() -> &'static Info>) {
        // SAFETY: parts come in the order of the shape that `columns` was filled from, so this is a column of the
        // part's type, and `row` is within the room reserved there.
        unsafe {
            let place = self.columns[self.part].add(self.row * part.value.vtable().size());
            part.value.move_to(place);
        }
        self.part += 1;
    }
}

/// Rows written to the spare room of every column of a table. They become entities when this is dropped,
/// so also if the iterator that supplies them panics.
struct NewRows<'a> {
    store: &'a mut Store,
    spawned: &'a mut Vec<Entity>,
    table: TableId,
    rows: usize,
}

/// A count that is stored when it is dropped.
struct Count<'a> {
    rows: usize,
    total: &'a mut usize,
}

impl Drop for Count<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.total = self.rows;
    }
}

impl Drop for NewRows<'_> {
    fn drop(&mut self) {
        let Self { store: Store { entities, tables, .. }, spawned, table, rows } = self;
        if *rows == 0 {
            return;
        }
        let columns = tables[*table].columns.clone();
        for column in &mut tables.columns[columns] {
            // SAFETY: the shape is plain, so each column is one of its parts, and was given this many values.
            unsafe { column.values.commit(*rows) }
        }
        let list = tables.join(*table);
        let reused = entities.free.len().min(*rows);
        spawned.reserve(*rows);
        for _ in 0..reused {
            let entity = entities.allocate();
            entities.place(entity.slot(), *table, Row::new(list.len()));
            list.push(entity.slot());
            spawned.push(entity);
        }
        let fresh = *rows - reused;
        vectorised(
            #[inline(always)]
            || {
                let first = entities.allocate_fresh(fresh, *table, Row::new(list.len()));
                list.extend_with(fresh, move |at| SlotIndex(first.0 + at as u32));
                spawned.extend(entities.first_occupants(first.0..first.0 + fresh as u32));
            },
        );
    }
}

impl Store {
    /// Spawns an entity under an id that is held, or else under a new one.
    ///
    /// If the parts are not `SIMPLE`, are watched or hold one type twice, or the id is not held, nothing happens and
    /// they are given back.
    #[inline(always)]
    pub(crate) fn spawn_fast<P: Parts>(&mut self, held: Option<Entity>, parts: P) -> Result<Entity, P> {
        let shape = parts.shape();
        if !P::SIMPLE || !shape.plain || held.is_some_and(|held| !self.entities.is_held(held)) {
            return Err(parts);
        }
        let Some(planned) = self.tables.spawn_plan(shape) else { return Err(parts) };
        let (table, entity) = (planned.table, held.unwrap_or_else(|| self.entities.allocate()));
        let mut pusher = Pusher { planned, sparse: &mut self.sparse, extras: &mut self.extras, slot: entity.slot() };
        // SAFETY: the parts are neither dropped nor used again.
        unsafe { ManuallyDrop::new(parts).give_from(true, &mut pusher) };
        self.add_row(entity, table);
        Ok(entity)
    }

    /// Whether entities of this shape can be spawned in a batch.
    pub(crate) fn can_batch(shape: &Shape) -> bool {
        shape.plain && shape.infos.len() <= MAX_PARTS && shape.infos.iter().all(|info| !info.sparse)
    }

    /// Spawns one entity for each of `bundles`, whose parts must all be enabled.
    #[inline]
    pub(crate) fn spawn_batch<P: Parts>(&mut self, mut bundles: impl Iterator<Item = P>, spawned: &mut Vec<Entity>) {
        let shape = shape_of::<P>();
        assert!(Self::can_batch(shape) && P::ENABLED);
        let table = self.table_for(shape);
        while let Some(first) = bundles.next() {
            let hint = bundles.size_hint().0.min(MAX_TRUSTED_BYTES / size_of::<P>().max(16));
            let room = (hint + 1).max(spawned.len());
            self.entities.check_room(room);
            let mut columns = [ptr::null_mut(); MAX_PARTS];
            for (column, info) in columns.iter_mut().zip(&shape.infos) {
                *column = self.tables.column_mut(info, table).expect("the table is the shape's").values.spare(room);
            }
            first.give(&mut SpareWriter { columns: &columns, part: 0, row: 0 });
            let mut new_rows = NewRows { store: self, spawned, table, rows: 1 };
            let total = &mut new_rows.rows;
            bundles = vectorised(
                #[inline(always)]
                move || {
                    // The count and the iterator are locals here, so that they stay in registers.
                    let (mut count, mut bundles) = (Count { rows: 1, total }, bundles);
                    while count.rows < room
                        && let Some(parts) = bundles.next()
                    {
                        parts.give(&mut SpareWriter { columns: &columns, part: 0, row: count.rows });
                        count.rows += 1;
                    }
                    bundles
                },
            );
            if new_rows.rows < room {
                return;
            }
        }
    }

    /// Spawns `count` entities with clones of `values`, whose shape must pass [`can_batch`](Self::can_batch).
    /// If a clone panics, none is spawned.
    #[cfg(feature = "serde")]
    pub(crate) fn spawn_clones(&mut self, values: &Values, count: usize, spawned: &mut Vec<Entity>) {
        /// Drops the columns of clones that were finished before one panicked.
        struct Unfinished<'a>(&'a Values, Vec<*mut u8>, usize);
        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                for ((tag, _), &clones) in self.0.iter().zip(&self.1) {
                    // SAFETY: this many clones of this type were written there, and never committed.
                    unsafe { tag.info.vtable.drop(clones, self.2) }
                }
            }
        }
        let shape = values.shape();
        assert!(Self::can_batch(&shape));
        self.entities.check_room(count);
        let table = self.table_for(&shape);
        let first = self.tables[table].entities.len();
        let mut unfinished = Unfinished(values, Vec::new(), count);
        for (tag, value) in (0..values.len()).map(|at| values.get_ref(at)) {
            let spare = self.tables.column_mut(tag.info, table).expect("the table is the shape's").values.spare(count);
            // SAFETY: the value and the column are of the tag's type, and the column has that much room.
            unsafe { tag.info.vtable.clone(value.checked_ptr(&tag.info.vtable), 0, spare, count) };
            unfinished.1.push(spare);
        }
        unfinished.1.clear();
        drop(NewRows { store: self, spawned, table, rows: count });
        for (tag, _) in values.iter().filter(|(tag, _)| !tag.enabled) {
            let column = self.tables.column_mut(tag.info, table).expect("the table is the shape's");
            (first..first + count).for_each(|row| column.set_enabled(row, false));
        }
    }
}
