//! The tables (archetypes): one for each set of components, with the moves between them and the order of visits.

use std::collections::BTreeMap;
use std::ops::{Index, Range};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use super::query_cache::QueryCache;
use super::watch::Watches;
use super::{ComponentColumn, Watch};
use crate::base::{ColumnId, Row, SlotIndex, TableId, TypeIndex, set_padded, sort_by_key};
use crate::column::{Dense, TypedVec};
use crate::component::{Info, Shape};

impl TableId {
    /// The table of entities that have no table components.
    pub(super) const BARE: Self = Self(0);
}

/// The entities that have one set of table components: an archetype. Each of its columns has a row for each of them.
pub struct Table {
    /// The slot of each row's entity.
    pub(crate) entities: TypedVec<SlotIndex>,
    /// Its part of `Tables::columns`, sorted by type index.
    pub(crate) columns: Range<usize>,
    /// Whether a value of any of its columns must be dropped or reported when it leaves.
    pub(super) loss_matters: bool,
    /// All that is watched of its types.
    pub(super) watch: Watch,
    /// The `Tables::version` at which it got its first row. Tables with rows are visited in this order.
    joined: u64,
}

/// How a row moves from one table to another.
#[derive(Clone)]
pub(super) struct Move {
    pub to: TableId,
    /// For each type that both have, its column in the first table and in the second.
    pub shared: Box<[[ColumnId; 2]]>,
}

/// What [`Tables::move_for`] was asked about a shape that has no id, and its answer.
#[derive(Clone)]
struct RecentMove {
    from: TableId,
    removing: bool,
    infos: Vec<&'static Info>,
    step: usize,
}

/// Where a new entity of some shape goes: its table, and the column of each table part in turn.
#[derive(Clone)]
struct SpawnPlan {
    table: TableId,
    columns: Box<[ColumnId]>,
    watch: Watch,
}

/// A spawn plan at work, with the parts of [`Tables`] that a spawn needs.
pub(super) struct PlannedSpawn<'a> {
    pub table: TableId,
    pub plan: std::slice::Iter<'a, ColumnId>,
    pub columns: &'a mut [ComponentColumn<Dense>],
    pub watches: &'a Watches,
}

/// Names a list of tables: how many there are, and the serial number of the last.
#[derive(Clone, Copy)]
pub(super) struct LayoutStamp(usize, u64);

/// All of a store's tables. Their ids and those of their columns never change, and never decide an order.
pub struct Tables {
    pub(crate) tables: Vec<Table>,
    pub(crate) columns: Vec<ComponentColumn<Dense>>,
    /// For each table, a number that is unique in the process, and that only a blank copies.
    serials: Vec<u64>,
    /// `column_ids[type][table]` is that type's column in that table.
    column_ids: Vec<Vec<ColumnId>>,
    /// For a tracked type, by its index: its column, kept copy and marks in each table that has it.
    tracked_columns: Vec<Vec<[ColumnId; 3]>>,
    by_types: BTreeMap<Box<[TypeIndex]>, TableId>,
    pub(super) moves: Vec<Move>,
    by_ends: BTreeMap<(TableId, TableId), u32>,
    /// `move_cache[2 * shape + removing][table]` is the move for adding or removing a bundle.
    move_cache: Vec<Vec<u32>>,
    /// Recent moves for bundles that were put together at run time, by a hash of their types. Empty until the first.
    recent_moves: Vec<Option<RecentMove>>,
    /// By the id of a shape.
    spawn_plans: Vec<Option<SpawnPlan>>,
    /// What [`recent_column`](Self::recent_column) was last asked, and its answer.
    recent: (TypeIndex, TableId, ColumnId),
    /// Rises whenever a table is made, gets its first row or loses its last.
    pub(super) version: u64,
    /// The table behind each of the latest rises of `version`, oldest first. A restore empties it.
    reordered: Vec<TableId>,
    live: OnceLock<Arc<[TableId]>>,
    /// An earlier live list, and the version that it was right for.
    outdated_live: (u64, Arc<[TableId]>),
    pub(super) watches: Watches,
    /// By the id of a query.
    pub(super) query_caches: Vec<QueryCache>,
}

const NO_MOVE: u32 = u32::MAX;

impl Index<TableId> for Tables {
    type Output = Table;

    #[inline(always)]
    fn index(&self, table: TableId) -> &Table {
        &self.tables[table.index()]
    }
}

