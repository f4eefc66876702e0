//! A set of the rows of one group.

use std::ops::Range;

use super::bits::{self, BLOCK};

/// Some of a group's 4,096 rows: a word for each block, and a bit for each block whose word is not zero.
pub(crate) struct RowSet {
    blocks: u64,
    rows: [u64; BLOCK],
}

impl RowSet {
    pub const EMPTY: Self = Self { blocks: 0, rows: [0; BLOCK] };

    #[inline(always)]
    pub fn add(&mut self, block: usize, rows: u64) {
        self.rows[block] |= rows;
        self.blocks |= u64::from(rows != 0) << block;
    }

    pub fn add_range(&mut self, rows: Range<usize>) {
        for block in rows.start / BLOCK..rows.end.div_ceil(BLOCK) {
            self.add(block, bits::of_run(&(rows.start.saturating_sub(block * BLOCK)..rows.end - block * BLOCK)));
        }
    }

    /// Takes out the rows from `end` on.
    pub fn truncate(&mut self, end: usize) {
        for block in bits::ones(self.blocks & !bits::low(end / BLOCK)) {
            self.rows[block] &= bits::low(end.saturating_sub(block * BLOCK));
            self.blocks &= !(u64::from(self.rows[block] == 0) << block);
        }
    }

    /// A bit for each block that has a row in the set.
    pub fn blocks(&self) -> u64 {
        self.blocks
    }

    #[inline(always)]
    pub fn in_block(&self, block: usize) -> u64 {
        self.rows[block]
    }

    pub fn len(&self) -> usize {
        self.iter().map(|(_, rows)| rows.count_ones() as usize).sum()
    }

    /// Each block that has rows in the set, with those rows.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = (usize, u64)> {
        bits::ones(self.blocks).map(|block| (block, self.rows[block]))
    }
}
