//! Which rows and blocks of a column were borrowed mutably, and when.

use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::bits::{self, BLOCK, GROUP};
use super::{DirtyFlag, RowSet};

/// One column's record of writes. It is never state.
///
/// A write *touches* a row, a block or the whole column, which sets a dirty byte. A consumer (a snapshot, a checksum, a
/// change filter) calls [`checkpoint`], which turns the dirty bytes into *stamps*, readings of the column's own clock. It keeps
/// the number that the call returns, and later asks which blocks are dirty: touched, or stamped at or above that
/// number. Zero finds everything. Until the first checkpoint everything is dirty, so a write costs one comparison.
///
/// A snapshot and a sweep need single rows. A checkpoint adds the touched rows to a *waiting* set for each of the two,
/// which that [`RowConsumer`] reads and clears.
///
/// The dirty bytes are atomics because queries on disjoint rows may share a block. Each is a byte, since setting a bit would
/// take a locked instruction, and that makes each cache miss wait for the one before. Writers only ever store one value
/// in each, and consumers hold `&mut`, so no ordering is needed.
///
/// [`checkpoint`]: Self::checkpoint
#[derive(Default)]
pub struct Stamps {
    /// Cleared when the whole column is touched, after which there is no need to note its parts.
    precise: AtomicBool,
    /// Cleared by the first touch after a checkpoint, which also raises `flag`.
    clean: AtomicBool,
    /// The rows from here on are dirty, and need no noting: it is the least length that a dense column has had since the
    /// last checkpoint, or `NO_TAIL` while its length has not changed. So rows that come and go at the end cost nothing.
    tail: usize,
    /// The record of each group that has held values at a checkpoint. A block that has no record yet counts as dirty
    /// after any touch of the column.
    groups: Vec<Option<Box<GroupStamps>>>,
    flag: Option<DirtyFlag>,
    now: u64,
    /// The latest stamp of any block, and of all blocks at once.
    any: u64,
    all: u64,
}

const NO_TAIL: usize = usize::MAX;

/// The consumers that are told single rows. For each, the rows written since it last took them are kept.
#[derive(Clone, Copy)]
pub(crate) enum RowConsumer {
    Snapshot,
    Sweep,
}

/// A byte for each of 64 rows or blocks.
struct DirtyBytes([AtomicBool; BLOCK]);

struct GroupStamps {
    /// The blocks in which some rows are noted, and those that were touched whole.
    partly: DirtyBytes,
    wholly: DirtyBytes,
    blocks: Vec<BlockStamps>,
    newest: u64,
    /// For each row consumer, the blocks that have rows waiting.
    waiting: [u64; 2],
}

struct BlockStamps {
    rows: DirtyBytes,
    stamp: u64,
    waiting: [u64; 2],
}

impl DirtyBytes {
    fn new() -> Self {
        Self([const { AtomicBool::new(false) }; BLOCK])
    }

    #[inline(always)]
    fn set(&self, at: usize) {
        self.0[at % BLOCK].store(true, Relaxed);
    }

    fn get(&self) -> u64 {
        self.0.iter().rev().fold(0, |word, byte| word << 1 | u64::from(byte.load(Relaxed)))
    }

    /// Clears the dirty bytes, and returns them as bits.
    #[inline]
    fn take(&mut self) -> u64 {
        let bytes = self.0.as_chunks_mut::<8>().0;
        let words: [u64; 8] =
            std::array::from_fn(|at| u64::from_le_bytes(bytes[at].each_mut().map(|byte| u8::from(*byte.get_mut()))));
        if words.iter().fold(0, |any, word| any | word) == 0 {
            return 0;
        }
        *self = Self::new();
        // The product gathers the low bit of each byte in its top byte.
        words.iter().rev().fold(0, |bits, word| bits << 8 | word.wrapping_mul(0x0102_0408_1020_4080) >> 56)
    }
}

