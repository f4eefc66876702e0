//! The list of every column that holds state, but for the live list, which is not a column.

use super::World;
use crate::storage::{Field, Rewind, Rows};

/// The lists that columns are kept in. Each only ever grows at its end.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum Series {
    /// The slots, the free list and the births.
    Allocator,
    TableEntities,
    TableValues,
    TableMasks,
    SparseValues,
    SparseMasks,
    Links,
    Resources,
}

pub(crate) const SERIES: usize = Series::Resources as usize + 1;

/// Names a column for the life of its world.
pub(crate) type Address = (Series, usize);

impl World {
    /// Visits the columns in the same order each time.
    #[inline]
    pub(crate) fn for_each_column(&mut self, mut visit: impl FnMut(Address, &mut dyn Rewind)) {
        let state = &mut self.state;
        visit((Series::Allocator, 0), state.entities.slots.as_rewind());
        visit((Series::Allocator, 1), state.entities.free.as_rewind());
        visit((Series::Allocator, 2), state.entities.births.as_rewind());
        for (at, table) in state.tables.tables.iter_mut().enumerate() {
            visit((Series::TableEntities, at), table.entities.as_rewind());
        }
        for (at, links) in state.links.iter_mut().enumerate() {
            visit((Series::Links, at), links.list.as_rewind());
        }
        visit_fields(&mut state.tables.fields, Series::TableValues, Series::TableMasks, &mut visit);
        visit_fields(&mut state.sparse.fields, Series::SparseValues, Series::SparseMasks, &mut visit);
        for (at, field) in self.resources.0.fields.iter_mut().enumerate().filter(|(_, field)| field.info.is_state()) {
            visit((Series::Resources, at), &mut field.values);
        }
    }
}

#[inline]
fn visit_fields<R: Rows>(
    fields: &mut [Field<R>],
    values: Series,
    masks: Series,
    visit: &mut impl FnMut(Address, &mut dyn Rewind),
) {
    for (at, field) in fields.iter_mut().enumerate().filter(|(_, field)| field.info.is_state()) {
        visit((values, at), &mut field.values);
        if let Some(mask) = &mut field.mask {
            visit((masks, at), mask.as_rewind());
        }
    }
}
