//! Rows found by entity index, in pages that are allocated when first used.
#![allow(unsafe_code)]

use std::ptr::{self, NonNull};

use super::bits::{self, BLOCK};
use super::kind::{Finally, allocate, release};
use super::{Column, Kind, Rows};

/// Pages of one block each. An emptied page is kept, since its indices will be given out again.
pub struct Paged {
    pages: Vec<Page>,
    count: usize,
    kind: &'static Kind,
}

/// Null with no rows, or room for a block in which `rows` hold values.
#[derive(Clone, Copy)]
struct Page {
    values: *mut u8,
    rows: u64,
}

const UNUSED: Page = Page { values: ptr::null_mut(), rows: 0 };

// SAFETY: it owns its values as a `Vec` does, and every `Kind` is of a `Send + Sync` type.
unsafe impl Send for Paged {}
// SAFETY: as for `Send`.
unsafe impl Sync for Paged {}

impl Paged {
    #[inline(always)]
    pub(crate) fn contains(&self, row: usize) -> bool {
        self.block(row / BLOCK).1 >> (row % BLOCK) & 1 != 0
    }

    #[cold]
    fn add_page(&mut self, index: usize) {
        if self.pages.len() <= index {
            self.pages.resize(index + 1, UNUSED);
        }
        self.pages[index].values = allocate(self.kind.array(BLOCK, 1)).as_ptr();
    }
}

// SAFETY: a page's `rows` has a bit for each value, and its pointer is the allocation's own.
unsafe impl Rows for Paged {
    const CONTIGUOUS: bool = false;

    fn new(kind: &'static Kind) -> Self {
        Self { pages: Vec::new(), count: 0, kind }
    }

    #[inline(always)]
    fn kind(&self) -> &'static Kind {
        self.kind
    }

    #[inline(always)]
    fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    fn extent(&self) -> usize {
        self.pages.len() * BLOCK
    }

    #[inline(always)]
    fn block(&self, index: usize) -> (*mut u8, u64) {
        let page = self.pages.get(index).copied().unwrap_or(UNUSED);
        (page.values, page.rows)
    }

    #[inline(always)]
    fn find(&self, row: usize, size: usize) -> Option<*mut u8> {
        let page = self.pages.get(row / BLOCK)?;
        (page.rows >> (row % BLOCK) & 1 != 0).then(|| page.values.wrapping_add(row % BLOCK * size))
    }

    #[inline(always)]
    unsafe fn claim(&mut self, row: usize, size: usize) -> (*mut u8, bool) {
        self.make_room(row / BLOCK, 0);
        let (page, bit) = (&mut self.pages[row / BLOCK], 1 << (row % BLOCK));
        let occupied = page.rows & bit != 0;
        page.rows |= bit;
        self.count += usize::from(!occupied);
        // SAFETY: the page has room for a block of rows of this size.
        (unsafe { page.values.add(row % BLOCK * size) }, occupied)
    }

    #[inline(always)]
    fn make_room(&mut self, block: usize, _extent: usize) {
        if self.pages.get(block).is_none_or(|page| page.values.is_null()) {
            self.add_page(block);
        }
    }

    unsafe fn assume(&mut self, blocks: impl Iterator<Item = (usize, u64)>, _extent: usize) {
        for (index, rows) in blocks {
            if let Some(page) = self.pages.get_mut(index) {
                self.count = self.count - page.rows.count_ones() as usize + rows.count_ones() as usize;
                page.rows = rows;
            }
        }
    }

    #[cfg(feature = "__inspect")]
    fn bytes(&self) -> usize {
        let used = self.pages.iter().filter(|page| !page.values.is_null()).count();
        self.pages.capacity() * size_of::<Page>() + used * BLOCK * self.kind.size()
    }
}

impl Paged {
    /// Drops values and frees pages. Each step is recorded first, so it can go on after a panic.
    fn drain(&mut self) {
        while let Some(page) = self.pages.last_mut() {
            while page.rows != 0 {
                let run = bits::pop_run(&mut page.rows);
                // SAFETY: these rows held values, and no longer count as holding them.
                unsafe { self.kind.drop(page.values.add(run.start * self.kind.size()), run.len()) }
            }
            if let Some(values) = NonNull::new(page.values) {
                // SAFETY: `add_page` made it with this layout, and the page is removed next.
                unsafe { release(values, self.kind.array(BLOCK, 1)) }
            }
            self.pages.pop();
        }
    }
}

impl Drop for Paged {
    fn drop(&mut self) {
        let this = std::cell::RefCell::new(self);
        let _rest = Finally(|| this.borrow_mut().drain());
        this.borrow_mut().drain();
    }
}

impl Column<Paged> {
    /// See `Field::fill`.
    #[inline(always)]
    pub(super) unsafe fn fill<T>(&mut self, row: usize, value: T) -> Result<(), T> {
        let bit = 1 << (row % BLOCK);
        let vacant = |page: &&mut Page| page.rows & bit == 0 && !page.values.is_null();
        let Some(page) = self.rows.pages.get_mut(row / BLOCK).filter(vacant) else { return Err(value) };
        page.rows |= bit;
        // SAFETY: the page has room for a block of `T`s, and this row held none.
        unsafe { page.values.cast::<T>().add(row % BLOCK).write(value) };
        self.rows.count += 1;
        self.stamps.touch(row / BLOCK);
        Ok(())
    }

    /// Stops counting `row` as holding a value, and hands that value to the caller.
    #[inline(always)]
    pub(super) fn release(&mut self, row: usize, size: usize) -> Option<*mut u8> {
        let value = self.rows.find(row, size)?;
        self.rows.pages[row / BLOCK].rows &= !(1 << (row % BLOCK));
        self.rows.count -= 1;
        self.stamps.touch(row / BLOCK);
        Some(value)
    }
}