impl Tables {
    pub(super) fn new() -> Self {
        let mut tables = Self {
            tables: Vec::new(),
            columns: Vec::new(),
            serials: Vec::new(),
            column_ids: Vec::new(),
            tracked_columns: Vec::new(),
            by_types: BTreeMap::new(),
            moves: Vec::new(),
            by_ends: BTreeMap::new(),
            move_cache: Vec::new(),
            recent_moves: Vec::new(),
            spawn_plans: Vec::new(),
            recent: (TypeIndex::NONE, TableId::NONE, ColumnId::NONE),
            version: 0,
            reordered: Vec::new(),
            live: OnceLock::new(),
            outdated_live: (0, Arc::default()),
            watches: Watches::default(),
            query_caches: Vec::new(),
        };
        tables.table_of(Vec::new());
        tables
    }

    /// The same tables under the same ids, with no rows.
    pub(super) fn blank(&self) -> Self {
        let table =
            |table: &Table| Table { entities: TypedVec::new(), columns: table.columns.clone(), joined: 0, ..*table };
        Self {
            tables: self.tables.iter().map(table).collect(),
            columns: self.columns.iter().map(ComponentColumn::blank).collect(),
            serials: self.serials.clone(),
            column_ids: self.column_ids.clone(),
            tracked_columns: self.tracked_columns.clone(),
            by_types: self.by_types.clone(),
            watches: self.watches.clone(),
            reordered: Vec::new(),
            ..Self::new()
        }
    }

    pub(super) fn watch(&mut self, info: &Info, watch: Watch) {
        self.watches.add(info, watch);
        self.spawn_plans.clear();
        for table in (0..self.column_ids(info.id).len()).map(TableId::new) {
            let Some(column) = self.column_mut(info, table) else { continue };
            column.add_watch(watch);
            let table = &mut self.tables[table.index()];
            (table.watch, table.loss_matters) = (table.watch | watch, table.loss_matters || watch.has(Watch::LOSS));
        }
    }

    pub(super) fn layout(&self) -> LayoutStamp {
        LayoutStamp(self.serials.len(), self.serials[self.serials.len() - 1])
    }

    /// Whether this has all the tables that `layout` names, under the same ids.
    pub(super) fn extends(&self, LayoutStamp(count, last): LayoutStamp) -> bool {
        self.serials.get(count - 1) == Some(&last)
    }

    /// Every table, with or without rows, in the order in which they were made.
    pub(crate) fn ids(&self) -> impl ExactSizeIterator<Item = TableId> + use<> {
        (0..self.tables.len()).map(TableId::new)
    }

    /// A type's column in each table, by the table's id. It is `NONE`, or past the end, where a table has none.
    #[inline(always)]
    pub(crate) fn column_ids(&self, id: TypeIndex) -> &[ColumnId] {
        self.column_ids.get(id.index()).map_or(&[], Vec::as_slice)
    }

    #[inline]
    pub(super) fn tracked_columns(&self, info: &Info) -> &[[ColumnId; 3]] {
        self.tracked_columns.get(info.id.index()).map_or(&[], Vec::as_slice)
    }

    /// `NONE` if the table lacks the type, or is no table.
    #[inline(always)]
    pub(crate) fn column_id(&self, info: &Info, table: TableId) -> ColumnId {
        self.column_ids(info.id).get(table.index()).copied().unwrap_or(ColumnId::NONE)
    }

    #[inline(always)]
    pub(crate) fn column(&self, info: &Info, table: TableId) -> Option<&ComponentColumn<Dense>> {
        self.column_by_id(info.id, table)
    }

    #[inline(always)]
    pub(super) fn column_mut(&mut self, info: &Info, table: TableId) -> Option<&mut ComponentColumn<Dense>> {
        self.column_by_id_mut(info.id, table)
    }

    #[inline(always)]
    pub(super) fn column_by_id(&self, id: TypeIndex, table: TableId) -> Option<&ComponentColumn<Dense>> {
        self.columns.get(self.column_ids.get(id.index())?.get(table.index())?.index())
    }

    #[inline(always)]
    pub(super) fn column_by_id_mut(&mut self, id: TypeIndex, table: TableId) -> Option<&mut ComponentColumn<Dense>> {
        self.columns.get_mut(self.column_ids.get(id.index())?.get(table.index())?.index())
    }

    /// Like `column_by_id_mut`, and quicker when asked the same as last time.
    #[inline(always)]
    pub(super) fn recent_column(&mut self, id: TypeIndex, table: TableId) -> Option<&mut ComponentColumn<Dense>> {
        if self.recent.0 != id || self.recent.1 != table {
            std::hint::cold_path();
            self.recent = (id, table, *self.column_ids.get(id.index())?.get(table.index())?);
        }
        self.columns.get_mut(self.recent.2.index())
    }

