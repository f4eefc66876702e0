//! The buffers that snapshots of one column keep their blocks in, and who holds each.
//!
//! A snapshot shares most of its blocks with the one before. Counting those references side by side under
//! one lock is several times quicker than an `Arc` for each block.
#![allow(unsafe_code)]

use std::alloc::Layout;
use std::collections::VecDeque;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Kind;
use super::bits::BLOCK;
use super::kind::{allocate, release};

/// Buffers hold 1, 2, 4 … 64 rows, so that a resource or a small table does not pay for a whole block; or they are
/// slabs, which hold a group of 64 whole blocks.
const CLASSES: usize = SLAB + 1;
const SLAB: usize = BLOCK.ilog2() as usize + 1;

/// The bits of a buffer's id that number it. Those above are its class.
const NUMBER_BITS: u32 = u32::BITS - CLASSES.ilog2();

/// Room for values. No two that are held are equal, which a restore relies on.
///
/// It is packed, because a snapshot copies one for each block of a group that changed.
#[derive(Clone, Copy, PartialEq)]
#[repr(C, packed(4))]
pub(super) struct Buffer {
    pub values: *mut u8,
    id: u32,
}

// SAFETY: a buffer's values are `Send + Sync`, and are not written while any finished node holds them.
unsafe impl Send for Buffer {}
// SAFETY: as for `Send`.
unsafe impl Sync for Buffer {}

impl Buffer {
    /// No buffer. It can be held and let go like any other, and is never the last holder's to give back.
    pub const NONE: Self = Self { values: ptr::null_mut(), id: 0 };

    #[inline(always)]
    fn number(self) -> usize {
        (self.id & ((1 << NUMBER_BITS) - 1)) as usize
    }

    #[inline(always)]
    fn class(self) -> usize {
        (self.id >> NUMBER_BITS) as usize
    }

    #[inline(always)]
    pub fn is_slab(self) -> bool {
        self.class() == SLAB
    }

    /// How many rows it has room for.
    pub fn room(self) -> usize {
        if self.is_slab() { BLOCK * BLOCK } else { 1 << self.class() }
    }

    /// A slab starts on a cache line, as a column does, because `memcpy` is slower between unlike offsets.
    /// Values of no size still get a byte, so that buffers of different pools differ too.
    fn layout(self, kind: &Kind) -> Layout {
        let layout = kind.array(self.room(), if self.is_slab() { 64 } else { 1 });
        Layout::from_size_align(layout.size().max(1), layout.align()).expect("a byte fits any alignment")
    }

    /// The same buffer, pointing this many bytes further on.
    #[inline(always)]
    pub fn offset(self, bytes: isize) -> Self {
        Self { values: self.values.wrapping_offset(bytes), ..self }
    }
}

pub(super) struct Pool {
    kind: &'static Kind,
    books: Mutex<Books>,
}

pub(super) struct Books {
    kind: &'static Kind,
    /// How many blocks of nodes lie in each buffer, by its number. The first is for [`Buffer::NONE`].
    holders: Vec<u64>,
    unused_numbers: Vec<u32>,
    /// The buffers that have no values in them, by class.
    stocks: [Stock<Buffer>; CLASSES],
    /// Empty lists with room for a whole group's buffers.
    lists: Stock<Vec<Buffer>>,
}

/// Things that are kept to be used again.
struct Stock<T> {
    /// First in, first out keeps neighbouring blocks neighbours.
    spare: VecDeque<T>,
    /// How many were taken for the latest snapshot.
    taken: usize,
    /// How many to keep: a little more than recent snapshots took.
    wanted: usize,
}

impl<T> Default for Stock<T> {
    fn default() -> Self {
        Self { spare: VecDeque::new(), taken: 0, wanted: 0 }
    }
}

impl<T> Stock<T> {
    #[inline(always)]
    fn take(&mut self) -> Option<T> {
        self.taken += 1;
        self.spare.pop_front()
    }

    /// Returns the item if there are enough.
    #[inline(always)]
    fn keep(&mut self, item: T) -> Option<T> {
        if self.spare.len() >= self.wanted {
            return Some(item);
        }
        self.spare.push_back(item);
        None
    }

    /// Ends a snapshot, and returns the items that are no longer wanted.
    fn review(&mut self) -> Option<VecDeque<T>> {
        let taken = std::mem::take(&mut self.taken);
        self.wanted = (taken + taken.div_ceil(4)).max(self.wanted - self.wanted.div_ceil(8));
        (self.spare.len() > self.wanted).then(|| self.spare.split_off(self.wanted))
    }
}

