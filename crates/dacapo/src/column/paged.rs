//! Rows found by entity index, in pages that are allocated when first used.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use super::bits::BLOCK;
use super::rows::drop_block;
use super::{Column, Rows};
use crate::base::{finish_despite_panic, set_padded};
use crate::erased::{Owned, RawBuf, VTable};

/// Pages of one block each. An emptied page is kept, since its indices will be given out again.
pub struct Paged {
    /// For each group, the place in `pages` of its 64 pages. So a high index costs four bytes for each 4,096 below it.
    directory: Vec<u32>,
    pages: Vec<Page>,
    /// One more than the last block that has a page.
    blocks: usize,
    count: usize,
    vtable: &'static VTable,
}

/// Null with no rows, or room for a block in which `rows` hold values.
#[derive(Clone, Copy)]
struct Page {
    values: *mut u8,
    rows: u64,
}

const UNUSED: Page = Page { values: ptr::null_mut(), rows: 0 };

/// In the directory: out of range for `pages`, of which there are at most 2^26.
const NO_PAGES: u32 = 1 << 31;

// SAFETY: it owns its values as a `Vec` does, and every `VTable` is of a `Send + Sync` type.
unsafe impl Send for Paged {}
// SAFETY: as for `Send`.
unsafe impl Sync for Paged {}

impl Paged {
    #[inline(always)]
    pub(crate) fn contains(&self, row: usize) -> bool {
        self.block(row / BLOCK).1 >> (row % BLOCK) & 1 != 0
    }

    #[inline(always)]
    fn page(&self, block: usize) -> Option<&Page> {
        self.pages.get(*self.directory.get(block / BLOCK)? as usize + block % BLOCK)
    }

    #[inline(always)]
    fn page_mut(&mut self, block: usize) -> Option<&mut Page> {
        self.pages.get_mut(*self.directory.get(block / BLOCK)? as usize + block % BLOCK)
    }

    /// The entry of a block's page, which may be unused.
    fn page_or_add(&mut self, block: usize) -> &mut Page {
        if self.page(block).is_none() {
            assert!(block < 1 << 26, "a row is an entity's index");
            set_padded(&mut self.directory, block / BLOCK, self.pages.len() as u32, NO_PAGES);
            self.pages.resize(self.pages.len() + BLOCK, UNUSED);
        }
        self.blocks = self.blocks.max(block + 1);
        self.page_mut(block).expect("just added")
    }

    #[cold]
    fn add_page(&mut self, block: usize) {
        self.page_or_add(block).values = RawBuf::new(self.vtable.array(BLOCK, 1)).into_raw().as_ptr();
    }
}

// SAFETY: a page's `rows` has a bit for each value, and its pointer is the allocation's own.
unsafe impl Rows for Paged {
    const CONTIGUOUS: bool = false;

    fn new(vtable: &'static VTable) -> Self {
        Self { directory: Vec::new(), pages: Vec::new(), blocks: 0, count: 0, vtable }
    }

    #[inline(always)]
    fn vtable(&self) -> &'static VTable {
        self.vtable
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn extent(&self) -> usize {
        self.blocks * BLOCK
    }

    #[inline]
    fn blocks_in(&self, group: usize) -> usize {
        self.page(group * BLOCK).map_or(0, |_| self.blocks.saturating_sub(group * BLOCK).min(BLOCK))
    }

    #[inline(always)]
    fn block(&self, index: usize) -> (*mut u8, u64) {
        let page = self.page(index).copied().unwrap_or(UNUSED);
        (page.values, page.rows)
    }

    #[inline(always)]
    fn find(&self, row: usize, size: usize) -> Option<*mut u8> {
        let page = self.page(row / BLOCK)?;
        (page.rows >> (row % BLOCK) & 1 != 0).then(|| page.values.wrapping_add(row % BLOCK * size))
    }

    #[inline(always)]
    unsafe fn claim(&mut self, row: usize, size: usize) -> (*mut u8, bool) {
        self.make_room(row / BLOCK, 0);
        let (page, bit) = (self.page_mut(row / BLOCK).expect("there is room"), 1 << (row % BLOCK));
        let occupied = page.rows & bit != 0;
        page.rows |= bit;
        // SAFETY: the page has room for a block of rows of this size.
        let place = unsafe { page.values.add(row % BLOCK * size) };
        self.count += usize::from(!occupied);
        (place, occupied)
    }

