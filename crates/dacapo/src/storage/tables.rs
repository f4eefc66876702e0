//! The tables: one for each set of components, with the ways between them and the order of visits.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{Dense, Field, List, NONE, set_padded};
use crate::component::{Info, Shape};
use crate::sort::sort_by_key;

/// The table of entities that have no table components.
pub(super) const BARE: u32 = 0;

/// Every one of a table's fields has a row for each of its entities.
pub struct Table {
    /// The slot of each row's entity.
    pub(crate) entities: List<u32>,
    /// Its part of `Tables::fields`, sorted by type id.
    pub(crate) fields: Range<usize>,
    /// Whether a value of any of its fields must be dropped or reported when it leaves.
    pub(super) loss_matters: bool,
    /// When it got its first row. Tables with rows are visited in this order.
    joined: u64,
}

/// How a row gets from one table to another.
#[derive(Clone)]
pub(super) struct Edge {
    pub to: u32,
    /// For each field that both have, its index in the first table and in the second.
    pub shared: Box<[(u32, u32)]>,
}

/// Where a new entity of some shape goes: its table, and the field of each part in turn.
#[derive(Clone)]
struct Route {
    table: u32,
    fields: Box<[u32]>,
}

/// The tables that something has asked for before.
#[derive(Default)]
struct Selection {
    /// The `Tables::version` that `live` is right for.
    version: u64,
    considered: u32,
    matching: Vec<u32>,
    live: Vec<u32>,
}

/// Ids of tables and fields are local to a world, and never change or order anything.
pub struct Tables {
    pub(crate) tables: Vec<Table>,
    pub(crate) fields: Vec<Field<Dense>>,
    /// `homes[type][table]` is that type's field in that table.
    homes: Vec<Vec<u32>>,
    by_types: HashMap<Box<[u32]>, u32>,
    pub(super) edges: Vec<Edge>,
    by_ends: HashMap<(u32, u32), u32>,
    /// `shortcuts[2 * shape + removing][table]` is the edge for adding or removing a bundle.
    shortcuts: Vec<Vec<u32>>,
    /// By the id of a shape.
    routes: Vec<Option<Route>>,
    /// What [`field_again`](Self::field_again) was last asked, and its answer.
    recent: (u32, u32, usize),
    /// Rises whenever a table is made, gets its first row or loses its last.
    version: u64,
    order: OnceLock<Arc<[u32]>>,
    selections: Vec<Selection>,
}

impl Tables {
    pub(super) fn new() -> Self {
        let mut tables = Self {
            tables: Vec::new(),
            fields: Vec::new(),
            homes: Vec::new(),
            by_types: HashMap::new(),
            edges: Vec::new(),
            by_ends: HashMap::new(),
            shortcuts: Vec::new(),
            routes: Vec::new(),
            recent: (NONE, NONE, usize::MAX),
            version: 0,
            order: OnceLock::new(),
            selections: Vec::new(),
        };
        tables.table_of(Vec::new());
        tables
    }

    /// The same tables under the same ids, with no rows.
    pub(super) fn blank(&self) -> Self {
        let table = |table: &Table| Table { entities: List::new(), fields: table.fields.clone(), joined: 0, ..*table };
        Self {
            tables: self.tables.iter().map(table).collect(),
            fields: self.fields.iter().map(Field::blank).collect(),
            homes: self.homes.clone(),
            by_types: self.by_types.clone(),
            ..Self::new()
        }
    }

    /// A type's field in each table: an index into `fields`, or out of range.
    #[inline(always)]
    pub(crate) fn homes(&self, info: &Info) -> &[u32] {
        self.homes_by_id(info.id)
    }

    #[inline(always)]
    pub(crate) fn homes_by_id(&self, id: u32) -> &[u32] {
        self.homes.get(id as usize).map_or(&[], Vec::as_slice)
    }

    /// An index into `fields`; out of range if the table lacks the type, or is no table.
    #[inline(always)]
    pub(crate) fn home(&self, info: &Info, table: u32) -> usize {
        self.homes(info).get(table as usize).copied().unwrap_or(NONE) as usize
    }

