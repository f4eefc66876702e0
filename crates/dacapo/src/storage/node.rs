//! A group of a column's blocks as they were at one moment, and how blocks are copied.
#![allow(unsafe_code)]

use std::ptr;
use std::sync::Arc;

use super::bits::{self, BLOCK};
use super::kind::Finally;
use super::pool::{Buffer, Pool};
use super::{Block, Column, Kind, Rows};

/// Up to 64 neighbouring blocks. It holds each block's buffer once, and their values never change.
pub(super) struct Node {
    pool: Arc<Pool>,
    /// For a block in a slab, the slab from that block's place on. Those are all in one slab.
    buffers: Vec<Buffer>,
    /// The rows of each block that hold values. Blocks past its end are full, so for most of a table it is empty.
    rows: Vec<u64>,
}

impl Node {
    /// A group of the column: clones of the `dirty` blocks, and the rest shared with `old`.
    pub fn new<R: Rows>(pool: &Arc<Pool>, old: Option<&Node>, column: &Column<R>, group: usize, dirty: u64) -> Self {
        let (kind, first) = (pool.kind(), group * BLOCK);
        assert!(old.is_none_or(|old| Arc::ptr_eq(&old.pool, pool)) && kind.same_type(column.rows.kind()));
        let count = (column.blocks() - first).min(BLOCK);
        let dirty = dirty & bits::low(count);
        if dirty == !0 && kind.is_copy() && R::CONTIGUOUS && column.block(first + BLOCK - 1).rows() == !0 {
            // SAFETY: the last of these contiguous blocks is whole, so all are, and they are of the pool's type.
            return unsafe { Self::in_slab(pool, column.block(first).as_ptr()) };
        }

        let (old_buffers, old_rows) = old.map_or((&[][..], &[][..]), |old| (&old.buffers[..], &old.rows[..]));
        let mut node =
            Self { pool: pool.clone(), buffers: Vec::new(), rows: old_rows[..count.min(old_rows.len())].into() };
        let mut books = pool.books();
        let mut buffers = books.take_list(count);
        buffers.extend_from_slice(&old_buffers[..count.min(old_buffers.len())]);
        (buffers.len()..count).filter(|at| dirty >> at & 1 == 0).for_each(|at| node.set_rows(at, 0));
        buffers.resize(count, Buffer::NONE);
        bits::ones(dirty).for_each(|at| buffers[at] = Buffer::NONE);

        // This counts `NONE` for the dirty blocks too. Its count need only stay above zero.
        books.hold(&buffers);
        for at in bits::ones(dirty) {
            let rows = column.block(first + at).rows();
            // A value that needs a drop counts only once it has been cloned.
            node.set_rows(at, if kind.needs_drop() { 0 } else { rows });
            if rows != 0 {
                buffers[at] = books.take(bits::span(rows));
            }
        }
        drop(books);
        node.buffers = buffers;

        for at in bits::ones(dirty) {
            let written = if kind.needs_drop() { &mut node.rows[at] } else { &mut 0 };
            // SAFETY: the buffer is empty, only this node holds it, and it was taken for this block's rows.
            unsafe { clone_block(kind, column.block(first + at), node.buffers[at].values, written) }
        }
        node
    }

    /// A node that was copied in one piece, which is quicker and needs no books for each block.
    ///
    /// # Safety
    /// `values` points to 64 whole blocks of the pool's type, which is `Copy`.
    unsafe fn in_slab(pool: &Arc<Pool>, values: *const u8) -> Self {
        let mut books = pool.books();
        let (slab, mut buffers, stride) = (books.take_slab(), books.take_list(BLOCK), BLOCK * pool.kind().size());
        drop(books);
        // SAFETY: the slab has room for that many, and nothing else holds it.
        unsafe { values.copy_to_nonoverlapping(slab.values, BLOCK * stride) };
        buffers.extend((0..BLOCK).map(|at| slab.offset((at * stride) as isize)));
        Self { pool: pool.clone(), buffers, rows: Vec::new() }
    }

    #[inline(always)]
    fn set_rows(&mut self, at: usize, rows: u64) {
        if let Some(place) = self.rows.get_mut(at) {
            *place = rows;
        } else if rows != !0 {
            self.rows.resize(at, !0);
            self.rows.push(rows);
        }
    }

    pub fn len(&self) -> usize {
        self.buffers.len()
    }

    pub fn is_vacant(&self) -> bool {
        self.buffers.iter().all(|&buffer| buffer == Buffer::NONE)
    }

