//! The index of an indexed component, which catches up with its column only when it is read.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::ComponentColumn;
use crate::base::SlotIndex;
use crate::column::Paged;
use crate::column::bits::{self, BLOCK};
use crate::component::AnyIndex;

/// A value index, and the slots whose values it has yet to learn. A change costs one bit, and nothing at all until
/// the index is first read. So no `Hash` or `Clone` runs while the store is changed.
#[derive(Default)]
pub(super) struct LazyIndex {
    /// The index, while it is up to date.
    current: OnceLock<Box<dyn AnyIndex>>,
    /// Locked only by the reader that fills `current`.
    behind: Mutex<Behind>,
}

#[derive(Default)]
struct Behind {
    /// `None` while `current` has it, and if it must be built from the whole column.
    index: Option<Box<dyn AnyIndex>>,
    /// A bit for each changed slot, and the places of the words that are not zero.
    changed: Vec<u64>,
    blocks: Vec<usize>,
}

impl LazyIndex {
    /// Notes that these rows of a block gained or lost a value, or were enabled or disabled.
    #[inline]
    pub fn outdate(&mut self, block: usize, rows: u64) {
        let behind = self.behind.get_mut().unwrap_or_else(PoisonError::into_inner);
        if behind.index.is_none() {
            let Some(index) = self.current.take() else { return };
            behind.index = Some(index);
        }
        if behind.changed.len() <= block {
            behind.changed.resize(block + 1, 0);
        }
        if behind.changed[block] == 0 && rows != 0 {
            behind.blocks.push(block);
        }
        behind.changed[block] |= rows;
    }
}

impl ComponentColumn<Paged> {
    /// The index of the enabled values, if the type has one. It may call the type's `Hash`, `Clone` and `Drop`. After
    /// a panic in one of those, the next call builds the index anew.
    #[inline]
    pub(crate) fn index(&self) -> Option<&dyn AnyIndex> {
        let (lazy, new_index) = (self.index.as_ref()?, self.info.index?);
        let index = lazy.current.get_or_init(|| {
            let behind = &mut *lazy.behind.lock().unwrap_or_else(PoisonError::into_inner);
            let (mut index, known) = behind.index.take().map_or_else(|| (new_index(), false), |index| (index, true));
            let mut learn = |block, rows| {
                for row in bits::rows_of(block, rows) {
                    index.set(SlotIndex::new(row), self.values.get_any(row), self.is_enabled(row));
                }
            };
            while let Some(block) = behind.blocks.pop() {
                let rows = std::mem::take(&mut behind.changed[block]);
                learn(block, if known { rows } else { 0 });
            }
            if !known {
                self.values.used_blocks().for_each(|block| learn(block, self.values.block(block).rows()));
            }
            index
        });
        Some(&**index)
    }
}

impl<R> ComponentColumn<R> {
    #[inline(always)]
    pub(super) fn outdate_index(&mut self, row: usize) {
        if let Some(index) = &mut self.index {
            index.outdate(row / BLOCK, 1 << (row % BLOCK));
        }
    }
}
