//! The immutable blocks that snapshots of one column share, and the buffers that they are kept in.
//!
//! A snapshot shares most of its blocks with the one before. Counting those references side by side under
//! one lock is several times quicker than an `Arc` for each block.
#![allow(unsafe_code)]

use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::bits::{self, BLOCK};
use super::kind::{allocate, release};
use super::{Block, Kind};

/// Buffers hold 1, 2, 4 … 64 rows, so that a resource or a small table does not pay for a whole block.
const CLASSES: usize = BLOCK.ilog2() as usize + 1;

pub(super) struct Pool {
    kind: &'static Kind,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    /// How many nodes hold each buffer, by its id.
    holders: Vec<u32>,
    unused_ids: Vec<u32>,
    /// Buffers with no values in them, by class. First in, first out keeps neighbouring blocks neighbours.
    spare: [VecDeque<Entry>; CLASSES],
    /// Buffers taken for the latest snapshot.
    taken: usize,
    /// How many spare buffers of a class to keep: a little more than recent snapshots took.
    wanted: usize,
}

/// A buffer of `1 << class` rows, in which `rows` hold values; or, with a null pointer, nothing.
#[derive(Clone, Copy, PartialEq)]
struct Entry {
    values: *mut u8,
    rows: u64,
    id: u32,
    class: u8,
}

const EMPTY: Entry = Entry { values: ptr::null_mut(), rows: 0, id: 0, class: 0 };

// SAFETY: an entry's values are `Send + Sync`, and are not written while any finished node holds them.
unsafe impl Send for Entry {}
// SAFETY: as for `Send`.
unsafe impl Sync for Entry {}

impl Pool {
    pub fn new(kind: &'static Kind) -> Arc<Self> {
        Arc::new(Self { kind, books: Mutex::default() })
    }

    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    fn books(&self) -> MutexGuard<'_, Books> {
        // No user code runs under the lock.
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a snapshot is complete, so that the stock of spare buffers follows demand.
    pub fn finish_snapshot(&self) {
        let mut books = self.books();
        books.wanted = (books.taken + books.taken / 4 + 1).max(books.wanted - books.wanted / 8);
        books.taken = 0;
    }
}

impl Books {
    #[inline]
    fn take(&mut self, kind: &Kind, rows: u64) -> Entry {
        let class = bits::span(rows).next_power_of_two().trailing_zeros() as usize;
        let entry = self.spare[class].pop_front().unwrap_or_else(|| {
            let id = self.unused_ids.pop().unwrap_or_else(|| {
                self.holders.push(0);
                u32::try_from(self.holders.len() - 1).expect("fewer than 2^32 blocks")
            });
            Entry { values: allocate(kind.array(1 << class, 1)).as_ptr(), rows: 0, id, class: class as u8 }
        });
        self.holders[entry.id as usize] = 1;
        self.taken += 1;
        entry
    }

    /// # Safety
    /// The buffer is this pool's, no node holds it, and its values have been dropped or need no drop.
    #[inline]
    unsafe fn give_back(&mut self, kind: &Kind, entry: Entry) {
        let spare = &mut self.spare[usize::from(entry.class)];
        if spare.len() < self.wanted {
            spare.push_back(Entry { rows: 0, ..entry });
        } else {
            self.unused_ids.push(entry.id);
            // SAFETY: `take` allocated it with this layout, and nothing holds it.
            unsafe { release(NonNull::new_unchecked(entry.values), kind.array(1 << entry.class, 1)) }
        }
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut books = self.books();
        books.wanted = 0;
        for entry in std::mem::take(&mut books.spare).into_iter().flatten() {
            // SAFETY: a spare buffer is empty, and no node holds it.
            unsafe { books.give_back(self.kind, entry) }
        }
    }
}

/// Up to 64 neighbouring blocks, as they were at one moment.
pub(super) struct Node {
    pool: Arc<Pool>,
    entries: Vec<Entry>,
}

