//! Safe views of one block of a column or a snapshot.
#![allow(unsafe_code)]

use std::any::Any;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice;

use super::{Stamps, bits};
use crate::erased::{Ref, VTable};

/// Up to 64 values, of which `rows` are present. The places of the others need not lie in any allocation.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    vtable: &'static VTable,
    values: *mut u8,
    rows: u64,
    borrow: PhantomData<&'a ()>,
}

impl<'a> Block<'a> {
    /// # Safety
    /// For each set bit `i` of `rows`, value `i` from `values` is of the vtable's type. None that is read through this
    /// view is written during `'a`.
    #[inline]
    pub(crate) unsafe fn new(vtable: &'static VTable, values: *mut u8, rows: u64) -> Self {
        Self { vtable, values, rows, borrow: PhantomData }
    }

    /// One bit for each row that holds a value.
    #[inline]
    pub(crate) fn rows(self) -> u64 {
        self.rows
    }

    #[inline]
    pub(crate) fn as_ptr(self) -> *mut u8 {
        self.values
    }

    #[inline]
    fn run_ptr<T: 'static>(self, run: &Range<usize>) -> *mut T {
        assert!(self.vtable.is::<T>() && run.start < run.end && run.end <= bits::BLOCK);
        assert!(bits::of_run(run) & !self.rows == 0);
        self.values.cast::<T>().wrapping_add(run.start)
    }

    /// A run of rows, which must all be present and be `T`s.
    #[inline]
    pub(crate) fn slice<T: 'static>(self, run: Range<usize>) -> &'a [T] {
        // SAFETY: `run_ptr` checked the type, and that each row holds a value.
        unsafe { slice::from_raw_parts(self.run_ptr(&run), run.len()) }
    }

    /// Each run of present rows, with its first row.
    #[inline]
    pub(crate) fn runs<T: 'static>(self) -> impl Iterator<Item = (usize, &'a [T])> {
        bits::runs(self.rows).map(move |run| (run.start, self.slice(run)))
    }

    /// The value in `row`, if there is one and it is a `T`.
    #[inline(always)]
    pub(crate) fn value<T: 'static>(self, row: usize) -> Option<&'a T> {
        // SAFETY: the row's bit is set, so it holds a value, and that is a `T`.
        (bits::get(&[self.rows], row) && self.vtable.is::<T>())
            .then(|| unsafe { &*self.values.cast::<T>().wrapping_add(row) })
    }

    /// Asks the processor to bring a row into its cache.
    #[inline(always)]
    #[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
    pub(crate) fn prefetch(self, row: usize) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has the instruction, and it reads nothing, so any address will do.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(self.values.wrapping_add(row * self.vtable.size()).cast());
        }
    }

    /// The value in `row`, if there is one.
    #[inline]
    pub(crate) fn get_ref(self, row: usize) -> Option<Ref<'a>> {
        // SAFETY: the row's bit is set, so it holds a value of the vtable's type.
        bits::get(&[self.rows], row)
            .then(|| unsafe { Ref::from_raw(self.vtable, self.values.wrapping_add(row * self.vtable.size())) })
    }

    #[inline]
    pub(crate) fn get(self, row: usize) -> Option<&'a dyn Any> {
        self.get_ref(row).map(Ref::as_any)
    }
}

/// A block that may be written. It is stamped when rows are borrowed for that.
pub struct BlockMut<'a> {
    block: Block<'a>,
    stamps: &'a Stamps,
    index: usize,
}

impl<'a> BlockMut<'a> {
    /// # Safety
    /// Nothing else reaches the block's values during `'a`, and its pointer may write them. It is block `index`
    /// of the column that has these stamps.
    #[inline]
    pub(crate) unsafe fn new(block: Block<'a>, stamps: &'a Stamps, index: usize) -> Self {
        Self { block, stamps, index }
    }

    #[inline]
    pub(crate) fn as_block(&self) -> Block<'_> {
        self.block
    }

    /// A row, which must be present and be a `T`.
    #[inline(always)]
    pub(crate) fn value<T: 'static>(&mut self, row: usize) -> &mut T {
        assert!(self.block.vtable.is::<T>() && bits::get(&[self.block.rows], row));
        self.stamps.touch_row(self.index * bits::BLOCK + row);
        // SAFETY: the row holds a `T`; this view is the only one, and is borrowed mutably.
        unsafe { &mut *self.block.values.cast::<T>().add(row) }
    }

    /// A row of any type, which must be present.
    #[cfg(feature = "serde")]
    pub(crate) fn get_mut(&mut self, row: usize) -> crate::erased::RefMut<'_> {
        let Block { vtable, values, rows, .. } = self.block;
        assert!(bits::get(&[rows], row));
        self.stamps.touch_row(self.index * bits::BLOCK + row);
        // SAFETY: as in `value`.
        unsafe { crate::erased::RefMut::from_raw(vtable, values.add(row * vtable.size())) }
    }

    /// A run of rows, which must all be present and be `T`s.
    #[inline]
    pub(crate) fn slice<T: 'static>(&mut self, run: Range<usize>) -> &mut [T] {
        self.stamps.touch_rows(self.index, bits::of_run(&run));
        // SAFETY: as in `Block::slice`; this view is the only one, and is borrowed mutably.
        unsafe { slice::from_raw_parts_mut(self.block.run_ptr(&run), run.len()) }
    }
}
