//! Numbers that change when what a query sees may have, for caches to compare.

use super::{ComponentColumn, Store};
use crate::base::{QueryId, TableId};
use crate::column::Rows;
use crate::component::Info;

impl Store {
    /// Appends numbers that stay the same for as long as a query yields the same rows in the same order, unless the
    /// store is replaced. `types` is each type that the query names, and whether it reads the value. One that `joins`
    /// may follow any relation into any table.
    ///
    /// A column's number is its clock, which a checkpoint advances only if the column was touched since the last.
    pub(crate) fn query_versions(
        &mut self,
        query: QueryId,
        types: &[(&'static Info, bool)],
        joins: bool,
        versions: &mut Vec<u64>,
    ) {
        for &(info, _) in types.iter().filter(|(info, _)| info.sparse) {
            // A sparse column's stamps do not tell a write from an insert or a removal.
            versions.extend(self.sparse.get_mut(info).map_or([0; 2], |column| column.versions(true)));
        }
        if joins {
            let relations = self.sparse.columns.iter_mut().filter(|column| column.info.has_targets());
            versions.extend(relations.flat_map(|column| column.versions(true)));
        }
        let table_at = |store: &Self, at: usize| -> Option<TableId> {
            if joins { store.tables.live().get(at).copied() } else { store.tables.cached_for(query).get(at).copied() }
        };
        let mut at = 0;
        while let Some(table) = table_at(self, at) {
            versions
                .extend([table.index() as u64, self.tables.tables[table.index()].entities.as_rewind().checkpoint()]);
            for &(info, read) in types.iter().filter(|(info, _)| !info.sparse) {
                versions.extend(self.tables.column_mut(info, table).map_or([0; 2], |column| column.versions(read)));
            }
            at += 1;
        }
        versions.push(at as u64);
    }
}

impl<R: Rows> ComponentColumn<R> {
    /// The clocks of the values, if they matter, and of the mask. After a checkpoint a clock is never zero.
    pub(super) fn versions(&mut self, values: bool) -> [u64; 2] {
        [
            if values { self.values.checkpoint() } else { 0 },
            self.mask.as_mut().map_or(0, |mask| mask.as_rewind().checkpoint()),
        ]
    }
}

impl super::Resources {
    /// A number that stays the same until the resource is written, inserted or removed.
    pub(crate) fn version(&mut self, info: &Info) -> u64 {
        self.map.get_mut(info).map_or(0, |column| column.values.checkpoint())
    }
}