impl GroupStamps {
    fn new() -> Box<Self> {
        Box::new(Self {
            partly: DirtyBytes::new(),
            wholly: DirtyBytes::new(),
            blocks: Vec::new(),
            newest: 0,
            waiting: [0; 2],
        })
    }

    /// Turns the dirty bytes into stamps, for a group that now has `count` blocks. New blocks are dirty whole.
    fn stamp(&mut self, count: usize, now: u64) {
        let whole = self.wholly.take() | bits::low(count) & !bits::low(self.blocks.len());
        if self.blocks.len() < count {
            self.blocks.resize_with(count, || BlockStamps { rows: DirtyBytes::new(), stamp: 0, waiting: [0; 2] });
        }
        let partly = self.partly.take();
        let touched = (whole | partly) & bits::low(self.blocks.len());
        for at in bits::ones(touched) {
            let block = &mut self.blocks[at];
            let noted = if partly >> at & 1 != 0 { block.rows.take() } else { 0 };
            let rows = if whole >> at & 1 != 0 { !0 } else { noted };
            (block.stamp, block.waiting) = (now, block.waiting.map(|waiting| waiting | rows));
        }
        if touched != 0 {
            (self.newest, self.waiting) = (now, self.waiting.map(|waiting| waiting | touched));
        }
    }
}

impl Stamps {
    #[inline(always)]
    pub(crate) fn touch_all(&self) {
        if self.precise.load(Relaxed) {
            self.precise.store(false, Relaxed);
            self.clean.store(false, Relaxed);
            self.flag.iter().for_each(DirtyFlag::raise);
        }
    }

    /// Touches every row of a block.
    #[inline(always)]
    pub(crate) fn touch(&self, block: usize) {
        if self.precise.load(Relaxed) {
            if let Some(Some(group)) = self.groups.get(block / BLOCK) {
                group.wholly.set(block);
            }
            self.note_touch();
        }
    }

    #[inline(always)]
    pub(crate) fn touch_row(&self, row: usize) {
        if row < self.tail && self.precise.load(Relaxed) {
            self.set_row(row);
            self.note_touch();
        }
    }

    /// Notes that a dense column is about to grow from `len` rows.
    #[inline(always)]
    pub(super) fn touch_end(&mut self, len: usize) {
        self.touch_swap(len, len);
    }

    /// Notes that a dense column has shrunk to `len` rows, and that its last row has filled `hole`.
    #[inline(always)]
    pub(super) fn touch_swap(&mut self, hole: usize, len: usize) {
        /// It stays out of line, for callers that are inlined many times.
        #[inline(never)]
        fn note(stamps: &mut Stamps, hole: usize, len: usize) {
            let notes_rows = *stamps.precise.get_mut() && !stamps.groups.is_empty();
            stamps.tail = if notes_rows { stamps.tail.min(len) } else { 0 };
            if hole < stamps.tail {
                stamps.set_row(hole);
            }
            stamps.note_touch();
        }
        if hole < self.tail {
            note(self, hole, len);
        }
    }

    /// Touches some rows of a block; or all of it, if they are more than 24.
    #[inline(always)]
    pub(crate) fn touch_rows(&self, block: usize, rows: u64) {
        #[inline(never)]
        fn set_rows(stamps: &Stamps, block: usize, rows: u64) {
            if rows.count_ones() > 24 {
                return stamps.touch(block);
            }
            bits::rows_of(block, rows).for_each(|row| stamps.set_row(row));
            stamps.note_touch();
        }
        if self.precise.load(Relaxed) {
            set_rows(self, block, rows);
        }
    }

    fn touch_range(&self, rows: Range<usize>) {
        if self.precise.load(Relaxed) && !rows.is_empty() {
            for block in rows.start / BLOCK..rows.end.div_ceil(BLOCK) {
                self.touch_rows(
                    block,
                    bits::of_run(&(rows.start.saturating_sub(block * BLOCK)..rows.end - block * BLOCK)),
                );
            }
        }
    }

