//! When each block of a column was last borrowed mutably.

use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU64, Ordering::Relaxed};

use super::bits::{self, BLOCK};

/// One column's stamps, which are never state.
///
/// An observer (a snapshot, a checksum, a change filter) keeps the number that [`observe`] returned, and
/// later asks what has a stamp at or above it. Zero finds everything. Until the first observation every
/// block counts as stamped, so a write costs one comparison. A clock at its limit stays there: all that is
/// written from then on looks dirty for good, which costs time and misses nothing.
///
/// The stamps are atomics because queries on disjoint rows may share a block. They all store the same
/// number, and observers hold `&mut`, so no ordering is needed.
///
/// [`observe`]: Self::observe
#[derive(Default)]
pub struct Stamps {
    now: u64,
    /// When every block was stamped at once.
    all: AtomicU64,
    /// Whether `all` is not `now`, kept so that a write tests one byte.
    precise: AtomicBool,
    /// When any block was.
    any: AtomicU64,
    /// For the blocks that existed at the last observation. Later ones are dirty.
    blocks: Vec<AtomicU64>,
    /// The newest stamp in each group of 64 blocks.
    groups: Vec<AtomicU64>,
    /// Once a column has been swept for changes: in each block, the rows that may have been written since.
    rows: Vec<Written>,
}

/// Some of a block's rows, seen as a grid of 8 × 8: those on a marked line and in a marked place.
///
/// Marking takes two plain stores. Setting a bit would take a locked instruction, since two threads may share a
/// block, and that makes each cache miss wait for the one before.
#[derive(Default)]
struct Written {
    lines: [AtomicU8; 8],
    places: [AtomicU8; 8],
}

impl Written {
    fn all() -> Self {
        let written = Self::default();
        written.mark_all();
        written
    }

    #[inline(always)]
    fn mark(&self, row: usize) {
        self.lines[row / 8 % 8].store(1, Relaxed);
        self.places[row % 8].store(1, Relaxed);
    }

    #[inline(never)]
    fn mark_all(&self) {
        (0..8).for_each(|at| self.mark(9 * at));
    }

    #[inline]
    fn rows(&mut self) -> u64 {
        let word =
            |marks: &mut [AtomicU8; 8]| (0..8).fold(0, |word, at| word | u64::from(*marks[at].get_mut()) << (8 * at));
        // The inner product gathers the low bit of each byte in the top one.
        word(&mut self.lines) * (word(&mut self.places).wrapping_mul(0x0102_0408_1020_4080) >> 56)
    }
}

impl Stamps {
    #[inline(always)]
    pub(crate) fn touch_all(&self) {
        if self.precise.load(Relaxed) {
            self.all.store(self.now, Relaxed);
            self.any.store(self.now, Relaxed);
            self.precise.store(false, Relaxed);
        }
    }

    #[inline(always)]
    pub(crate) fn touch(&self, block: usize) {
        if self.precise.load(Relaxed) {
            self.touch_precisely(block);
        }
    }

    #[inline(always)]
    pub(crate) fn touch_both(&self, one: usize, other: usize) {
        if self.precise.load(Relaxed) {
            self.touch_precisely(one);
            self.touch_precisely(other);
        }
    }

    /// Stamps one row's block. For a `tracked` type it notes the row, so that a sweep compares few others.
    #[inline(always)]
    pub(crate) fn touch_row(&self, row: usize, tracked: bool) {
        if !tracked {
            self.touch(row / BLOCK);
        } else if self.all.load(Relaxed) != self.now {
            if let Some(rows) = self.rows.get(row / BLOCK) {
                rows.mark(row);
            }
            self.stamp(row / BLOCK);
        }
    }

    #[inline]
    fn touch_precisely(&self, block: usize) {
        if let Some(rows) = self.rows.get(block) {
            rows.mark_all();
        }
        self.stamp(block);
    }

    #[inline]
    fn stamp(&self, block: usize) {
        if let (Some(stamp), Some(group)) = (self.blocks.get(block), self.groups.get(block / BLOCK)) {
            stamp.store(self.now, Relaxed);
            group.store(self.now, Relaxed);
        }
        self.any.store(self.now, Relaxed);
    }

    /// Ends the current period for a column of `blocks` blocks, and returns what the observer should keep.
    #[inline]
    pub(super) fn observe(&mut self, blocks: usize) -> u64 {
        if self.changed(self.now) {
            self.advance(blocks);
        }
        self.now
    }

