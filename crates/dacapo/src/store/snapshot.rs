//! A snapshot of every column that holds state, and putting one back.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::address::SERIES;
use super::column_tree::ColumnTree;
use super::extras::Extras;
use super::tables::LayoutStamp;
use super::{Address, ComponentColumn, Link, Losses, Resources, Series, Store};
use crate::base::{SlotIndex, TableId};
use crate::column::{ColumnSnapshot, Rewind, Rows, Staged, bits};
use crate::component::{Class, Info};

/// A store and its resources at one moment: a snapshot of each column, by address, and the order of the tables.
pub(crate) struct StoreSnapshot {
    /// Unique in the process.
    serial: u64,
    layout: LayoutStamp,
    live: Arc<[TableId]>,
    series: [ColumnTree; SERIES],
}

/// What a restore replaced. Dropping it drops the old values, so it runs user code.
#[must_use]
pub(crate) struct Replaced {
    _staged: Vec<(Address, Staged)>,
}

impl Store {
    /// `previous`, if it is the snapshot that the clean tables match; and the tables that may differ from that.
    /// If it is not, that is every table.
    fn tables_unlike<'a>(&self, previous: Option<&'a StoreSnapshot>) -> (Option<&'a StoreSnapshot>, Vec<TableId>) {
        let previous = previous.filter(|previous| self.dirty.matched == Some(previous.serial));
        (previous, if previous.is_some() { self.dirty.list().to_vec() } else { self.tables.ids().collect() })
    }

    /// Takes a snapshot that shares what it can with `previous`, the last one taken or restored. The error is a type of
    /// state that is held and cannot be cloned.
    pub(crate) fn snapshot(
        &mut self,
        resources: &mut Resources,
        previous: Option<&StoreSnapshot>,
    ) -> Result<StoreSnapshot, &'static Info> {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        self.collect_dirty(resources);
        let (previous, tables) = self.tables_unlike(previous);
        tables.iter().try_for_each(|&table| check_clonable(self.tables.columns_of(table)))?;
        check_clonable(&self.sparse.columns)?;
        check_clonable(resources.columns())?;

        let mut series = previous.map_or_else(Default::default, |previous| previous.series.clone());
        let mut freeze = |(of, at): Address, column: &mut dyn Rewind| series[of as usize].set(at, column.freeze());
        self.for_each_loose_column(resources, &mut freeze);
        tables.into_iter().for_each(|table| self.tables.for_each_column_of(table, &mut freeze));
        let serial = SERIALS.fetch_add(1, Relaxed);
        self.dirty.match_snapshot(serial);
        Ok(StoreSnapshot { serial, layout: self.tables.layout(), live: self.tables.live().clone(), series })
    }

    /// Makes every column what it was at `target`. Derived components, and transient ones whose entity does not
    /// survive, go to the losses. The only user code that runs is `Clone`, before anything has changed.
    ///
    /// `previous` is the last snapshot taken or restored, and only saves time. Panics unless `target` is of this store,
    /// or of the one that this is a blank of.
    pub(crate) fn restore(
        &mut self,
        resources: &mut Resources,
        target: &StoreSnapshot,
        previous: Option<&StoreSnapshot>,
        losses: &mut Losses,
    ) -> Replaced {
        assert!(self.tables.extends(target.layout), "the snapshot is of another store");
        let mut staged = Vec::new();
        for address in self.columns_unlike(resources, target, previous) {
            staged.extend(self.state_at(resources, address).stage(target.column(address)).map(|it| (address, it)));
        }

        // Note who holds each transient in the slots whose occupant or birth may change.
        let mut holders = Vec::new();
        for (_, slots) in staged.iter().filter(|(address, _)| matches!(address, (Series::Allocator, 0 | 2))) {
            for column in self.sparse.columns.iter().filter(|column| column.info.class == Class::Transient) {
                let held =
                    |&(block, rows): &(usize, u64)| bits::rows_of(block, column.values.block(block).rows() & rows);
                let slots = slots.rows().iter().flat_map(held).map(SlotIndex::new);
                holders.extend(slots.map(|slot| (self.entities.occupant(slot), self.entities.identity(slot))));
            }
        }

        staged.iter_mut().for_each(|(address, staged)| self.state_at(resources, *address).commit(staged));
        self.settle(resources);
        self.dirty.match_snapshot(target.serial);
        self.tables.restore_live(&target.live);
        staged.iter().for_each(|(address, staged)| self.repair_caches(*address, staged.rows()));
        holders.retain(|(entity, identity)| self.entities.identity(entity.slot()) != *identity);
        for column in self.sparse.columns.iter_mut().filter(|column| column.info.class == Class::Transient) {
            holders.iter().for_each(|&(entity, _)| column.evict(entity, losses));
        }
        for column in self.sparse.columns.iter_mut().filter(|column| column.info.class == Class::Derived) {
            column.evict_all(losses);
        }
        self.entities.restores += 1;
        Replaced { _staged: staged }
    }

    /// The columns that may differ from `target`, each once: those of the dirty tables, those that `previous` and
    /// `target` do not share, and all that belong to no table.
    fn columns_unlike(
        &mut self,
        resources: &mut Resources,
        target: &StoreSnapshot,
        previous: Option<&StoreSnapshot>,
    ) -> Vec<Address> {
        self.collect_dirty(resources);
        let ((previous, tables), mut addresses) = (self.tables_unlike(previous), Vec::new());
        let mut note = |address, _: &mut dyn Rewind| addresses.push(address);
        self.for_each_loose_column(resources, &mut note);
        tables.into_iter().for_each(|table| self.tables.for_each_column_of(table, &mut note));
        for series in [Series::TableEntities, Series::TableValues, Series::TableMasks] {
            let Some([one, other]) = previous.map(|previous| [previous, target].map(|it| &it.series[series as usize]))
            else {
                break;
            };
            one.for_each_unshared(other, &mut |at, _, _| addresses.push((series, at)));
            other.for_each_unshared(one, &mut |at, _, twin| addresses.extend(twin.is_none().then_some((series, at))));
        }
        addresses.sort_unstable();
        addresses.dedup();
        addresses
    }

    fn state_at<'a>(&'a mut self, resources: &'a mut Resources, address: Address) -> &'a mut dyn Rewind {
        match address {
            (Series::Resources, at) => &mut resources.map.columns[at].values,
            _ => self.column_at(address).expect("a column stays for the life of its world"),
        }
    }

    /// Repairs the caches that depend on the rows that a restore replaced in one column.
    fn repair_caches(&mut self, (series, at): Address, replaced: &[(usize, u64)]) {
        let rows = replaced.iter().flat_map(|&(block, rows)| bits::rows_of(block, rows));
        match series {
            Series::TableMasks => self.tables.columns[at].recount(),
            Series::SparseMasks => {
                let column = &mut self.sparse.columns[at];
                column.recount();
                let Some(index) = &mut column.index else { return };
                rows.for_each(|word| index.outdate(word, !0));
            }
            Series::SparseValues => {
                let column = &mut self.sparse.columns[at];
                for &(block, rows) in replaced {
                    let held = bits::rows_of(block, column.values.block(block).rows() & rows);
                    held.for_each(|row| self.extras.add(SlotIndex::new(row), column.extras));
                    column.index.iter_mut().for_each(|index| index.outdate(block, rows));
                }
                if let Some(info) = column.info.edges.map(|_| column.info) {
                    self.reindex_edges(info, rows.map(SlotIndex::new));
                }
            }
            Series::Links => {
                let linked = rows.map(SlotIndex::new).filter(|&slot| self.links[at].get(slot) != Link::UNLINKED);
                linked.for_each(|slot| self.extras.add(slot, Extras::LINKED));
            }
            _ => {}
        }
    }
}