    #[inline]
    pub fn block(&self, at: usize) -> Block<'_> {
        let (values, rows) = match self.buffers.get(at) {
            Some(buffer) => (buffer.values, self.rows.get(at).copied().unwrap_or(!0)),
            None => (ptr::null_mut(), 0),
        };
        // SAFETY: these rows hold values, which nothing writes or drops while this node holds them.
        unsafe { Block::new(self.pool.kind(), values, rows) }
    }

    /// The blocks that two nodes do not share.
    pub fn difference(one: Option<&Self>, other: Option<&Self>) -> u64 {
        let [one, other] = [one, other].map(|node| node.map_or(&[][..], |node| &node.buffers));
        if ptr::eq(one, other) {
            return 0;
        }
        let differs = |at| one.get(at).unwrap_or(&Buffer::NONE) != other.get(at).unwrap_or(&Buffer::NONE);
        (0..one.len().max(other.len())).fold(0, |word, at| word | u64::from(differs(at)) << at)
    }

    /// A block's buffer as the pool gave it out.
    #[inline(always)]
    fn whole_buffer(&self, at: usize) -> Buffer {
        let buffer = self.buffers[at];
        if buffer.is_slab() { buffer.offset(-((at * BLOCK * self.pool.kind().size()) as isize)) } else { buffer }
    }

    fn slab(&self) -> Option<Buffer> {
        self.buffers.iter().position(|buffer| buffer.is_slab()).map(|at| self.whole_buffer(at))
    }

    /// The memory that this node holds and `other` does not.
    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        let kind = self.pool.kind();
        let held = |buffer: Buffer| kind.size() * buffer.room() + size_of::<u64>();
        let mut bytes = size_of::<Self>() + 2 * size_of::<usize>();
        bytes += size_of_val(&self.buffers[..]) + self.rows.capacity() * size_of::<u64>();
        bytes += self.slab().filter(|&slab| other.and_then(Self::slab) != Some(slab)).map_or(0, held);
        for at in bits::ones(Self::difference(Some(self), other)) {
            let Some(&buffer) = self.buffers.get(at).filter(|&&buffer| buffer != Buffer::NONE) else { continue };
            bytes += if buffer.is_slab() { 0 } else { held(buffer) };
            if let Some(measure) = kind.measure {
                let (block, older) = (self.block(at), other.map(|other| other.block(at)));
                let heap = |row| Some(measure(block.get(row)?, older.and_then(|older| older.get(row))));
                bytes += bits::ones(block.rows()).filter_map(heap).sum::<usize>();
            }
        }
        bytes
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let mut books = self.pool.books();
        let last_held = bits::ones(books.let_go(&self.buffers));
        if self.pool.kind().needs_drop() {
            // The values may hold snapshots themselves, so they are dropped outside the lock.
            drop(books);
            drop(Vec::from_iter(last_held.map(|at| Orphan(&self.pool, self.buffers[at], self.block(at).rows()))));
        } else {
            // SAFETY: this node was the last holder, and the values need no drop.
            last_held.for_each(|at| unsafe { books.give_back(self.whole_buffer(at)) });
            books.give_back_list(std::mem::take(&mut self.buffers));
        }
    }
}

/// A buffer that no node holds any more, and the rows in which it still has values.
struct Orphan<'a>(&'a Pool, Buffer, u64);

impl Drop for Orphan<'_> {
    fn drop(&mut self) {
        let Self(pool, buffer, rows) = *self;
        // SAFETY: no node holds the buffer, which is no slab, and this runs once the values are dropped.
        let _give_back = Finally(|| unsafe { pool.books().give_back(buffer) });
        // SAFETY: these rows hold values that nothing else can reach.
        unsafe { drop_block(pool.kind(), buffer.values, rows) }
    }
}

/// Clones a block's values to the same rows from `to`. `written` gains each row that then holds one.
///
/// # Safety
/// The block holds `kind`s, and `to` is separate, aligned room up to its last row.
#[inline]
pub(super) unsafe fn clone_block(kind: &Kind, block: Block<'_>, to: *mut u8, written: &mut u64) {
    if kind.is_copy() && block.rows() != 0 {
        // SAFETY: both have room up to the last row. The gaps are copied as bytes, and never read.
        unsafe { block.as_ptr().copy_to_nonoverlapping(to, bits::span(block.rows()) * kind.size()) };
        *written = block.rows();
        return;
    }
    for run in bits::runs(block.rows()) {
        let offset = run.start * kind.size();
        // SAFETY: the run holds values, and `to` has room for it.
        unsafe { kind.clone(block.as_ptr().add(offset), 1, to.add(offset), run.len()) };
        *written = block.rows() & bits::low(run.end);
    }
}

/// Drops the values in `rows`, all of them even if one panics.
///
/// # Safety
/// Those rows from `values` hold `kind`s that nothing uses again.
pub(super) unsafe fn drop_block(kind: &Kind, values: *mut u8, rows: u64) {
    let rows = std::cell::Cell::new(rows);
    let drain = || {
        while rows.get() != 0 {
            let mut rest = rows.get();
            let run = bits::pop_run(&mut rest);
            rows.set(rest);
            // SAFETY: the run holds values, and was taken off the list first.
            unsafe { kind.drop(values.add(run.start * kind.size()), run.len()) }
        }
    };
    let _rest = Finally(drain);
    drain();
}