    #[inline(always)]
    fn make_room(&mut self, block: usize, _extent: usize) {
        if self.page(block).is_none_or(|page| page.values.is_null()) {
            self.add_page(block);
        }
    }

    unsafe fn assume(&mut self, blocks: impl Iterator<Item = (usize, u64)>, _extent: usize) {
        for (index, rows) in blocks {
            if let Some(page) = self.page_mut(index) {
                let old = std::mem::replace(&mut page.rows, rows);
                self.count = self.count - old.count_ones() as usize + rows.count_ones() as usize;
            }
        }
    }

    fn shrink_to_fit(&mut self) {
        let mut old = std::mem::replace(self, Self::new(self.vtable));
        for group in 0..old.directory.len() {
            for block in group * BLOCK..group * BLOCK + old.blocks_in(group) {
                if let Some(page) = old.page_mut(block).filter(|page| page.rows != 0) {
                    *self.page_or_add(block) = std::mem::replace(page, UNUSED);
                }
            }
        }
        self.count = old.count;
        self.pages.shrink_to_fit();
    }

    #[cfg(feature = "__inspect")]
    fn bytes(&self) -> usize {
        let used = self.pages.iter().filter(|page| !page.values.is_null()).count();
        size_of_val(&self.directory[..]) + self.pages.capacity() * size_of::<Page>() + used * BLOCK * self.vtable.size()
    }
}

impl Drop for Paged {
    fn drop(&mut self) {
        let vtable = self.vtable;
        finish_despite_panic(&mut self.pages, |pages| {
            while let Some(Page { values, rows }) = pages.pop() {
                let Some(values) = NonNull::new(values) else { continue };
                // SAFETY: `add_page` made the page with this layout, its rows hold values, and it is off the list.
                unsafe { drop_block(vtable, RawBuf::from_raw(values, vtable.array(BLOCK, 1)).as_ptr(), rows) }
            }
        });
    }
}

impl Column<Paged> {
    /// Stores a value in a vacant row of a page that exists, and otherwise gives it back.
    ///
    /// # Safety
    /// The rows are `T`s.
    #[inline(always)]
    pub(crate) unsafe fn fill<T>(&mut self, row: usize, value: T) -> Result<(), T> {
        let bit = 1 << (row % BLOCK);
        let vacant = |page: &&mut Page| page.rows & bit == 0 && !page.values.is_null();
        let Some(page) = self.rows.page_mut(row / BLOCK).filter(vacant) else { return Err(value) };
        page.rows |= bit;
        // SAFETY: the page has room for a block of `T`s, and this row held none.
        unsafe { page.values.cast::<T>().add(row % BLOCK).write(value) };
        self.rows.count += 1;
        self.stamps.touch_row(row);
        Ok(())
    }

    /// Takes out the value in `row`.
    #[inline(always)]
    pub(crate) fn remove(&mut self, row: usize) -> Option<Owned<'_>> {
        let vtable = self.rows.vtable;
        // SAFETY: the column has given the value up, and cannot reuse its memory while it is borrowed.
        self.release(row, vtable.size()).map(|value| unsafe { Owned::from_raw(vtable, value) })
    }

    /// [`remove`](Self::remove) for a known type.
    ///
    /// # Safety
    /// The rows are `T`s.
    #[inline(always)]
    pub(crate) unsafe fn take<T>(&mut self, row: usize) -> Option<T> {
        // SAFETY: the column has given up this value, which is a `T`.
        self.release(row, size_of::<T>()).map(|value| unsafe { value.cast::<T>().read() })
    }

    /// Stops counting `row` as holding a value, and returns where that value still lies.
    #[inline(always)]
    fn release(&mut self, row: usize, size: usize) -> Option<*mut u8> {
        let bit = 1 << (row % BLOCK);
        let page = self.rows.page_mut(row / BLOCK).filter(|page| page.rows & bit != 0)?;
        page.rows &= !bit;
        let value = page.values.wrapping_add(row % BLOCK * size);
        self.rows.count -= 1;
        self.stamps.touch_row(row);
        Some(value)
    }
}