    #[inline(always)]
    fn set_row(&self, row: usize) {
        if let Some(Some(group)) = self.groups.get(row / GROUP)
            && let Some(block) = group.blocks.get(row / BLOCK % BLOCK)
        {
            block.rows.set(row);
            group.partly.set(row / BLOCK);
        }
    }

    #[inline(always)]
    fn note_touch(&self) {
        #[cold]
        fn first_touch(stamps: &Stamps) {
            stamps.clean.store(false, Relaxed);
            stamps.flag.iter().for_each(DirtyFlag::raise);
        }
        if self.clean.load(Relaxed) {
            first_touch(self);
        }
    }

    /// The flag that the first touch after each checkpoint raises.
    pub(crate) fn flag(&self) -> Option<&DirtyFlag> {
        self.flag.as_ref()
    }

    pub(super) fn set_flag(&mut self, flag: Option<DirtyFlag>) {
        self.flag = flag;
    }

    /// Turns the dirty bytes into stamps, and returns what the consumer should keep. From now on, rows are noted in the first
    /// `groups` groups, in as many blocks of each as `blocks_in` says. With none, any touch counts for all rows. No row
    /// lies past `extent`.
    #[inline]
    pub(super) fn checkpoint(&mut self, extent: usize, groups: usize, blocks_in: impl Fn(usize) -> usize) -> u64 {
        if !*self.clean.get_mut() {
            self.advance(extent, groups, &blocks_in);
        }
        self.now
    }

    fn advance(&mut self, extent: usize, groups: usize, blocks_in: &dyn Fn(usize) -> usize) {
        let tail = mem::replace(&mut self.tail, NO_TAIL);
        if tail != NO_TAIL {
            // A block that has only lost rows has changed too.
            self.touch_range(tail..extent.max(tail + 1));
        }
        self.any = self.now;
        if !*self.precise.get_mut() || self.groups.is_empty() {
            self.all = self.now;
        }
        self.groups.resize_with(self.groups.len().max(groups), || None);
        for (at, group) in self.groups.iter_mut().enumerate() {
            let count = blocks_in(at);
            if count > 0 || group.is_some() {
                group.get_or_insert_with(GroupStamps::new).stamp(count, self.now);
            }
        }
        (self.now, self.precise, self.clean) = (self.now + 1, true.into(), true.into());
    }

    /// Whether anything was touched since the checkpoint that returned `seen`.
    #[inline]
    pub(crate) fn changed(&self, seen: u64) -> bool {
        self.any >= seen || !self.clean.load(Relaxed)
    }

    /// Whether every row counts as touched since then.
    #[inline]
    pub(crate) fn all_changed(&self, seen: u64) -> bool {
        self.all >= seen || !self.precise.load(Relaxed)
    }

    /// Which of a group's 64 blocks were touched since then. Bits past the column's end may be set.
    pub(crate) fn dirty_in_group(&self, group: usize, seen: u64) -> u64 {
        let clean = self.clean.load(Relaxed);
        let tail = !bits::low((self.tail / BLOCK).saturating_sub(group * BLOCK));
        match self.groups.get(group) {
            _ if self.all_changed(seen) => !0,
            Some(Some(group)) => {
                let noted =
                    if clean { 0 } else { group.partly.get() | group.wholly.get() | !bits::low(group.blocks.len()) };
                let blocks = if group.newest >= seen { &group.blocks[..] } else { &[] };
                noted | tail | blocks.iter().rev().fold(0, |word, block| word << 1 | u64::from(block.stamp >= seen))
            }
            _ if clean => 0,
            _ => !0,
        }
    }

    /// Whether a row consumer has rows waiting in a group. Like the next two, it is for use just after a checkpoint,
    /// and unless [`all_changed`](Self::all_changed).
    #[inline]
    pub(crate) fn has_waiting(&self, consumer: RowConsumer, group: usize) -> bool {
        matches!(self.groups.get(group), Some(Some(group)) if group.waiting[consumer as usize] != 0)
    }