fn check_clonable<R: Rows>(columns: &[ComponentColumn<R>]) -> Result<(), &'static Info> {
    let is_unclonable = |column: &&ComponentColumn<R>| {
        !column.info.vtable.can_clone() && column.info.is_state() && column.values.rows().count() > 0
    };
    columns.iter().find(is_unclonable).map_or(Ok(()), |column| Err(column.info))
}

impl StoreSnapshot {
    /// A column, unless it was empty or did not exist.
    #[inline]
    pub(crate) fn column(&self, (series, at): Address) -> Option<&Arc<ColumnSnapshot>> {
        self.series[series as usize].get(at)
    }

    /// The heap memory that this holds and `other` does not.
    pub(crate) fn bytes_beyond(&self, other: Option<&Self>) -> usize {
        let (mut columns, mut nodes, none) = (0, 0, ColumnTree::default());
        for (series, ours) in self.series.iter().enumerate() {
            let theirs = other.map_or(&none, |other| &other.series[series]);
            nodes += ours.for_each_unshared(theirs, &mut |_, column, twin| columns += column.bytes_beyond(twin));
        }
        let own_order = other.is_none_or(|other| !Arc::ptr_eq(&self.live, &other.live));
        columns + nodes + if own_order { size_of::<[usize; 2]>() + size_of_val(&*self.live) } else { 0 }
    }
}
