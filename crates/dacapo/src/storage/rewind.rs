//! Taking a column's snapshot, and putting one back.
#![allow(unsafe_code)]

use std::mem::{self, MaybeUninit};
use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::bits::{self, BLOCK};
use super::kind::{Finally, allocate, release};
use super::node::{clone_block, drop_block};
use super::{Column, Frozen, Kind, Rows};

/// What a snapshot or a restore needs from a column, whatever its layout.
pub trait Rewind {
    /// Whether the column was borrowed mutably since the last call.
    fn settle(&mut self) -> bool;

    /// Brings the column's own snapshot up to date, and returns it. An empty column may have none.
    fn freeze(&mut self) -> Option<&Arc<Frozen>>;

    /// Does all of a restore that can panic, without changing a row. `None` if there is nothing to do.
    fn stage(&mut self, target: Option<&Arc<Frozen>>) -> Option<Staged>;

    /// Swaps in what was staged, and leaves the old values in `staged`. Calls no user code.
    ///
    /// # Safety
    /// `staged` came from this column, which has not changed since, and is committed only once. The caller
    /// restores every other column of the world to the same snapshot before anything reads it.
    unsafe fn commit(&mut self, staged: &mut Staged);
}

/// A restore of one column that is ready to be committed.
pub struct Staged {
    target: Option<Arc<Frozen>>,
    blocks: Vec<usize>,
    /// A clone of each of `blocks`, unless the type is `Copy`.
    clones: Vec<Loose>,
}

impl Staged {
    /// The blocks that the restore replaces.
    pub(crate) fn blocks(&self) -> &[usize] {
        &self.blocks
    }
}

/// A block of values outside any column: room for `room` rows, of which `rows` hold one.
struct Loose {
    kind: &'static Kind,
    values: NonNull<u8>,
    room: usize,
    rows: u64,
}

impl Drop for Loose {
    fn drop(&mut self) {
        // SAFETY: `stage` allocated it with this layout, and this runs once the values are dropped.
        let _release = Finally(|| unsafe { release(self.values, self.kind.array(self.room, 1)) });
        // SAFETY: these rows hold values that nothing else owns.
        unsafe { drop_block(self.kind, self.values.as_ptr(), self.rows) }
    }
}

impl<R: Rows> Column<R> {
    /// The blocks that may differ from `target`: those stamped since the base, and those not shared with it.
    pub(crate) fn blocks_unlike(&self, target: Option<&Frozen>) -> Vec<usize> {
        let (base, stamped) = (self.base.as_deref(), self.stamps.changed(self.base_seen));
        let blocks = self.blocks().max(target.map_or(0, Frozen::extent).div_ceil(BLOCK));
        let mut unlike = Vec::new();
        for group in 0..blocks.div_ceil(BLOCK) {
            let dirty = if stamped { self.stamps.dirty_in_group(group, self.base_seen) } else { 0 };
            let word = (dirty | Frozen::difference(base, target, group)) & bits::low(blocks - group * BLOCK);
            unlike.extend(bits::ones(word).map(|block| group * BLOCK + block));
        }
        unlike
    }
}

impl<R: Rows> Rewind for Column<R> {
    fn settle(&mut self) -> bool {
        let unused = self.settled == 0 && self.rows.extent() == 0;
        let changed = self.stamps.changed(self.settled);
        self.settled = self.observe();
        changed && !unused
    }

    fn freeze(&mut self) -> Option<&Arc<Frozen>> {
        if self.stamps.changed(self.base_seen) {
            let frozen = (self.rows.count() > 0).then(|| Arc::new(Frozen::of(self)));
            self.base_seen = self.observe();
            drop(mem::replace(&mut self.base, frozen));
        }
        self.base.as_ref()
    }

    fn stage(&mut self, target: Option<&Arc<Frozen>>) -> Option<Staged> {
        let same_base = self.base.as_ref().map(Arc::as_ptr) == target.map(Arc::as_ptr);
        if same_base && !self.stamps.changed(self.base_seen) {
            return None;
        }
        let (kind, frozen) = (self.rows.kind(), target.map(|target| &**target));
        assert!(frozen.is_none_or(|frozen| frozen.kind().same_type(kind)));
        let mut staged = Staged { target: target.cloned(), blocks: self.blocks_unlike(frozen), clones: Vec::new() };
        for &index in &staged.blocks {
            let block = frozen.and_then(|frozen| frozen.block(index));
            if block.is_some() {
                self.rows.make_room(index, frozen.map_or(0, Frozen::extent));
            }
            if !kind.is_copy() {
                let room = bits::span(self.rows.block(index).1 | block.map_or(0, |block| block.rows()));
                let mut loose = Loose { kind, values: allocate(kind.array(room, 1)), room, rows: 0 };
                if let Some(block) = block {
                    // SAFETY: the type was checked above, and `room` reaches the block's last row.
                    unsafe { clone_block(kind, block, loose.values.as_ptr(), &mut loose.rows) }
                }
                staged.clones.push(loose);
            }
        }
        Some(staged)
    }

    unsafe fn commit(&mut self, staged: &mut Staged) {
        let (kind, target) = (self.rows.kind(), staged.target.as_deref());
        for (at, &index) in staged.blocks.iter().enumerate() {
            let (values, old_rows) = self.rows.block(index);
            if let Some(loose) = staged.clones.get_mut(at).filter(|loose| loose.room > 0) {
                let (ours, theirs) = (values.cast::<MaybeUninit<u8>>(), loose.values.as_ptr().cast());
                // SAFETY: `room` reaches the last old or new row, and `stage` made room here for both.
                unsafe { ptr::swap_nonoverlapping(ours, theirs, loose.room * kind.size()) };
                loose.rows = old_rows;
            } else if let Some(block) = target.and_then(|target| target.block(index)) {
                // SAFETY: a block with rows and no clone is `Copy`, so nothing needs a drop; `stage` made room.
                unsafe { clone_block(kind, block, values, &mut 0) }
            }
            self.stamps.touch(index);
        }
        let rows = |index| target.and_then(|target| target.block(index)).map_or(0, |block| block.rows());
        let blocks = staged.blocks.iter().map(|&index| (index, rows(index)));
        // SAFETY: each listed block now holds the target's rows, and every other one already did.
        unsafe { self.rows.assume(blocks, target.map_or(0, Frozen::extent)) };
        self.base_seen = self.observe();
        mem::swap(&mut self.base, &mut staged.target);
    }
}
