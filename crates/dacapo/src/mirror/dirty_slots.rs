//! Finding the entities for which a query's answer may have changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::TableId;
use crate::column::ColumnSnapshot;
use crate::column::bits::rows_of;
use crate::component::Info;
use crate::query::QueryInfo;
use crate::store::{Address, Series, Store};
use crate::world::World;

const SLOTS: Address = (Series::Allocator, 0);
const BIRTHS: Address = (Series::Allocator, 2);
const LOADS: Address = (Series::Allocator, 3);

/// Snapshots of the columns that one query depends on, as of the last look at one world.
///
/// A column's next snapshot shares every row that was neither written nor restored, so the rows that the two do not
/// share name every entity that may differ.
#[derive(Default)]
pub(super) struct DirtySlots {
    /// The world and its moment.
    seen: Option<(u64, u64)>,
    columns: BTreeMap<Address, Arc<ColumnSnapshot>>,
}

impl DirtySlots {
    /// The entity indices to read again, in no order and with repeats; or `None` for all.
    pub fn look(&mut self, world: &mut World, query: &QueryInfo) -> Option<Vec<u32>> {
        let (access, now) = (&query.access, (world.journal.world, world.moment()));
        if !access.named.iter().all(|(info, _)| info.is_state()) {
            return None;
        }
        let before = self.seen.replace(now);
        if before == Some(now) {
            return Some(Vec::new());
        }
        // Whether a table's entity has a component shows in its slot, so only a borrow needs the values.
        let needs_values = |info: &Info| info.sparse || access.borrows.iter().any(|borrow| borrow.0 == info);
        if access.named.iter().any(|(info, _)| needs_values(info) && !info.vtable.can_clone()) {
            return None;
        }
        let is_new = before.is_none_or(|before| before.0 != now.0);
        if is_new {
            self.columns.clear();
        }

        let (store, mut found) = (&mut world.state, Vec::new());
        let was_loaded = self.written(store, LOADS).next().is_some();
        for address in [SLOTS, BIRTHS] {
            found.extend(self.written(store, address).map(|slot| slot as u32));
        }
        for &(info, _) in &access.named {
            if info.sparse {
                self.add_sparse(store, info, &mut found);
            } else {
                self.add_tables(store, info, needs_values(info), &mut found);
            }
        }
        let reaches_others = access.joins && !found.is_empty();
        (!(is_new || was_loaded || reaches_others)).then_some(found)
    }

    fn add_sparse(&mut self, store: &mut Store, info: &Info, found: &mut Vec<u32>) {
        let place = store.sparse().place(info);
        found.extend(self.written(store, (Series::SparseValues, place)).map(|slot| slot as u32));
        found.extend(self.switched(store, (Series::SparseMasks, place)).map(|slot| slot as u32));
    }

    /// An entity that has changed rows is found by its slot, so a row's present occupant is enough here.
    fn add_tables(&mut self, store: &mut Store, info: &Info, with_values: bool, found: &mut Vec<u32>) {
        for table in 0..store.tables().column_ids(info.id).len() {
            let Some(column) = store.tables().column_ids(info.id)[table].some() else { continue };
            let switched = self.switched(store, (Series::TableMasks, column.index()));
            let written = with_values.then(|| self.written(store, (Series::TableValues, column.index())));
            let occupants = &store.tables()[TableId::new(table)].entities;
            let rows = switched.chain(written.into_iter().flatten());
            found.extend(rows.filter_map(|row| Some(occupants.get(row)?.0)));
        }
    }

    /// Takes a column's snapshot. Returns the one before, the new one, and the rows that they do not share.
    fn compare(
        &mut self,
        store: &mut Store,
        address: Address,
    ) -> ([Option<Arc<ColumnSnapshot>>; 2], impl Iterator<Item = usize> + use<>) {
        let new = store.freeze_column(address);
        let old = match &new {
            Some(new) => self.columns.insert(address, new.clone()),
            None => self.columns.remove(&address),
        };
        let blocks = ColumnSnapshot::difference(old.as_deref(), new.as_deref());
        ([old, new], blocks.into_iter().flat_map(|(block, rows)| rows_of(block, rows)))
    }

    fn written(&mut self, store: &mut Store, values: Address) -> impl Iterator<Item = usize> + use<> {
        self.compare(store, values).1
    }

    /// The rows whose enabled bit differs.
    fn switched(&mut self, store: &mut Store, mask: Address) -> impl Iterator<Item = usize> + use<> {
        let (sides, words) = self.compare(store, mask);
        words.flat_map(move |word| {
            let [old, new] = sides.each_ref().map(|side| side.as_ref().and_then(|it| it.get::<u64>(word).copied()));
            rows_of(word, old.unwrap_or(0) ^ new.unwrap_or(0))
        })
    }
}
