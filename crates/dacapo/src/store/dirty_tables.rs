//! Which tables were written, so that the work of each tick never visits the idle ones.

use std::mem;

use super::{Resources, Store};
use crate::base::TableId;
use crate::column::{DirtyFlags, Rewind};

/// The tables that were written since the last snapshot or restore. A cache, never state.
///
/// All columns of a table share one flag, which each raises at its first touch after a checkpoint. Whoever lowers
/// the flag takes a checkpoint of each, so no later touch is missed.
#[derive(Default)]
pub(super) struct DirtyTables {
    flags: DirtyFlags,
    /// For each table that has been given its flag, whether it is in `list`. Later tables are dirty.
    listed: Vec<bool>,
    list: Vec<TableId>,
    /// The serial number of the snapshot that all other tables match.
    pub matched: Option<u64>,
    /// Whether any state was touched since the last `settle`.
    edited: bool,
}

impl DirtyTables {
    pub fn list(&self) -> &[TableId] {
        &self.list
    }

    /// Notes that every table matches the snapshot with this serial number.
    pub fn match_snapshot(&mut self, serial: u64) {
        self.list.drain(..).for_each(|table| self.listed[table.index()] = false);
        self.matched = Some(serial);
    }
}

impl Store {
    /// Whether any state was borrowed mutably since the last call, or since a restore.
    pub(crate) fn settle(&mut self, resources: &mut Resources) -> bool {
        self.collect_dirty(resources);
        mem::take(&mut self.dirty.edited)
    }

    /// Takes a checkpoint of every column that was touched, and brings the list of dirty tables up to date.
    pub(super) fn collect_dirty(&mut self, resources: &mut Resources) {
        let mut edited = self.dirty.edited;
        let mut settle = |_, column: &mut dyn Rewind| edited |= column.settle();
        self.for_each_loose_column(resources, &mut settle);
        let Self { tables, dirty: DirtyTables { flags, listed, list, .. }, .. } = self;
        for table in (listed.len()..tables.tables.len()).map(TableId::new) {
            let flag = flags.flag(table.index());
            tables.for_each_column_of(table, &mut |_, column| column.set_flag(Some(flag.clone())));
            flag.raise();
            listed.push(false);
        }
        flags.drain(|table| {
            tables.for_each_column_of(TableId::new(table), &mut settle);
            if !mem::replace(&mut listed[table], true) {
                list.push(TableId::new(table));
            }
        });
        self.dirty.edited = edited;
    }
}