impl Node {
    /// A node of `count` blocks: clones of `source(i)` for the `dirty` ones, and the rest shared with `old`.
    pub fn new<'a>(
        pool: &Arc<Pool>,
        old: Option<&Node>,
        count: usize,
        dirty: u64,
        source: impl Fn(usize) -> (&'static Kind, Block<'a>),
    ) -> Self {
        assert!(old.is_none_or(|old| Arc::ptr_eq(&old.pool, pool)) && pool.kind.same_type(source(0).0));
        let (kind, dirty) = (pool.kind, dirty & bits::low(count));
        let mut entries = Vec::with_capacity(count);
        entries.extend_from_slice(old.map_or(&[], |old| &old.entries[..count.min(old.entries.len())]));
        entries.resize(count, EMPTY);

        let mut books = pool.books();
        for at in bits::ones(!dirty & bits::low(count)) {
            if !entries[at].values.is_null() {
                let holders = &mut books.holders[entries[at].id as usize];
                *holders = holders.checked_add(1).expect("fewer than 2^32 snapshots");
            }
        }
        for at in bits::ones(dirty) {
            let rows = source(at).1.rows();
            entries[at] = if rows == 0 { EMPTY } else { books.take(kind, rows) };
        }
        drop(books);

        let mut node = Self { pool: pool.clone(), entries };
        for at in bits::ones(dirty) {
            let (block, entry) = (source(at).1, &mut node.entries[at]);
            assert!(block.rows() == 0 || !entry.values.is_null() && bits::span(block.rows()) <= 1 << entry.class);
            // SAFETY: the buffer is empty, only this node holds it, and it has room for the block's rows.
            unsafe { clone_block(kind, block, entry.values, &mut entry.rows) }
        }
        node
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_vacant(&self) -> bool {
        self.entries.iter().all(|entry| entry.rows == 0)
    }

    #[inline]
    pub fn block(&self, at: usize) -> Block<'_> {
        let entry = self.entries.get(at).unwrap_or(&EMPTY);
        // SAFETY: the entry's rows hold values, which nothing writes or drops while this node holds them.
        unsafe { Block::new(self.pool.kind, entry.values, entry.rows) }
    }

    /// The blocks that two nodes do not share.
    pub fn difference(one: Option<&Self>, other: Option<&Self>) -> u64 {
        let [one, other] = [one, other].map(|node| node.map_or(&[][..], |node| &node.entries));
        if ptr::eq(one, other) {
            return 0;
        }
        let differs = |at| one.get(at).unwrap_or(&EMPTY) != other.get(at).unwrap_or(&EMPTY);
        (0..one.len().max(other.len())).fold(0, |word, at| word | u64::from(differs(at)) << at)
    }

    /// The memory that this node holds and `other` does not.
    pub fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        let kind = self.pool.kind;
        let mut bytes = size_of::<Self>() + 2 * size_of::<usize>() + self.entries.len() * size_of::<Entry>();
        for at in bits::ones(Self::difference(Some(self), other)) {
            let Some(entry) = self.entries.get(at).filter(|entry| entry.rows != 0) else { continue };
            bytes += (kind.size() << entry.class) + size_of::<u32>();
            if let Some(measure) = kind.measure {
                let (block, older) = (self.block(at), other.map(|other| other.block(at)));
                let heap = |row| Some(measure(block.get(row)?, older.and_then(|older| older.get(row))));
                bytes += bits::ones(entry.rows).filter_map(heap).sum::<usize>();
            }
        }
        bytes
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        let (pool, mut last_held) = (&*self.pool, Vec::new());
        let mut books = pool.books();
        for entry in self.entries.iter().filter(|entry| !entry.values.is_null()) {
            let holders = &mut books.holders[entry.id as usize];
            *holders -= 1;
            if *holders == 0 && pool.kind.needs_drop() {
                last_held.push(Orphan(pool, *entry));
            } else if *holders == 0 {
                // SAFETY: this node was the last holder, and the values need no drop.
                unsafe { books.give_back(pool.kind, *entry) }
            }
        }
        // The values may hold snapshots themselves, so they are dropped outside the lock.
        drop(books);
        drop(last_held);
    }
}

/// A buffer that no node holds any more, with values still in it.
struct Orphan<'a>(&'a Pool, Entry);

impl Drop for Orphan<'_> {
    fn drop(&mut self) {
        let Self(pool, entry) = *self;
        // SAFETY: no node holds the buffer, and this runs once the values are dropped.
        let _give_back = super::kind::Finally(|| unsafe { pool.books().give_back(pool.kind, entry) });
        // SAFETY: these rows hold values that nothing else can reach.
        unsafe { drop_block(pool.kind, entry.values, entry.rows) }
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
    let _rest = super::kind::Finally(drain);
    drain();
}
