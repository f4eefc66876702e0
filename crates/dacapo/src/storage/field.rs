//! One component type's values in one place, with their enabled bits.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ptr;

use super::bits::{self, BLOCK};
use super::{Column, Dense, List, Paged, Part, Rows, Values, Watch};
use crate::component::Info;
use crate::entity::Entity;

/// A column whose kind is `info`'s.
pub struct Field<R> {
    pub(crate) info: &'static Info,
    pub(crate) values: Column<R>,
    /// How many bits of the mask are set.
    off: usize,
    /// A set bit for each disabled row. It is made at the first disable, and goes on with zeros.
    pub(crate) mask: Option<Box<List<u64>>>,
    /// On the marks of a tracked component: what change filters have seen of them.
    pub(crate) watch: Option<Box<Watch>>,
}

/// Where the values go that an entity loses.
pub(crate) struct Losses<'a> {
    pub values: &'a mut Values,
    /// Keep every value, for hooks to see, and not only those that need a drop or are observed.
    pub all: bool,
}

impl Losses<'_> {
    /// Room for a lost value, or null if it can be forgotten. The terms are those of `Values::receive`.
    #[inline(always)]
    unsafe fn room(&mut self, info: &'static Info, owner: Entity) -> *mut u8 {
        // SAFETY: passed on from the caller.
        if self.all || info.loss_matters { unsafe { self.values.receive(info, owner) } } else { ptr::null_mut() }
    }

    /// # Safety
    /// `value` is of `info`'s type, and the caller gives it up.
    #[inline(always)]
    unsafe fn take(&mut self, info: &'static Info, owner: Entity, value: *const u8) {
        // SAFETY: the value is moved to its room at once.
        unsafe {
            let room = self.room(info, owner);
            if !room.is_null() {
                value.copy_to_nonoverlapping(room, info.kind.size());
            }
        }
    }
}

impl<R: Rows> Field<R> {
    pub(crate) fn new(info: &'static Info) -> Self {
        Self { info, values: Column::new(&info.kind), off: 0, mask: None, watch: None }
    }

    /// An empty field that a snapshot of this one can be restored into.
    pub(super) fn blank(&self) -> Self {
        Self { mask: self.mask.as_ref().map(|_| Box::new(List::new())), ..Self::new(self.info) }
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
    pub(crate) fn set_enabled(&mut self, row: usize, enabled: bool) {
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
        let mask = self.mask.get_or_insert_with(|| Box::new(List::new()));
        mask.pad(index, 0);
        mask.push(word);
        self.off += 1;
    }

    /// Counts the disabled rows again, after the mask was replaced.
    pub(crate) fn recount(&mut self) {
        self.off = self.mask.as_ref().map_or(0, |mask| mask.iter().map(|word| word.count_ones() as usize).sum());
    }

    /// Moves a part into `row`, which for a dense field is at most its length. Returns whether it replaced
    /// a value.
    ///
    /// # Safety
    /// The part is of this field's type.
    #[inline(always)]
    pub(super) unsafe fn put(&mut self, row: usize, part: &Part, owner: Entity, losses: &mut Losses<'_>) -> bool {
        // SAFETY: the types agree. An old value is moved out, and the new one in, with nothing between.
        let replaced = unsafe {
            let (place, replaced) = self.values.claim(row, part.size);
            if replaced {
                losses.take(self.info, owner, place);
            }
            part.value.copy_to_nonoverlapping(place, part.size);
            replaced
        };
        if !part.enabled || replaced && self.off != 0 {
            self.set_enabled(row, part.enabled);
        }
        replaced
    }

    /// Gives an empty row its type's starting value.
    pub(super) fn put_blank(&mut self, row: usize) {
        let (write, size) = (self.info.kind.blank(), self.info.kind.size());
        // SAFETY: `write` is this field's own, and cannot panic.
        unsafe { write(self.values.claim(row, size).0) }
    }

    #[cfg(feature = "__inspect")]
    pub(crate) fn bytes(&self) -> usize {
        self.values.bytes() + self.mask.as_ref().map_or(0, |mask| mask.column().bytes())
    }
}

impl Field<Dense> {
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
    ///
    /// # Safety
    /// Both fields have one type.
    #[inline(always)]
    pub(super) unsafe fn move_row(&mut self, row: usize, to: &mut Self) {
        let end = to.values.len();
        // SAFETY: the claimed row is filled at once, with a value of its type.
        unsafe { self.values.swap_remove(row, to.values.claim(end, self.values.rows.kind().size()).0) };
        if !self.close_gap(row) {
            to.extend_or_set_disabled(end);
        }
    }

