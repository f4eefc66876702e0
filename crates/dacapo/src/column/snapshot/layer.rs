//! One group of a column as it was: a base with all of its rows, under a short stack of patches.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{iter, ptr};

use super::buffer_pool::BufferPool;
use super::copied_rows::CopiedRows;
use crate::column::bits::{self, BLOCK, GROUP};
use crate::column::{Block, Column, RowSet, Rows};
use crate::erased::{Measure, Ref};

/// The level at which merged patches stay.
const TOP_LEVEL: u8 = 2;

/// A base, or a patch that overrides some rows of the layers below it. A row's value is in the topmost that has it.
///
/// A new patch has level 0. When `fan_in` patches of one level lie on top, the next takes their place, with all of
/// their rows and a level one higher. So a stack is at most `3 * fan_in + 1` deep, and a written row is copied
/// two or three times in all. A stack that would hold twice the group's rows gives way to a new base.
pub(super) struct Layer {
    rows: CopiedRows,
    below: Option<Arc<Layer>>,
    /// How many rows this and the layers below it have copied.
    copied: usize,
    level: u8,
    fan_in: u8,
}

impl Layer {
    /// A base for a group, unless it holds no value.
    pub fn base<R: Rows>(
        column: &Column<R>,
        group: usize,
        pool: impl FnOnce() -> Arc<BufferPool>,
    ) -> Option<Arc<Self>> {
        // Groups differ in when they merge, so that no one snapshot pays for all of them.
        static BASES: AtomicUsize = AtomicUsize::new(0);
        let copied = Some(values_in(column, group)).filter(|&count| count > 0)?;
        let number = BASES.load(Relaxed);
        BASES.store(number.wrapping_add(1), Relaxed);
        // Cloning a value that owns memory costs far more than passing a layer does.
        let fan_in = if column.rows.vtable().needs_drop() { 16 + number % 16 } else { 2 + number % 4 } as u8;
        let rows = CopiedRows::whole(column, group, pool);
        Some(Arc::new(Self { rows, below: None, copied, level: 0, fan_in }))
    }

    /// The group now, given that only the `written` rows differ from this. `None` if a new base would serve better.
    pub fn patched<R: Rows>(
        self: &Arc<Self>,
        column: &Column<R>,
        group: usize,
        written: &mut RowSet,
    ) -> Option<Arc<Self>> {
        let (mut below, mut level) = (self, 0);
        while let Some(lower) = &below.below
            && below.rows.entries().all(|(block, entry)| entry.copied & !written.in_block(block) == 0)
        {
            below = lower;
        }
        while below.patches().take_while(|patch| patch.level == level).count() >= self.fan_in.into() {
            while let Some(lower) = below.below.as_ref().filter(|_| below.level == level) {
                below.add_rows_to(written);
                below = lower;
            }
            level = (level + 1).min(TOP_LEVEL);
        }
        // A dense column touches every row that it grows over. A paged one does not, so a patch must go on saying that
        // a row past its extent is empty, or the value below would count again once the extent has grown.
        if R::CONTIGUOUS {
            written.truncate(column.rows.extent() - group * GROUP);
        }
        let (count, values) = (written.len(), values_in(column, group));
        // Copying single rows costs more for each than one `memcpy` of the group does. Cloning them does not.
        let worth_it = if column.rows.vtable().is_copy() { 2 * count < values } else { count < values };
        (worth_it && below.copied + count <= 2 * values).then(|| match count {
            0 => below.clone(),
            _ => {
                let (rows, copied) = (CopiedRows::some(column, group, written), below.copied + count);
                Arc::new(Self { rows, below: Some(below.clone()), copied, level, fan_in: self.fan_in })
            }
        })
    }

    /// This layer and those below it.
    #[inline]
    fn stack(&self) -> impl Iterator<Item = &Self> {
        iter::successors(Some(self), |layer| layer.below.as_deref())
    }

    fn patches(&self) -> impl Iterator<Item = &Self> {
        self.stack().take_while(|layer| layer.below.is_some())
    }

    fn add_rows_to(&self, rows: &mut RowSet) {
        self.rows.entries().for_each(|(block, entry)| rows.add(block, entry.copied));
    }

    /// Visits the values of `rows` in a block, in views of disjoint rows.
    #[inline(always)]
    pub fn visit<'a>(&'a self, block: usize, mut rows: u64, visit: &mut impl FnMut(Block<'a>)) {
        let mut layer = Some(self);
        while let Some(top) = layer.filter(|_| rows != 0) {
            (rows, layer) = (top.rows.visit(block, rows, visit), top.below.as_deref());
        }
    }

    fn get(&self, block: usize, row: usize) -> Option<Ref<'_>> {
        let mut found = None;
        self.visit(block, 1 << row, &mut |piece| found = piece.get_ref(row));
        found
    }

    /// The layers of this stack that `other` does not share.
    fn unshared<'a>(&'a self, other: Option<&'a Self>) -> impl Iterator<Item = &'a Self> {
        self.stack()
            .take_while(move |&ours| !other.into_iter().flat_map(Self::stack).any(|theirs| ptr::eq(ours, theirs)))
    }

    /// Adds the rows in which two stacks may differ: those of the layers that they do not share.
    pub fn add_difference(one: Option<&Self>, other: Option<&Self>, rows: &mut RowSet) {
        for (ours, theirs) in [(one, other), (other, one)] {
            ours.into_iter().flat_map(|ours| ours.unshared(theirs)).for_each(|layer| layer.add_rows_to(rows));
        }
    }

    /// The memory that this stack holds and `other` does not.
    ///
    /// A patch's heap data is measured against the layers below it, and a base's against the other base. So what a
    /// history adds for a layer when it comes is what it subtracts when it goes.
    pub fn bytes_beyond(&self, other: Option<&Self>, measure: Option<Measure>) -> usize {
        let bytes = |layer: &Self| {
            let (older, mut heap) = (layer.below.as_deref().or_else(|| other?.stack().last()), 0);
            for (measure, block) in
                measure.into_iter().flat_map(|it| bits::ones(layer.rows.blocks()).map(move |at| (it, at)))
            {
                layer.rows.visit(block, !0, &mut |piece| {
                    let of_row = |row| Some(measure(piece.get_ref(row)?, older.and_then(|it| it.get(block, row))));
                    heap += bits::ones(piece.rows()).filter_map(of_row).sum::<usize>();
                });
            }
            size_of::<([usize; 2], Self)>() + layer.rows.bytes() + heap
        };
        self.unshared(other).map(bytes).sum()
    }
}

fn values_in<R: Rows>(column: &Column<R>, group: usize) -> usize {
    if R::CONTIGUOUS {
        return column.rows.count().saturating_sub(group * GROUP).min(GROUP);
    }
    (0..column.rows.blocks_in(group)).map(|at| column.block(group * BLOCK + at).rows().count_ones() as usize).sum()
}