    pub(crate) fn columns_of(&self, table: TableId) -> &[ComponentColumn<Dense>] {
        &self.columns[self[table].columns.clone()]
    }

    /// The plan for a plain shape that has an id. `None` if the gain of one of its types is watched.
    #[inline(always)]
    pub(super) fn spawn_plan(&mut self, shape: &Shape) -> Option<PlannedSpawn<'_>> {
        let id = shape.id.index();
        if self.spawn_plans.get(id).is_none_or(Option::is_none) {
            self.plan_spawn(shape);
        }
        let plan = self.spawn_plans[id].as_ref().expect("just made");
        (!plan.watch.has(Watch::GAIN)).then_some(PlannedSpawn {
            table: plan.table,
            plan: plan.columns.iter(),
            columns: &mut self.columns,
            watches: &self.watches,
        })
    }

    #[cold]
    fn plan_spawn(&mut self, shape: &Shape) {
        let in_table = || shape.infos.iter().copied().filter(|info| !info.sparse);
        let (id, table) = (shape.id.some().expect("the shape is a type's"), self.table_of(in_table().collect()));
        let columns: Box<[_]> = in_table().map(|info| self.column_id(info, table)).collect();
        assert!(columns.len() == self.columns_of(table).len());
        let plan = SpawnPlan { table, columns, watch: self.watches.of_shape(shape) };
        set_padded(&mut self.spawn_plans, id.index(), Some(plan), None);
    }

    /// The table for exactly these table components and their companions.
    pub(super) fn table_of(&mut self, infos: Vec<&'static Info>) -> TableId {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        let mut infos: Vec<_> = infos.into_iter().flat_map(Info::with_companions).collect();
        sort_by_key(&mut infos, |info| info.id);
        infos.dedup_by_key(|info| info.id);
        let table = TableId::new(self.tables.len());
        let found = *self.by_types.entry(infos.iter().map(|info| info.id).collect()).or_insert(table);
        if found == table {
            let (first, mut loss_matters, mut watch) = (self.columns.len(), false, Watch::NOTHING);
            for info in infos {
                self.column_ids.resize(self.column_ids.len().max(info.id.index() + 1), Vec::new());
                let ids = &mut self.column_ids[info.id.index()];
                set_padded(ids, table.index(), ColumnId::new(self.columns.len()), ColumnId::NONE);
                let column = self.columns.push_mut(ComponentColumn::new(info, self.watches.of(info)));
                (loss_matters, watch) = (loss_matters || column.keeps_losses, watch | column.watch);
            }
            let columns = first..self.columns.len();
            for info in columns.clone().map(|at| self.columns[at].info) {
                let Some([kept, marks]) = info.companions else { continue };
                let ids = [info, kept, marks].map(|info| self.column_id(info, table));
                self.tracked_columns.resize(self.tracked_columns.len().max(info.id.index() + 1), Vec::new());
                self.tracked_columns[info.id.index()].push(ids);
            }
            self.tables.push(Table { entities: TypedVec::new(), columns, loss_matters, watch, joined: 0 });
            self.serials.push(SERIALS.fetch_add(1, Relaxed));
            self.reorder(table);
        }
        found
    }

    /// The index of the move that adds a shape's table components to `from`, or removes them.
    #[inline(always)]
    pub(super) fn move_for(&mut self, from: TableId, shape: &Shape, removing: bool) -> usize {
        let key = shape.id.index().saturating_mul(2) | usize::from(removing);
        match self.move_cache.get(key).and_then(|moves| moves.get(from.index())) {
            Some(&step) if step != NO_MOVE => step as usize,
            _ if shape.id.some().is_none() => self.recent_move(from, shape, removing),
            _ => self.find_move(from, shape, removing, key),
        }
    }

    #[inline(never)]
    fn recent_move(&mut self, from: TableId, shape: &Shape, removing: bool) -> usize {
        const PLACES: usize = 61;
        let hash =
            shape.infos.iter().fold(from.index(), |hash, info| hash.wrapping_mul(31).wrapping_add(info.id.index()));
        if let Some(Some(known)) = self.recent_moves.get(hash % PLACES)
            && (known.from, known.removing, &known.infos) == (from, removing, &shape.infos)
        {
            return known.step;
        }
        let step = self.find_move(from, shape, removing, 0);
        self.recent_moves.resize(PLACES, None);
        self.recent_moves[hash % PLACES] = Some(RecentMove { from, removing, infos: shape.infos.clone(), step });
        step
    }

    #[cold]
    fn find_move(&mut self, from: TableId, shape: &Shape, removing: bool, key: usize) -> usize {
        let mut infos: Vec<_> =
            self.columns_of(from).iter().map(|column| column.info).filter(|info| !info.hidden).collect();
        if removing {
            infos.retain(|info| !shape.infos.contains(info));
        } else {
            infos.extend(shape.infos.iter().filter(|info| !info.sparse));
        }
        let to = self.table_of(infos);
        let step = *self.by_ends.entry((from, to)).or_insert(self.moves.len() as u32);
        if step as usize == self.moves.len() {
            let pair = |at: usize| Some([ColumnId::new(at), self.column_id(self.columns[at].info, to).some()?]);
            let shared = self[from].columns.clone().filter_map(pair).collect();
            self.moves.push(Move { to, shared });
        }
        if shape.id.some().is_some() {
            self.move_cache.resize(self.move_cache.len().max(key + 1), Vec::new());
            set_padded(&mut self.move_cache[key], from.index(), step, NO_MOVE);
        }
        step as usize
    }

    /// A table's list of entities, for the caller to add at least one to.
    #[inline(always)]
    pub(super) fn join(&mut self, table: TableId) -> &mut TypedVec<SlotIndex> {
        if self[table].entities.is_empty() {
            self.tables[table.index()].joined = self.reorder(table);
        }
        &mut self.tables[table.index()].entities
    }

    /// Takes a row off a table's list of entities, and returns the slot whose row moved there.
    #[inline(always)]
    pub(super) fn leave(&mut self, table: TableId, row: Row) -> SlotIndex {
        let entities = &mut self.tables[table.index()].entities;
        let moved = entities.fill_hole(row.index());
        if entities.is_empty() {
            self.reorder(table);
        }
        moved
    }

    /// Takes the whole list of a table that has rows. The caller sees to the columns and the slots.
    pub(super) fn leave_all(&mut self, table: TableId, to: Option<TableId>) {
        if let Some(to) = to {
            self.join(to);
            let [from, to] = self.tables.get_disjoint_mut([table.index(), to.index()]).expect("two tables");
            to.entities.append(&mut from.entities);
        } else {
            self.tables[table.index()].entities.clear();
        }
        self.reorder(table);
    }

    /// Updates a list of the tables that have rows, in the order of visits, which was right at version `since`.
    /// `wanted` picks the tables to list, and `all` yields each of those.
    pub(super) fn update_live(
        &self,
        live: &mut Vec<TableId>,
        since: u64,
        wanted: &dyn Fn(TableId) -> bool,
        all: &mut dyn ExactSizeIterator<Item = TableId>,
    ) {
        let has_rows = |table: &TableId| !self[*table].entities.is_empty();
        let behind = usize::try_from(self.version - since).unwrap_or(usize::MAX);
        let mut joined: Vec<_> = if behind <= self.reordered.len().min(all.len()) {
            let reordered = &self.reordered[self.reordered.len() - behind..];
            let changed: Vec<_> = reordered.iter().copied().filter(|&table| wanted(table)).collect();
            if !changed.is_empty() {
                live.retain(|table| self[*table].joined <= since && has_rows(table));
            }
            changed.into_iter().filter(has_rows).collect()
        } else {
            live.clear();
            all.filter(has_rows).collect()
        };
        joined.sort_unstable_by_key(|&table| self[table].joined);
        joined.dedup();
        live.append(&mut joined);
    }

    /// The live list: every table with rows, in the order of visits. Snapshots share it for as long as it holds.
    pub(crate) fn live(&self) -> &Arc<[TableId]> {
        self.live.get_or_init(|| {
            let (since, outdated) = &self.outdated_live;
            let mut live = outdated.to_vec();
            self.update_live(&mut live, *since, &|_| true, &mut self.ids());
            if **outdated == *live { outdated.clone() } else { live.into() }
        })
    }

    /// Sets the order of visits, after the rows were restored.
    pub(super) fn restore_live(&mut self, live: &Arc<[TableId]>) {
        if self.live.get().is_none_or(|ours| !Arc::ptr_eq(ours, live)) {
            for &table in live.iter() {
                self.version += 1;
                self.tables[table.index()].joined = self.version;
            }
            self.version += 1;
            self.reordered.clear();
            self.live = live.clone().into();
        }
    }

    /// Notes that a table was made, got its first row or lost its last, and returns the new version.
    #[cold]
    fn reorder(&mut self, table: TableId) -> u64 {
        if let Some(live) = self.live.take() {
            self.outdated_live = (self.version, live);
        }
        // Whoever is further behind than there are tables does better to start anew.
        if self.reordered.len() > 2 * self.tables.len() {
            self.reordered.drain(..self.tables.len());
        }
        self.reordered.push(table);
        self.version += 1;
        self.version
    }
}
