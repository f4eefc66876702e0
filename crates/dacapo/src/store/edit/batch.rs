//! Spawning many entities of one shape, straight into the spare room of their table's columns.
#![allow(unsafe_code)]

use std::ptr;

use super::tables::BARE;
use super::{Part, Sink, Store};
#[cfg(feature = "serde")]
use super::{Supply, Values};
use crate::component::{Component, Parts, Shape};
use crate::entity::Entity;
use crate::vector::vectorised;

/// The most parts whose columns are kept at hand. A larger bundle is spawned one by one.
const MAX_PARTS: usize = 16;

/// The most rows reserved on the word of an iterator's `size_hint`, in bytes of the bundle.
const MAX_TRUSTED_BYTES: usize = 1 << 28;

/// Writes one row's parts, each to the next of `columns`.
struct RowWriter<'a> {
    columns: &'a [*mut u8; MAX_PARTS],
    part: usize,
    row: usize,
}

impl Sink for RowWriter<'_> {
    fn put(&mut self, _: Part) {
        unreachable!("a batch's types are known");
    }

    #[inline(always)]
    unsafe fn put_value<T: Component>(&mut self, value: *const T, _enabled: bool) {
        // SAFETY: parts come in the order of the shape that `columns` was filled from, so this is a column
        // of `T`s, and `row` is within the room reserved there.
        unsafe { self.columns[self.part].cast::<T>().add(self.row).copy_from_nonoverlapping(value, 1) };
        self.part += 1;
    }
}

/// Rows written to the spare room of every field of a table. They become entities when this is dropped,
/// so also if the iterator that supplies them panics.
struct Written<'a> {
    store: &'a mut Store,
    spawned: &'a mut Vec<Entity>,
    table: u32,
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

impl Drop for Written<'_> {
    fn drop(&mut self) {
        let Self { store: Store { entities, tables, .. }, spawned, table, rows } = self;
        if *rows == 0 {
            return;
        }
        let fields = tables.tables[*table as usize].fields.clone();
        for field in &mut tables.fields[fields] {
            // SAFETY: the shape is plain, so each field is one of its parts, and was given this many values.
            unsafe { field.values.commit(*rows) }
        }
        let list = tables.join(*table);
        let reused = entities.free.len().min(*rows);
        spawned.reserve(*rows);
        for _ in 0..reused {
            let entity = entities.allocate();
            entities.place(entity.slot(), *table, list.len());
            list.push(entity.slot() as u32);
            spawned.push(entity);
        }
        let fresh = *rows - reused;
        vectorised(
            #[inline(always)]
            || {
                let first = entities.allocate_fresh(fresh, *table, list.len());
                list.extend_with(fresh, move |at| first + at as u32);
                spawned.extend(entities.first_occupants(first..first + fresh as u32));
            },
        );
    }
}

impl Store {
    /// Whether entities of this shape can take the fast way here.
    pub(crate) fn can_batch(shape: &Shape) -> bool {
        shape.plain && shape.infos.len() <= MAX_PARTS && shape.infos.iter().all(|info| !info.sparse)
    }

    /// Spawns one entity for each of `bundles`, whose parts must all be enabled.
    #[inline]
    pub(crate) fn spawn_batch<P: Parts>(&mut self, mut bundles: impl Iterator<Item = P>, spawned: &mut Vec<Entity>) {
        let shape = Shape::of::<P>();
        assert!(Self::can_batch(shape) && P::ENABLED);
        let edge = self.tables.edge(BARE, shape, false);
        let table = self.tables.edges[edge].to;
        while let Some(first) = bundles.next() {
            let hint = bundles.size_hint().0.min(MAX_TRUSTED_BYTES / size_of::<P>().max(16));
            let room = (hint + 1).max(spawned.len());
            self.entities.check_room(room);
            let mut columns = [ptr::null_mut(); MAX_PARTS];
            for (column, info) in columns.iter_mut().zip(&shape.infos) {
                *column = self.tables.field_mut(info, table).expect("the table is the shape's").values.spare(room);
            }
            first.give(true, &mut RowWriter { columns: &columns, part: 0, row: 0 });
            let mut written = Written { store: self, spawned, table, rows: 1 };
            let total = &mut written.rows;
            bundles = vectorised(
                #[inline(always)]
                move || {
                    // The count and the iterator are locals here, so that they stay in registers.
                    let (mut count, mut bundles) = (Count { rows: 1, total }, bundles);
                    while count.rows < room
                        && let Some(parts) = bundles.next()
                    {
                        parts.give(true, &mut RowWriter { columns: &columns, part: 0, row: count.rows });
                        count.rows += 1;
                    }
                    bundles
                },
            );
            if written.rows < room {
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
                    unsafe { tag.info.kind.drop(clones, self.2) }
                }
            }
        }
        let shape = values.shape();
        assert!(Self::can_batch(&shape));
        self.entities.check_room(count);
        let edge = self.tables.edge(BARE, &shape, false);
        let table = self.tables.edges[edge].to;
        let first = self.tables.tables[table as usize].entities.len();
        let mut unfinished = Unfinished(values, Vec::new(), count);
        for (tag, value) in values.iter() {
            let spare = self.tables.field_mut(tag.info, table).expect("the table is the shape's").values.spare(count);
            // SAFETY: the value and the column are of the tag's type, and the column has that much room.
            unsafe { tag.info.kind.clone((&raw const *value).cast(), 0, spare, count) };
            unfinished.1.push(spare);
        }
        unfinished.1.clear();
        drop(Written { store: self, spawned, table, rows: count });
        for (tag, _) in values.iter().filter(|(tag, _)| !tag.enabled) {
            let field = self.tables.field_mut(tag.info, table).expect("the table is the shape's");
            (first..first + count).for_each(|row| field.set_enabled(row, false));
        }
    }
}