    #[cold]
    fn extend_or_set_disabled(&mut self, row: usize) {
        self.set_enabled(row, false);
    }

    /// Moves `row` to the losses, and fills the hole with the last row.
    #[inline(always)]
    pub(super) fn evict(&mut self, row: usize, owner: Entity, losses: &mut Losses<'_>) {
        assert!(row < self.values.len());
        // SAFETY: the row exists, so the room is filled at once with a value of its type.
        unsafe { self.values.swap_remove(row, losses.room(self.info, owner)) };
        self.close_gap(row);
    }

    /// Fills `row` with the last row, for a type that needs no drop.
    #[inline(always)]
    pub(super) fn forget(&mut self, row: usize) {
        self.values.overwrite_with_last(row);
        self.close_gap(row);
    }

    /// Returns `row`, and fills the hole with the last row.
    #[inline(always)]
    pub(super) fn take<T: 'static>(&mut self, row: usize) -> T {
        assert!(self.info.kind.is::<T>());
        let mut value = MaybeUninit::<T>::uninit();
        // SAFETY: the type was checked, and `swap_remove` fills `value` unless it panics.
        unsafe { self.values.swap_remove(row, value.as_mut_ptr().cast()) };
        self.close_gap(row);
        // SAFETY: see above.
        unsafe { value.assume_init() }
    }
}

impl Field<Paged> {
    /// Stores an enabled value in a vacant row of a page that exists, and otherwise gives it back.
    ///
    /// # Safety
    /// The field holds `T`s.
    #[inline(always)]
    pub(super) unsafe fn fill<T>(&mut self, row: usize, value: T) -> Result<(), T> {
        // SAFETY: passed on from the caller. A vacant row's bit in the mask is clear already.
        unsafe { self.values.fill(row, value) }
    }

    #[inline(always)]
    fn release(&mut self, row: usize, size: usize) -> Option<*mut u8> {
        let value = self.values.release(row, size)?;
        if self.off != 0 {
            self.set_enabled(row, true);
        }
        Some(value)
    }

    /// Moves the value of `owner`, if it has one, to the losses.
    #[inline]
    pub(crate) fn evict(&mut self, owner: Entity, losses: &mut Losses<'_>) {
        self.evict_row(owner.slot(), owner, losses);
    }

    #[inline]
    fn evict_row(&mut self, row: usize, owner: Entity, losses: &mut Losses<'_>) {
        if let Some(value) = self.release(row, self.info.kind.size()) {
            // SAFETY: the column has given up this value of its type.
            unsafe { losses.take(self.info, owner, value) }
        }
    }

    /// # Safety
    /// The field holds `T`s.
    #[inline(always)]
    pub(super) unsafe fn take<T: 'static>(&mut self, row: usize) -> Option<T> {
        debug_assert!(self.info.kind.is::<T>());
        // SAFETY: the column has given up this value, which is a `T`.
        self.release(row, size_of::<T>()).map(|value| unsafe { value.cast::<T>().read() })
    }

    /// Moves every value to the losses.
    pub(crate) fn evict_all(&mut self, losses: &mut Losses<'_>) {
        for block in 0..if self.values.rows().count() == 0 { 0 } else { self.values.blocks() } {
            for row in bits::ones(self.values.block(block).rows()) {
                self.evict_row(block * BLOCK + row, Entity::PLACEHOLDER, losses);
            }
        }
    }
}
