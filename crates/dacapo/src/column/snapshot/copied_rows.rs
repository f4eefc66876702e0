//! Clones of some rows of one group of a column, packed into one buffer.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::mem;
use std::sync::Arc;

use super::buffer_pool::BufferPool;
use crate::base::finish_despite_panic;
use crate::column::bits::{self, BLOCK, GROUP};
use crate::column::dense::copy_bytes;
use crate::column::{Block, Column, RowSet, Rows};
use crate::erased::{RawBuf, VTable};

/// The bytes from which a buffer comes from the pool.
const POOLED_FROM: usize = 16 << 10;

/// What some rows of a group held at one moment: for each, a value or nothing. It never changes once it is made.
pub(super) struct CopiedRows {
    vtable: &'static VTable,
    values: RawBuf,
    places: Places,
    /// Where the buffer goes afterwards, if it is a large one.
    pool: Option<Arc<BufferPool>>,
}

/// Which rows were copied, and where their values lie.
enum Places {
    /// All rows of a dense group, which had this many.
    Dense(usize),
    /// A bit for each block that has an entry, and the entries in order.
    Blocks(u64, Vec<Entry>),
}

/// The copied rows of one block.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub copied: u64,
    /// Those of them that held a value.
    pub held: u64,
    /// The place in the buffer where the block's values start.
    first: u32,
    /// Whether each value is at its row's distance from `first`, with gaps. If not, they are side by side.
    spread: bool,
}

impl Entry {
    #[inline(always)]
    fn place(self, row: usize) -> usize {
        self.first as usize + if self.spread { row } else { (self.held & bits::low(row)).count_ones() as usize }
    }
}

impl CopiedRows {
    /// Clones every row of a group. `pool` is asked for only if it is of use.
    pub fn whole<R: Rows>(column: &Column<R>, group: usize, pool: impl FnOnce() -> Arc<BufferPool>) -> Self {
        if !R::CONTIGUOUS {
            let mut rows = RowSet::EMPTY;
            (0..BLOCK).for_each(|at| rows.add(at, column.block(group * BLOCK + at).rows()));
            return Self::some(column, group, &rows);
        }
        let (vtable, count) = (column.rows.vtable(), column.rows.count().saturating_sub(group * GROUP).min(GROUP));
        let pool = (count > BLOCK && count * vtable.size() >= POOLED_FROM).then(pool);
        // A large buffer starts on a cache line, as a large column does: `memcpy` is slower between unlike offsets.
        let values = pool.as_ref().map_or_else(
            || RawBuf::new(vtable.array(count, 1)),
            |pool| pool.take(vtable.array(count.next_multiple_of(BLOCK), 64)),
        );
        // SAFETY: the column is contiguous and has this many rows from the group's first, and the buffer is new and has
        // room for them. If a clone panics, it holds none.
        unsafe { vtable.clone(column.block(group * BLOCK).as_ptr(), 1, values.as_ptr(), count) };
        Self { vtable, values, places: Places::Dense(count), pool }
    }

    /// Clones some rows of a group.
    pub fn some<R: Rows>(column: &Column<R>, group: usize, rows: &RowSet) -> Self {
        let (vtable, mut room) = (column.rows.vtable(), 0);
        let entry = |(at, copied): (usize, u64)| {
            let held = column.block(group * BLOCK + at).rows() & copied;
            let (count, span) = (held.count_ones(), bits::span(held) as u32);
            let (spread, first) = (vtable.is_copy() && 3 * count > 2 * span, room);
            room += if spread { span } else { count };
            Entry { copied, held, first, spread }
        };
        let mut entries = Vec::with_capacity(rows.blocks().count_ones() as usize);
        entries.extend(rows.iter().map(entry));
        let (values, size) = (RawBuf::new(vtable.array(room as usize, 1)), vtable.size());
        let blocks = bits::ones(rows.blocks()).map(|at| column.block(group * BLOCK + at));
        if vtable.is_copy() {
            for (entry, block) in entries.iter().zip(blocks) {
                let mut to = values.as_ptr().wrapping_add(entry.first as usize * size);
                for run in bits::runs(if entry.spread { bits::low(bits::span(entry.held)) } else { entry.held }) {
                    // SAFETY: the run lies within the block, up to its last value, and `room` counted it. Gaps are
                    // copied as bytes, and never read.
                    unsafe { copy_bytes(block.as_ptr().add(run.start * size), to, run.len() * size) };
                    to = to.wrapping_add(run.len() * size);
                }
            }
            return Self { vtable, values, places: Places::Blocks(rows.blocks(), entries), pool: None };
        }
        // A value counts as held only once it has been cloned, so that a panic drops exactly those.
        let cloned = Vec::with_capacity(entries.len());
        let mut copy = Self { vtable, values, places: Places::Blocks(rows.blocks(), cloned), pool: None };
        let Self { values, places: Places::Blocks(_, cloned), .. } = &mut copy else { unreachable!() };
        for (entry, block) in entries.into_iter().zip(blocks) {
            let done = cloned.push_mut(Entry { held: 0, ..entry });
            for run in bits::runs(entry.held) {
                // SAFETY: the run holds values, and its place in the buffer is vacant and within `room`.
                unsafe {
                    let to = values.as_ptr().add(entry.place(run.start) * size);
                    vtable.clone(block.as_ptr().add(run.start * size), 1, to, run.len());
                }
                done.held |= bits::of_run(&run);
            }
        }
        copy
    }

