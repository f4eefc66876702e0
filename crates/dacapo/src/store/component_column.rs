//! One component type's values in one place, with their enabled bits.

use std::mem;

use super::extras::Extras;
use super::lazy_index::LazyIndex;
use super::{ChangeIndex, Losses, Watch};
use crate::base::Entity;
use crate::column::bits::{self, BLOCK};
use crate::column::{Column, Dense, DirtyFlag, Paged, Rows, TypedVec};
use crate::component::Info;
use crate::erased::Owned;

/// The values of one type in a table, in a sparse set or as a resource, and which of them are disabled.
pub struct ComponentColumn<R> {
    pub(crate) info: &'static Info,
    pub(crate) values: Column<R>,
    /// How many bits of the mask are set.
    off: usize,
    /// A set bit for each disabled row; rows past its end are enabled. It is made at the first disable.
    pub(crate) mask: Option<Box<TypedVec<u64>>>,
    /// On the marks of a tracked component: summaries of them, for change filters.
    pub(crate) change_index: Option<Box<ChangeIndex>>,
    pub(super) index: Option<Box<LazyIndex>>,
    pub(super) watch: Watch,
    /// Whether a value that leaves goes to the losses. If not, it needs no drop, and is forgotten.
    pub(super) keeps_losses: bool,
    /// For a sparse column, the bit that its entities have in their extras.
    pub(super) extras: Extras,
}

impl<R: Rows> ComponentColumn<R> {
    pub(super) fn new(info: &'static Info, watch: Watch) -> Self {
        Self {
            info,
            values: Column::new(&info.vtable),
            off: 0,
            mask: None,
            change_index: None,
            index: info.index.map(|_| Box::default()),
            watch,
            keeps_losses: info.loss_matters || watch.has(Watch::LOSS),
            extras: Extras::NONE,
        }
    }

    /// An empty column that a snapshot of this one can be restored into.
    pub(super) fn blank(&self) -> Self {
        let mask = self.mask.as_ref().map(|_| Box::new(TypedVec::new()));
        Self { mask, extras: self.extras, ..Self::new(self.info, self.watch) }
    }

    pub(super) fn add_watch(&mut self, watch: Watch) {
        self.watch = self.watch | watch;
        self.keeps_losses |= watch.has(Watch::LOSS);
    }

    /// The mask's words; none at all if every row is enabled.
    #[inline(always)]
    pub(crate) fn disabled(&self) -> &[u64] {
        if self.off == 0 {
            return &[];
        }
        std::hint::cold_path();
        self.mask.as_deref().map_or(&[], |mask| mask)
    }

    #[inline(always)]
    pub(crate) fn is_enabled(&self, row: usize) -> bool {
        self.off == 0 || !bits::get(self.disabled(), row)
    }

    /// Sets the bit of a row that holds a value, or has just lost one.
    #[inline(always)]
    pub(super) fn set_enabled(&mut self, row: usize, enabled: bool) {
        let (index, bit) = (row / BLOCK, 1 << (row % BLOCK));
        match &mut self.mask {
            Some(mask) if index < mask.len() => {
                if (mask[index] & bit == 0) != enabled {
                    *mask.get_mut(index) ^= bit;
                    self.off = if enabled { self.off - 1 } else { self.off + 1 };
                }
            }
            _ if enabled => {}
            _ => self.extend_mask(index, bit),
        }
    }

    #[cold]
    fn extend_mask(&mut self, index: usize, word: u64) {
        let mask = self.mask.get_or_insert_with(|| {
            // A new column is dirty without a touch, so it raises the table's flag here.
            let (mut mask, flag) = (Box::new(TypedVec::new()), self.values.stamps().flag());
            flag.into_iter().for_each(DirtyFlag::raise);
            mask.as_rewind().set_flag(flag.cloned());
            mask
        });
        mask.pad(index, 0);
        mask.push(word);
        self.off += 1;
    }

    /// Counts the disabled rows again, after the mask was replaced.
    pub(super) fn recount(&mut self) {
        self.off = self.mask.as_ref().map_or(0, |mask| mask.iter().map(|word| word.count_ones() as usize).sum());
    }

    /// Stores a value in `row`, which for a dense column is at most its length. The value that it replaces goes to the
    /// losses. Returns whether there was one.
    #[inline(always)]
    pub(super) fn put(
        &mut self,
        row: usize,
        value: Owned<'_>,
        enabled: bool,
        owner: Entity,
        losses: &mut Losses<'_>,
    ) -> bool {
        let lose = |old| if self.keeps_losses { losses.add(self.info, owner, old) } else { mem::forget(old) };
        let replaced = self.values.put(row, value).map(lose).is_some();
        if !R::CONTIGUOUS {
            self.outdate_index(row);
        }
        if !enabled || replaced && self.off != 0 {
            self.set_enabled(row, enabled);
        }
        replaced
    }