impl Pool {
    pub fn new(kind: &'static Kind) -> Arc<Self> {
        let books = Books {
            kind,
            holders: vec![1],
            unused_numbers: Vec::new(),
            stocks: Default::default(),
            lists: Stock::default(),
        };
        Arc::new(Self { kind, books: Mutex::new(books) })
    }

    pub fn kind(&self) -> &'static Kind {
        self.kind
    }

    pub fn books(&self) -> MutexGuard<'_, Books> {
        // No user code runs under the lock.
        self.books.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes that a snapshot is complete, so that the stock of spare buffers follows demand.
    pub fn finish_snapshot(&self) {
        let mut books = self.books();
        books.lists.review();
        for class in 0..CLASSES {
            // SAFETY: a spare buffer is empty, and nothing holds it.
            books.stocks[class].review().into_iter().flatten().for_each(|buffer| unsafe { books.free(buffer) });
        }
    }
}

impl Books {
    /// An empty list with room for `count` buffers.
    pub fn take_list(&mut self, count: usize) -> Vec<Buffer> {
        (count == BLOCK).then(|| self.lists.take()).flatten().unwrap_or_else(|| Vec::with_capacity(count))
    }

    pub fn give_back_list(&mut self, mut list: Vec<Buffer>) {
        if list.len() == BLOCK {
            list.clear();
            self.lists.keep(list);
        }
    }

    /// An empty buffer for 1 to 64 rows, which is held once.
    #[inline(always)]
    pub fn take(&mut self, rows: usize) -> Buffer {
        self.take_of_class(rows.next_power_of_two().trailing_zeros() as usize, 1)
    }

    /// An empty slab, which is held once for each of its blocks.
    pub fn take_slab(&mut self) -> Buffer {
        self.take_of_class(SLAB, BLOCK as u64)
    }

    #[inline(always)]
    fn take_of_class(&mut self, class: usize, holders: u64) -> Buffer {
        let buffer = self.stocks[class].take().unwrap_or_else(|| self.make(class));
        self.holders[buffer.number()] = holders;
        buffer
    }

    #[cold]
    fn make(&mut self, class: usize) -> Buffer {
        let number = self.unused_numbers.pop().unwrap_or_else(|| {
            assert!(self.holders.len() < 1 << NUMBER_BITS, "snapshots of one column hold at most 2^29 blocks");
            self.holders.push(0);
            self.holders.len() as u32 - 1
        });
        let buffer = Buffer { values: ptr::null_mut(), id: (class as u32) << NUMBER_BITS | number };
        Buffer { values: allocate(buffer.layout(self.kind)).as_ptr(), ..buffer }
    }

    /// Holds each of these once more.
    #[inline]
    pub fn hold(&mut self, buffers: &[Buffer]) {
        let holders = &mut self.holders[..];
        buffers.iter().for_each(|buffer| holders[buffer.number()] += 1);
    }

    /// Holds each of these once less, and returns a bit for each that nothing holds any more.
    #[inline]
    pub fn let_go(&mut self, buffers: &[Buffer]) -> u64 {
        let holders = &mut self.holders[..];
        buffers.iter().rev().fold(0, |free, buffer| {
            let holders = &mut holders[buffer.number()];
            *holders -= 1;
            free << 1 | u64::from(*holders == 0)
        })
    }

    /// # Safety
    /// The buffer is as this pool gave it out, nothing holds it, and its values have been dropped or need no drop.
    #[inline(always)]
    pub unsafe fn give_back(&mut self, buffer: Buffer) {
        if let Some(buffer) = self.stocks[buffer.class()].keep(buffer) {
            // SAFETY: passed on from the caller.
            unsafe { self.free(buffer) }
        }
    }

    /// # Safety
    /// As for [`give_back`](Self::give_back).
    #[cold]
    unsafe fn free(&mut self, buffer: Buffer) {
        self.unused_numbers.push(buffer.number() as u32);
        // SAFETY: `make` allocated it with this layout, and nothing holds it.
        unsafe { release(NonNull::new_unchecked(buffer.values), buffer.layout(self.kind)) }
    }
}

impl Drop for Books {
    fn drop(&mut self) {
        for buffer in std::mem::take(&mut self.stocks).into_iter().flat_map(|stock| stock.spare) {
            // SAFETY: a spare buffer is empty, and nothing holds it.
            unsafe { self.free(buffer) }
        }
    }
}
