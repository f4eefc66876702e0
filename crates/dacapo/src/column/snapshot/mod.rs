//! One column as it was: for each group of 4,096 rows a stack of layers, most of which other snapshots share.

mod buffer_pool;
mod copied_rows;
mod layer;
mod restore;

pub(crate) use restore::{Rewind, Staged};

use std::ptr;
use std::sync::Arc;

use self::buffer_pool::BufferPool;
use self::layer::Layer;
use super::bits::{self, BLOCK, GROUP};
use super::{Block, Column, RowConsumer, RowSet, Rows};
use crate::erased::{Ref, VTable};

/// The rows of one column at one moment. It never changes.
pub struct ColumnSnapshot {
    vtable: &'static VTable,
    contiguous: bool,
    /// Layers may hold values past it, left from when the column was longer. Those do not count.
    extent: usize,
    /// The top layer of the first group, and of each later one; `None` where a group holds no value.
    first: Option<Arc<Layer>>,
    later: Vec<Option<Arc<Layer>>>,
    pool: Option<Arc<BufferPool>>,
}

impl ColumnSnapshot {
    /// A column that has just had a checkpoint, sharing the rows that were not touched since its last snapshot.
    fn of<R: Rows>(column: &Column<R>) -> Self {
        let mut pool = column.base.as_ref().and_then(|base| base.pool.clone());
        let base = column.base.as_deref().filter(|_| !column.stamps.all_changed(column.base_seen));
        let mut layers = (0..column.groups()).map(|group| {
            let old = base.and_then(|base| base.top(group));
            if base.is_some() && !column.stamps.has_waiting(RowConsumer::Snapshot, group) {
                return old.cloned();
            }
            let patched = old.and_then(|old| {
                let mut written = RowSet::EMPTY;
                column.stamps.add_waiting(RowConsumer::Snapshot, group, &mut written);
                old.patched(column, group, &mut written)
            });
            patched.or_else(|| Layer::base(column, group, || pool.get_or_insert_default().clone()))
        });
        let (first, later) = (layers.next().flatten(), layers.collect());
        pool.iter().for_each(|pool| pool.finish_snapshot());
        Self {
            vtable: column.rows.vtable(),
            contiguous: R::CONTIGUOUS,
            extent: column.rows.extent(),
            first,
            later,
            pool,
        }
    }

    /// A bound on the rows that hold a value; for a dense column, their number.
    pub(crate) fn extent(&self) -> usize {
        self.extent
    }

    #[inline(always)]
    fn top(&self, group: usize) -> Option<&Arc<Layer>> {
        if group == 0 { self.first.as_ref() } else { self.later.get(group - 1)?.as_ref() }
    }

    /// Visits the values that a block had in `rows`. They come as views of disjoint rows, in no order.
    #[inline(always)]
    pub(crate) fn for_each_piece<'a>(&'a self, block: usize, rows: u64, mut visit: impl FnMut(Block<'a>)) {
        if let Some(top) = self.top(block / BLOCK) {
            top.visit(block % BLOCK, rows & bits::low(self.extent.saturating_sub(block * BLOCK)), &mut visit);
        }
    }

    /// Which of `rows` in a block held a value.
    #[cfg(feature = "serde")]
    pub(crate) fn held(&self, block: usize, rows: u64) -> u64 {
        let mut held = 0;
        self.for_each_piece(block, rows, |piece| held |= piece.rows());
        held
    }

    #[inline(always)]
    pub(crate) fn get_ref(&self, row: usize) -> Option<Ref<'_>> {
        let mut found = None;
        self.for_each_piece(row / BLOCK, 1 << (row % BLOCK), |piece| found = piece.get_ref(row % BLOCK));
        found
    }

    #[inline(always)]
    pub(crate) fn get<T: 'static>(&self, row: usize) -> Option<&T> {
        self.get_ref(row)?.downcast_ref()
    }

    /// The rows in which two snapshots of a column may differ, as blocks with a mask each, in order. Every other row
    /// is shared, or absent from both.
    pub(crate) fn difference(one: Option<&Self>, other: Option<&Self>) -> Vec<(usize, u64)> {
        Self::difference_with(one, other, [one, other].map(|side| side.map_or(0, Self::extent)), |_| {
            None::<fn(&mut RowSet)>
        })
    }

    /// [`difference`](Self::difference), with more rows: for a dense column those between two extents, and those that
    /// `more` adds for a group.
    fn difference_with<F: FnOnce(&mut RowSet)>(
        one: Option<&Self>,
        other: Option<&Self>,
        extents: [usize; 2],
        more: impl Fn(usize) -> Option<F>,
    ) -> Vec<(usize, u64)> {
        let (end, mut found) = (extents[0].max(extents[1]), Vec::new());
        let shared_end =
            if one.or(other).is_some_and(|side| side.contiguous) { extents[0].min(extents[1]) } else { end };
        for (group, first) in (0..end).step_by(GROUP).enumerate() {
            let [ours, theirs] = [one, other].map(|side| side.and_then(|side| side.top(group)).map(|top| &**top));
            let (tail, more) = (shared_end.saturating_sub(first)..(end - first).min(GROUP), more(group));
            if ours.map(ptr::from_ref) != theirs.map(ptr::from_ref) || !tail.is_empty() || more.is_some() {
                let mut rows = RowSet::EMPTY;
                Layer::add_difference(ours, theirs, &mut rows);
                rows.add_range(tail.start.min(tail.end)..tail.end);
                more.into_iter().for_each(|add| add(&mut rows));
                rows.truncate(end - first);
                found.extend(rows.iter().map(|(block, rows)| (group * BLOCK + block, rows)));
            }
        }
        found
    }

    /// The memory that this holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        if other.is_some_and(|other| ptr::eq(self, other)) {
            return 0;
        }
        let layers = (0..=self.later.len()).filter_map(|group| {
            let older = other.and_then(|other| other.top(group)).map(|top| &**top);
            Some(self.top(group)?.bytes_beyond(older, self.vtable.measure))
        });
        size_of::<([usize; 2], Self)>() + size_of_val(&self.later[..]) + layers.sum::<usize>()
    }
}
