//! Finding one component type's values: first in a store, then in one of its tables. Nothing here follows a pointer.
//!
//! Each `sparse` is that of the type's `Info`, passed as a constant so that the other layout's code is left out.

use std::ptr;

use super::term::Location;
use crate::base::{ColumnId, TableId, TypeIndex};
use crate::column::bits::{self, BLOCK};
use crate::column::{Dense, Paged, Rows, Stamps};
use crate::store::{ComponentColumn, Store};

/// A type's columns in one store. Only the part for its layout is filled in.
#[derive(Clone, Copy)]
pub struct TypeColumns<'w> {
    /// By table, the type's place in `columns`.
    ids: &'w [ColumnId],
    columns: &'w [ComponentColumn<Dense>],
    pub(super) sparse: Option<&'w ComponentColumn<Paged>>,
    page: Option<Page>,
}

/// One page of a sparse column, which a loop over its slots has looked up in advance.
#[derive(Clone, Copy)]
struct Page {
    values: *mut u8,
    /// The slots that count as having a value.
    matches: u64,
}

/// A type's values for the rows of one table.
#[derive(Clone, Copy)]
pub struct ColumnView<'w> {
    /// The table's first value. It is null if the table lacks the type, and for a sparse type.
    pub(super) values: *mut u8,
    /// The table's column. A view that will not write may leave it out.
    pub(super) dense: Option<&'w ComponentColumn<Dense>>,
    pub(super) sparse: Option<&'w ComponentColumn<Paged>>,
    page: Option<Page>,
    /// The mask of disabled values, by row or by slot. It is empty if there are none, or if they count as present.
    pub(super) disabled: &'w [u64],
}

impl<'w> TypeColumns<'w> {
    #[inline(always)]
    pub(super) fn new(store: &'w Store, id: TypeIndex, sparse: bool) -> Self {
        let none = Self { ids: &[], columns: &[], sparse: None, page: None };
        match sparse {
            true => Self { sparse: store.sparse().by_id(id), ..none },
            false => Self { ids: store.tables().column_ids(id), columns: &store.tables().columns, ..none },
        }
    }

    /// The same, for use only with the slots of one page of a sparse type.
    #[inline(always)]
    pub(super) fn on_page(&self, page: usize, with_disabled: bool) -> Self {
        let (values, rows) = self.sparse.map_or((ptr::null_mut(), 0), |column| column.values.rows().block(page));
        let matches = rows & !bits::word(self.sparse_mask(with_disabled), page);
        Self { page: Some(Page { values, matches }), ..*self }
    }

    #[inline(always)]
    fn sparse_mask(&self, with_disabled: bool) -> &'w [u64] {
        self.sparse.filter(|_| !with_disabled).map_or(&[], ComponentColumn::disabled)
    }

    #[inline(always)]
    pub(super) fn view(&self, table: TableId, sparse: bool, with_disabled: bool) -> ColumnView<'w> {
        let absent = ColumnView::unmasked(ptr::null_mut(), None);
        if sparse {
            let disabled = if self.page.is_some() { &[] } else { self.sparse_mask(with_disabled) };
            return ColumnView { sparse: self.sparse, page: self.page, disabled, ..absent };
        }
        let Some(column) = self.ids.get(table.index()).and_then(|id| self.columns.get(id.index())) else {
            return absent;
        };
        let disabled = if with_disabled { &[] } else { column.disabled() };
        ColumnView { disabled, ..ColumnView::unmasked(column.values.rows().as_ptr(), Some(column)) }
    }
}

impl<'w> ColumnView<'w> {
    /// A view of a table's column in which every row counts.
    #[inline(always)]
    pub(super) fn unmasked(values: *mut u8, dense: Option<&'w ComponentColumn<Dense>>) -> Self {
        Self { values, dense, sparse: None, page: None, disabled: &[] }
    }

    /// Whether the location has a value that counts.
    #[inline(always)]
    pub(super) fn has(&self, Location { row, slot }: Location, sparse: bool) -> bool {
        match self.page {
            _ if !sparse => !self.values.is_null() && !bits::get(self.disabled, row),
            Some(page) => page.matches >> (slot % BLOCK) & 1 != 0,
            None => {
                self.sparse.is_some_and(|column| column.values.rows().contains(slot)) && !bits::get(self.disabled, slot)
            }
        }
    }

    /// Where the sparse value of a slot that has one is.
    #[inline(always)]
    pub(super) fn sparse_value(&self, slot: usize, size: usize) -> *mut u8 {
        match self.page {
            Some(page) => page.values.wrapping_add(slot % BLOCK * size),
            None => self.sparse.and_then(|column| column.values.rows().find(slot, size)).expect("the slot matched"),
        }
    }

    /// The stamps and the row to touch before writing at a location that has a value.
    #[inline(always)]
    pub(super) fn stamps(&self, location: Location, sparse: bool) -> (&'w Stamps, usize) {
        match sparse {
            true => (self.sparse.expect("the slot matched").values.stamps(), location.slot),
            false => (self.dense.expect("the row matched").values.stamps(), location.row),
        }
    }
}