    fn advance(&mut self, blocks: usize) {
        let (now, known) = (self.now, self.blocks.len());
        self.blocks.resize_with(blocks, || now.into());
        self.groups.resize_with(blocks.div_ceil(BLOCK), || now.into());
        if blocks > known {
            self.groups[known / BLOCK] = now.into();
        }
        self.now = now.saturating_add(1);
        self.precise = (*self.all.get_mut() != self.now).into();
    }

    /// Whether anything was stamped since `seen`.
    #[inline]
    pub(crate) fn changed(&self, seen: u64) -> bool {
        self.any.load(Relaxed) >= seen
    }

    /// Which of a group's 64 blocks were stamped since `seen`. Bits past the column's end may be set.
    pub(crate) fn dirty_in_group(&self, group: usize, seen: u64) -> u64 {
        if self.all.load(Relaxed) >= seen {
            return !0;
        }
        let stamps = self.blocks.get(group * BLOCK..).unwrap_or_default();
        let stamps = &stamps[..stamps.len().min(BLOCK)];
        let unknown = !bits::low(stamps.len());
        if self.groups.get(group).is_none_or(|newest| newest.load(Relaxed) < seen) {
            return unknown;
        }
        // Eight at a time, so that the loop is unrolled and the bytes are worked out side by side.
        let bits = |stamps: &[AtomicU64]| {
            stamps.iter().rev().fold(0, |word, stamp| 2 * word + u64::from(stamp.load(Relaxed) >= seen))
        };
        let (eights, rest) = stamps.as_chunks::<8>();
        unknown | eights.iter().rev().fold(bits(rest), |word, eight| word << 8 | bits(eight))
    }

    /// The rows of a block that may have been written since the sweep that observed `seen`.
    #[inline]
    pub(super) fn unswept_rows(&mut self, block: usize, seen: u64) -> u64 {
        self.rows.get_mut(block).filter(|_| self.all.load(Relaxed) < seen).map_or(!0, Written::rows)
    }

    /// Notes that a block has been swept.
    #[inline]
    pub(super) fn swept(&mut self, block: usize) {
        if self.rows.len() <= block {
            self.rows.resize_with(block + 1, Written::all);
        }
        self.rows[block] = Written::default();
    }

    #[cfg(feature = "__inspect")]
    pub(super) fn bytes(&self) -> usize {
        (self.blocks.capacity() + self.groups.capacity()) * size_of::<u64>()
            + self.rows.capacity() * size_of::<Written>()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_observer_sees_what_was_written_since_its_own_look() {
        let mut stamps = Stamps::default();
        let early = stamps.observe(64);
        stamps.touch(3);
        let late = stamps.observe(64);
        assert!(!stamps.changed(late));
        stamps.touch(5);
        assert_eq!(stamps.dirty_in_group(0, early), 1 << 3 | 1 << 5);
        assert_eq!(stamps.dirty_in_group(0, late), 1 << 5);
    }

    #[test]
    fn a_block_that_left_and_came_back_is_dirty() {
        let mut stamps = Stamps::default();
        let early = stamps.observe(64);
        stamps.touch(63);
        stamps.observe(62);
        stamps.touch(63);
        stamps.observe(64);
        assert_eq!(stamps.dirty_in_group(0, early), 3 << 62);
    }

    #[test]
    fn written_rows_are_those_where_marked_lines_and_places_cross() {
        for row in 0..BLOCK {
            let mut written = Written::default();
            written.mark(row);
            assert_eq!(written.rows(), 1 << row);
        }
        let mut written = Written::default();
        written.mark(1);
        written.mark(63);
        assert_eq!(written.rows(), 1 << 1 | 1 << 7 | 1 << 57 | 1 << 63);
        assert_eq!(Written::all().rows(), !0);
    }

    #[test]
    fn a_clock_at_its_limit_misses_nothing() {
        let mut stamps = Stamps { now: u64::MAX - 2, precise: true.into(), ..Stamps::default() };
        stamps.touch_all();
        for block in 0..6 {
            let seen = stamps.observe(64);
            stamps.touch(block);
            assert!(stamps.changed(seen));
            assert_eq!(stamps.dirty_in_group(0, seen) >> block, 1);
        }
    }
}