    /// Adds to `rows` the rows of a group that were touched since the consumer last cleared them.
    pub(crate) fn add_waiting(&self, consumer: RowConsumer, group: usize, rows: &mut RowSet) {
        let Some(Some(group)) = self.groups.get(group) else { return };
        for at in bits::ones(group.waiting[consumer as usize]) {
            rows.add(at, group.blocks[at].waiting[consumer as usize]);
        }
    }

    pub(crate) fn clear_waiting(&mut self, consumer: RowConsumer) {
        for group in self.groups.iter_mut().flatten() {
            for at in bits::ones(mem::take(&mut group.waiting[consumer as usize])) {
                group.blocks[at].waiting[consumer as usize] = 0;
            }
        }
    }

    /// Frees the dirty bytes, which makes everything dirty.
    pub(super) fn shrink(&mut self) {
        self.touch_all();
        self.groups = Vec::new();
    }

    #[cfg(feature = "__inspect")]
    pub(crate) fn bytes(&self) -> usize {
        let group = |group: &GroupStamps| size_of_val(group) + group.blocks.capacity() * size_of::<BlockStamps>();
        size_of_val(&self.groups[..]) + self.groups.iter().flatten().map(|it| group(it)).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checkpoint(stamps: &mut Stamps, blocks: usize) -> u64 {
        stamps.checkpoint(blocks * BLOCK, 1, |_| blocks)
    }

    fn take(stamps: &mut Stamps, consumer: RowConsumer) -> Vec<(usize, u64)> {
        let mut rows = RowSet::EMPTY;
        stamps.add_waiting(consumer, 0, &mut rows);
        stamps.clear_waiting(consumer);
        rows.iter().collect()
    }

    #[test]
    fn each_consumer_sees_what_was_written_since_its_own_look() {
        let mut stamps = Stamps::default();
        let early = checkpoint(&mut stamps, 64);
        stamps.touch(3);
        let late = checkpoint(&mut stamps, 64);
        assert!(!stamps.changed(late));
        stamps.touch_row(5 * BLOCK + 1);
        for _before_and_after_stamping in 0..2 {
            assert_eq!(stamps.dirty_in_group(0, early), 1 << 3 | 1 << 5);
            assert_eq!(stamps.dirty_in_group(0, late), 1 << 5);
            checkpoint(&mut stamps, 64);
        }
    }

    #[test]
    fn rows_from_the_least_length_on_are_dirty() {
        let mut stamps = Stamps::default();
        let seen = checkpoint(&mut stamps, 3);
        stamps.clear_waiting(RowConsumer::Snapshot);
        stamps.touch_swap(1, 3 * BLOCK - 1);
        stamps.touch_swap(3 * BLOCK - 2, 3 * BLOCK - 2);
        stamps.touch_end(3 * BLOCK - 2);
        stamps.touch_end(3 * BLOCK - 1);
        for _before_and_after_stamping in 0..2 {
            assert_eq!(stamps.dirty_in_group(0, seen) & 0b111, 0b101);
            checkpoint(&mut stamps, 3);
        }
        assert_eq!(take(&mut stamps, RowConsumer::Snapshot), [(0, 0b10), (2, 0b11 << 62)]);
    }

    #[test]
    fn rows_wait_for_each_row_consumer_across_checkpoints() {
        let mut stamps = Stamps::default();
        checkpoint(&mut stamps, 2);
        assert_eq!(take(&mut stamps, RowConsumer::Snapshot), [(0, !0), (1, !0)]);
        stamps.clear_waiting(RowConsumer::Sweep);
        for row in 0..BLOCK {
            stamps.touch_row(BLOCK + row);
            checkpoint(&mut stamps, 2);
            assert_eq!(take(&mut stamps, RowConsumer::Sweep), [(1, 1 << row)]);
        }
        stamps.touch_range(2..4);
        checkpoint(&mut stamps, 3);
        assert_eq!(take(&mut stamps, RowConsumer::Snapshot), [(0, 0b1100), (1, !0), (2, !0)]);
    }
}