    #[cfg(feature = "__inspect")]
    pub(crate) fn bytes(&self) -> usize {
        self.values.bytes() + self.mask.as_ref().map_or(0, |mask| mask.column().bytes())
    }
}

impl ComponentColumn<Dense> {
    /// Makes the mask follow a swap-remove of `row`, and returns whether that row was enabled.
    #[inline(always)]
    fn close_gap(&mut self, row: usize) -> bool {
        self.off == 0 || self.close_gap_in_mask(row)
    }

    #[inline(never)]
    fn close_gap_in_mask(&mut self, row: usize) -> bool {
        let last = self.values.len();
        let (enabled, moved) = (self.is_enabled(row), self.is_enabled(last));
        self.set_enabled(row, moved);
        self.set_enabled(last, true);
        enabled
    }

    /// Moves `row` to the end of `to`, and fills the hole with the last row.
    #[inline(always)]
    pub(super) fn move_row(&mut self, row: usize, to: &mut Self) {
        self.values.move_row(row, &mut to.values);
        if !self.close_gap(row) {
            to.disable_last();
        }
    }

    #[cold]
    fn disable_last(&mut self) {
        self.set_enabled(self.values.len() - 1, false);
    }

    /// Moves `row` to the losses, and fills the hole with the last row.
    #[inline(always)]
    pub(super) fn evict(&mut self, row: usize, owner: Entity, losses: &mut Losses<'_>) {
        if self.keeps_losses {
            losses.add(self.info, owner, self.values.swap_remove(row));
            self.close_gap(row);
        } else {
            self.forget(row);
        }
    }

    /// Fills `row` with the last row, for a type that needs no drop.
    #[inline(always)]
    pub(super) fn forget(&mut self, row: usize) {
        self.values.swap_forget(row);
        self.close_gap(row);
    }

    /// Moves every row to the end of `to`, with its enabled bit.
    pub(super) fn move_all(&mut self, to: &mut Self) {
        let first = to.values.len();
        to.values.append(&mut self.values);
        self.clear_mask(|row| to.set_enabled(first + row, false));
    }

    /// Moves every row to the losses.
    pub(super) fn evict_all(&mut self, owner: impl Fn(usize) -> Entity, losses: &mut Losses<'_>) {
        if self.keeps_losses {
            self.values.drain(|row, value| losses.add(self.info, owner(row), value));
        } else {
            self.values.forget_all();
        }
        self.clear_mask(drop);
    }

    /// Enables every row, and passes on those that were disabled.
    fn clear_mask(&mut self, mut disabled: impl FnMut(usize)) {
        for block in 0..self.disabled().len() {
            for row in bits::rows_of(block, bits::word(self.disabled(), block)) {
                self.set_enabled(row, true);
                disabled(row);
            }
        }
    }

    /// Returns `row`, and fills the hole with the last row.
    #[inline(always)]
    pub(super) fn take<T: 'static>(&mut self, row: usize) -> T {
        let value = self.values.swap_take(row);
        self.close_gap(row);
        value
    }
}

impl ComponentColumn<Paged> {
    /// Clears the bit of a row that has just lost its value.
    #[inline(always)]
    pub(super) fn clear_disabled(&mut self, row: usize) {
        if self.off != 0 {
            self.set_enabled(row, true);
        }
    }

    /// Moves the value of `owner`, if it has one, to the losses.
    #[inline]
    pub(super) fn evict(&mut self, owner: Entity, losses: &mut Losses<'_>) {
        self.evict_row(owner.slot().index(), owner, losses);
    }

    #[inline]
    fn evict_row(&mut self, row: usize, owner: Entity, losses: &mut Losses<'_>) {
        let Some(value) = self.values.remove(row) else { return };
        if self.keeps_losses {
            losses.add(self.info, owner, value)
        } else {
            mem::forget(value)
        }
        self.clear_disabled(row);
        self.outdate_index(row);
    }

    /// Moves every value to the losses.
    pub(super) fn evict_all(&mut self, losses: &mut Losses<'_>) {
        for block in if self.values.rows().count() == 0 { Vec::new() } else { self.values.used_blocks().collect() } {
            for row in bits::rows_of(block, self.values.block(block).rows()) {
                self.evict_row(row, Entity::PLACEHOLDER, losses);
            }
        }
    }
}
