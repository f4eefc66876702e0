//! Giving back the memory that a store no longer needs.

use std::sync::Arc;

use super::dirty_tables::DirtyTables;
use super::{ComponentColumn, Link, Resources, Store};
use crate::column::{ColumnSnapshot, Rows};

/// The columns' own snapshots, and their indexes. Dropping them may run user code.
type Unneeded = (Vec<Arc<ColumnSnapshot>>, Vec<Box<super::lazy_index::LazyIndex>>);

impl Store {
    /// Frees spare room and caches. No state changes, but every row is dirty afterwards.
    pub(crate) fn shrink_to_fit(&mut self) -> impl Sized + use<> {
        let mut unneeded = Unneeded::default();
        self.entities.shrink_to_fit();
        self.extras.shrink_to_fit();
        self.links.iter_mut().for_each(|links| links.list.trim(|link| *link == Link::UNLINKED));
        self.tables.tables.iter_mut().for_each(|table| table.entities.trim(|_| false));
        self.tables.columns.iter_mut().for_each(|column| column.shrink_to_fit(&mut unneeded));
        self.sparse.columns.iter_mut().for_each(|column| column.shrink_to_fit(&mut unneeded));
        self.dirty = DirtyTables::default();
        unneeded
    }
}

impl Resources {
    /// Lets go of each resource's own snapshot.
    pub(crate) fn shrink_to_fit(&mut self) -> impl Sized + use<> {
        let mut unneeded = Unneeded::default();
        self.map.columns.iter_mut().for_each(|column| column.shrink_to_fit(&mut unneeded));
        unneeded
    }
}

impl<R: Rows> ComponentColumn<R> {
    fn shrink_to_fit(&mut self, (snapshots, indexes): &mut Unneeded) {
        snapshots.extend(self.values.shrink_to_fit());
        indexes.extend(self.index.as_mut().map(std::mem::take));
        self.mask.iter_mut().for_each(|mask| mask.trim(|&word| word == 0));
        self.change_index = None;
    }
}