    /// A bit for each block of which a row was copied.
    #[inline(always)]
    pub fn blocks(&self) -> u64 {
        match self.places {
            Places::Dense(count) => bits::low(count.div_ceil(BLOCK)),
            Places::Blocks(blocks, _) => blocks,
        }
    }

    #[inline(always)]
    fn entry(&self, block: usize) -> Option<Entry> {
        (block < BLOCK && self.blocks() >> block & 1 != 0).then(|| match &self.places {
            Places::Dense(count) => Entry {
                copied: !0,
                held: bits::low(count - block * BLOCK),
                first: (block * BLOCK) as u32,
                spread: true,
            },
            Places::Blocks(blocks, entries) => entries[(blocks & bits::low(block)).count_ones() as usize],
        })
    }

    /// Each block of which a row was copied, with its entry.
    pub fn entries(&self) -> impl Iterator<Item = (usize, Entry)> {
        bits::ones(self.blocks()).enumerate().map(|(at, block)| match &self.places {
            Places::Dense(_) => (block, self.entry(block).expect("a listed block")),
            Places::Blocks(_, entries) => (block, entries[at]),
        })
    }

    /// Visits the values that it has of `rows` in a block, in views of disjoint rows. Returns the rows it did not copy.
    #[inline(always)]
    pub fn visit<'a>(&'a self, block: usize, rows: u64, visit: &mut impl FnMut(Block<'a>)) -> u64 {
        let Some(entry) = self.entry(block) else { return rows };
        let mut wanted = rows & entry.held;
        while wanted != 0 {
            let row = wanted.trailing_zeros() as usize;
            let piece = if entry.spread { mem::take(&mut wanted) } else { bits::of_run(&bits::pop_run(&mut wanted)) };
            let offset = (entry.place(row) as isize - row as isize) * self.vtable.size() as isize;
            // SAFETY: the piece's rows are held, and lie at their rows' distance from one another. Nothing writes or
            // drops them while this is borrowed.
            visit(unsafe { Block::new(self.vtable, self.values.as_ptr().wrapping_offset(offset), piece) });
        }
        rows & !entry.copied
    }

    /// The memory that it holds, without what its values own.
    pub fn bytes(&self) -> usize {
        let entries = if let Places::Blocks(_, entries) = &self.places { size_of_val(&entries[..]) } else { 0 };
        self.values.layout().size() + entries
    }
}

impl Drop for CopiedRows {
    fn drop(&mut self) {
        let (vtable, values) = (self.vtable, self.values.as_ptr());
        match &mut self.places {
            _ if !vtable.needs_drop() => {}
            // SAFETY: the buffer holds this many values, which nothing will use again.
            Places::Dense(count) => unsafe { vtable.drop(values, *count) },
            Places::Blocks(_, entries) => finish_despite_panic(entries, |entries| {
                while let Some(entry) = entries.pop() {
                    // SAFETY: values that need a drop are never spread, and the entry is off the list.
                    unsafe { vtable.drop(values.add(entry.place(0) * vtable.size()), entry.held.count_ones() as usize) }
                }
            }),
        }
        if let Some(pool) = &self.pool {
            pool.give_back(mem::replace(&mut self.values, RawBuf::new(Layout::new::<()>())));
        }
    }
}
