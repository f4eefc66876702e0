//! A name for each column that holds state.

use std::sync::Arc;

use super::{ComponentColumn, Resources, Store};
use crate::base::TableId;
use crate::column::{ColumnSnapshot, Rewind, Rows};

/// The lists that columns are kept in. Each only ever grows at its end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub(crate) enum Series {
    /// The slots, the free list, and the two columns of births.
    Allocator,
    TableEntities,
    TableValues,
    TableMasks,
    SparseValues,
    SparseMasks,
    Links,
    Resources,
}

pub(super) const SERIES: usize = Series::Resources as usize + 1;

/// Names a column for the life of its world: a series, and an index into it.
pub(crate) type Address = (Series, usize);

impl Store {
    /// Visits every column that holds state and belongs to no table.
    #[inline]
    pub(super) fn for_each_loose_column(
        &mut self,
        resources: &mut Resources,
        visit: &mut impl FnMut(Address, &mut dyn Rewind),
    ) {
        for (at, column) in self.entities.columns().into_iter().enumerate() {
            visit((Series::Allocator, at), column);
        }
        for (at, links) in self.links.iter_mut().enumerate() {
            visit((Series::Links, at), links.list.as_rewind());
        }
        visit_columns(self.sparse.columns.iter_mut().enumerate(), Series::SparseValues, Series::SparseMasks, visit);
        for (at, column) in resources.map.columns.iter_mut().enumerate().filter(|(_, column)| column.info.is_state()) {
            visit((Series::Resources, at), &mut column.values);
        }
    }

    /// The column at an address, if there is one. The resources are not the store's.
    pub(super) fn column_at(&mut self, (series, at): Address) -> Option<&mut dyn Rewind> {
        Some(match series {
            Series::Allocator => self.entities.columns().into_iter().nth(at)?,
            Series::TableEntities => self.tables.tables.get_mut(at)?.entities.as_rewind(),
            Series::TableValues => &mut self.tables.columns.get_mut(at)?.values,
            Series::TableMasks => self.tables.columns.get_mut(at)?.mask.as_mut()?.as_rewind(),
            Series::SparseValues => &mut self.sparse.columns.get_mut(at)?.values,
            Series::SparseMasks => self.sparse.columns.get_mut(at)?.mask.as_mut()?.as_rewind(),
            Series::Links => self.links.get_mut(at)?.list.as_rewind(),
            Series::Resources => return None,
        })
    }

    /// Takes a snapshot of one column alone, whose type must be `Clone`. One that is empty or does not exist has none.
    pub(crate) fn freeze_column(&mut self, address: Address) -> Option<Arc<ColumnSnapshot>> {
        self.column_at(address)?.freeze().cloned()
    }

    /// Takes a checkpoint of one of the store's columns; see `Column::checkpoint`.
    #[cfg(feature = "serde")]
    pub(crate) fn checkpoint(&mut self, address: Address) -> u64 {
        self.column_at(address).map_or(0, Rewind::checkpoint)
    }
}

impl super::Tables {
    /// Visits a table's list of entities, its columns and their masks.
    #[inline]
    pub(super) fn for_each_column_of(&mut self, table: TableId, visit: &mut impl FnMut(Address, &mut dyn Rewind)) {
        let rows = &mut self.tables[table.index()];
        visit((Series::TableEntities, table.index()), rows.entities.as_rewind());
        let columns = rows.columns.clone().zip(&mut self.columns[rows.columns.clone()]);
        visit_columns(columns, Series::TableValues, Series::TableMasks, visit);
    }
}

#[inline]
fn visit_columns<'a, R: Rows + 'a>(
    columns: impl Iterator<Item = (usize, &'a mut ComponentColumn<R>)>,
    values: Series,
    masks: Series,
    visit: &mut impl FnMut(Address, &mut dyn Rewind),
) {
    for (at, column) in columns.filter(|(_, column)| column.info.is_state()) {
        visit((values, at), &mut column.values);
        if let Some(mask) = &mut column.mask {
            visit((masks, at), mask.as_rewind());
        }
    }
}