    #[inline(always)]
    pub(crate) fn field(&self, info: &Info, table: u32) -> Option<&Field<Dense>> {
        self.field_by_id(info.id, table)
    }

    #[inline(always)]
    pub(crate) fn field_mut(&mut self, info: &Info, table: u32) -> Option<&mut Field<Dense>> {
        self.field_by_id_mut(info.id, table)
    }

    #[inline(always)]
    pub(super) fn field_by_id(&self, id: u32, table: u32) -> Option<&Field<Dense>> {
        self.fields.get(*self.homes.get(id as usize)?.get(table as usize)? as usize)
    }

    #[inline(always)]
    pub(super) fn field_by_id_mut(&mut self, id: u32, table: u32) -> Option<&mut Field<Dense>> {
        self.fields.get_mut(*self.homes.get(id as usize)?.get(table as usize)? as usize)
    }

    /// Like `field_by_id_mut`, and quicker when asked the same as last time.
    #[inline(always)]
    pub(super) fn field_again(&mut self, id: u32, table: u32) -> Option<&mut Field<Dense>> {
        if self.recent.0 != id || self.recent.1 != table {
            std::hint::cold_path();
            self.recent = (id, table, *self.homes.get(id as usize)?.get(table as usize)? as usize);
        }
        self.fields.get_mut(self.recent.2)
    }

    /// For a plain shape of table components that has an id: its table, the field of each part, and all fields.
    #[inline(always)]
    pub(super) fn route(&mut self, shape: &Shape) -> (u32, &[u32], &mut [Field<Dense>]) {
        let id = shape.id.unwrap_or(NONE) as usize;
        if self.routes.get(id).is_none_or(Option::is_none) {
            self.find_route(shape);
        }
        let route = self.routes[id].as_ref().expect("just found");
        (route.table, &route.fields, &mut self.fields)
    }

    #[cold]
    fn find_route(&mut self, shape: &Shape) {
        let (id, table) = (shape.id.expect("the shape is a type's") as usize, self.table_of(shape.infos.clone()));
        let fields: Box<[u32]> = shape.infos.iter().map(|info| self.home(info, table) as u32).collect();
        assert!(fields.len() == self.fields_of(table).len() && shape.infos.iter().all(|info| !info.sparse));
        self.routes.resize(self.routes.len().max(id + 1), None);
        self.routes[id] = Some(Route { table, fields });
    }

    pub(crate) fn fields_of(&self, table: u32) -> &[Field<Dense>] {
        &self.fields[self.tables[table as usize].fields.clone()]
    }

    /// The table for exactly these table components and their companions.
    pub(crate) fn table_of(&mut self, infos: Vec<&'static Info>) -> u32 {
        let mut infos: Vec<_> = infos.into_iter().flat_map(Info::with_companions).collect();
        sort_by_key(&mut infos, |info| info.id);
        infos.dedup_by_key(|info| info.id);
        let table = self.tables.len() as u32;
        let found = *self.by_types.entry(infos.iter().map(|info| info.id).collect()).or_insert(table);
        if found == table {
            let (first, loss_matters) = (self.fields.len(), infos.iter().any(|info| info.loss_matters));
            for info in infos {
                self.homes.resize(self.homes.len().max(info.id as usize + 1), Vec::new());
                set_padded(&mut self.homes[info.id as usize], table as usize, self.fields.len() as u32);
                self.fields.push(Field::new(info));
            }
            self.tables.push(Table {
                entities: List::new(),
                fields: first..self.fields.len(),
                loss_matters,
                joined: 0,
            });
            self.reorder();
        }
        found
    }

    /// The index of the edge that adds a shape's table components to `from`, or removes them.
    #[inline(always)]
    pub(super) fn edge(&mut self, from: u32, shape: &Shape, removing: bool) -> usize {
        let key = shape.id.map_or(usize::MAX, |id| 2 * id as usize + usize::from(removing));
        match self.shortcuts.get(key).and_then(|edges| edges.get(from as usize)) {
            Some(&edge) if edge != NONE => edge as usize,
            _ => self.find_edge(from, shape, removing, key),
        }
    }

    #[cold]
    fn find_edge(&mut self, from: u32, shape: &Shape, removing: bool, key: usize) -> usize {
        let mut infos: Vec<_> =
            self.fields_of(from).iter().map(|field| field.info).filter(|info| !info.hidden).collect();
        if removing {
            infos.retain(|info| !shape.infos.contains(info));
        } else {
            infos.extend(shape.infos.iter().filter(|info| !info.sparse));
        }
        let to = self.table_of(infos);
        let edge = *self.by_ends.entry((from, to)).or_insert(self.edges.len() as u32);
        if edge as usize == self.edges.len() {
            let pair = |field: usize| (field as u32, self.home(self.fields[field].info, to) as u32);
            let shared = self.tables[from as usize].fields.clone().map(pair).filter(|pair| pair.1 != NONE).collect();
            self.edges.push(Edge { to, shared });
        }
        if shape.id.is_some() {
            self.shortcuts.resize(self.shortcuts.len().max(key + 1), Vec::new());
            set_padded(&mut self.shortcuts[key], from as usize, edge);
        }
        edge as usize
    }

    /// A table's list of entities, for the caller to add at least one to.
    #[inline(always)]
    pub(crate) fn join(&mut self, table: u32) -> &mut List<u32> {
        if self.tables[table as usize].entities.is_empty() {
            self.tables[table as usize].joined = self.reorder();
        }
        &mut self.tables[table as usize].entities
    }

    /// Takes a row off a table's list of entities, and returns the slot whose row moved there.
    #[inline(always)]
    pub(super) fn leave(&mut self, table: u32, row: usize) -> u32 {
        let entities = &mut self.tables[table as usize].entities;
        let moved = entities.fill_hole(row);
        if entities.is_empty() {
            self.reorder();
        }
        moved
    }

    /// Lists those of `tables` that have rows, in the order of visits.
    fn sort_into(&self, tables: &mut dyn Iterator<Item = u32>, live: &mut Vec<u32>) {
        live.clear();
        live.extend(tables.filter(|&table| !self.tables[table as usize].entities.is_empty()));
        live.sort_unstable_by_key(|&table| self.tables[table as usize].joined);
    }

    /// The live list: every table with rows, in the order of visits. Snapshots share it for as long as it holds.
    pub(crate) fn live(&self) -> &Arc<[u32]> {
        self.order.get_or_init(|| {
            let mut live = Vec::new();
            self.sort_into(&mut (0..self.tables.len() as u32), &mut live);
            live.into()
        })
    }

    /// Sets the order of visits, after the rows were restored.
    pub(crate) fn restore_live(&mut self, live: &Arc<[u32]>) {
        if self.order.get().is_none_or(|order| !Arc::ptr_eq(order, live)) {
            for &table in live.iter() {
                self.tables[table as usize].joined = self.reorder();
            }
            self.reorder();
            self.order = live.clone().into();
        }
    }

    /// Outdates every list of live tables, and returns the new version.
    #[cold]
    fn reorder(&mut self) -> u64 {
        self.order.take();
        self.version += 1;
        self.version
    }

    /// Brings selection `id` up to date. `admits` must give the same answer for a table every time.
    #[inline(always)]
    pub(crate) fn select(&mut self, id: u32, admits: fn(&Self, u32) -> bool) {
        if self.selections.get(id as usize).is_none_or(|selection| selection.version != self.version) {
            self.select_again(id as usize, admits);
        }
    }

    #[inline(never)]
    fn select_again(&mut self, id: usize, admits: fn(&Self, u32) -> bool) {
        self.selections.resize_with(self.selections.len().max(id + 1), Selection::default);
        let mut selection = std::mem::take(&mut self.selections[id]);
        let count = self.tables.len() as u32;
        selection.matching.extend((selection.considered..count).filter(|&table| admits(self, table)));
        self.sort_into(&mut selection.matching.iter().copied(), &mut selection.live);
        self.selections[id] = Selection { version: self.version, considered: count, ..selection };
    }

    /// The live tables of a selection; or, if it is out of date, all of them.
    #[inline(always)]
    pub(crate) fn selected(&self, id: u32) -> &[u32] {
        match self.selections.get(id as usize) {
            Some(selection) if selection.version == self.version => &selection.live,
            _ => {
                std::hint::cold_path();
                self.live()
            }
        }
    }
}
