//! The entities of one id range with all of their components, and the world's resources.
//!
//! This module is a boundary for soundness. Other modules can read every part of a [`Store`], but change it only through
//! its methods, and each of those keeps the invariants below whatever it is given.
//!
//! No function here calls a user's `Drop` in the middle of a change. Values that leave go to [`Losses`], which the
//! caller drops once the world is consistent again.

mod address;
mod change_tracking;
mod column_map;
mod column_tree;
mod component_column;
mod dirty_tables;
mod edges;
mod edit;
mod entities;
mod extras;
mod fallout;
mod lazy_index;
mod links;
mod query_cache;
mod resources;
mod shrink;
mod snapshot;
mod tables;
mod tracked_resources;
mod typed_access;
mod versions;
mod watch;

use std::any::Any;

pub(crate) use address::{Address, Series};
pub(crate) use change_tracking::ChangeIndex;
pub(crate) use column_map::ColumnMap;
pub(crate) use component_column::ComponentColumn;
pub(crate) use edges::EdgeIndex;
pub use edit::{Bundle, Disabled, Parts};
#[cfg(feature = "serde")]
pub(crate) use edit::{FirstValues, Loaded, StoreLoader};
pub(crate) use edit::{Losses, Shaped, Supply, Values, shape_of, shape_of_bundle};
pub(crate) use entities::{Entities, Handles, Reserved, Slot};
pub(crate) use links::{Link, Links, Sources};
pub(crate) use resources::Resources;
pub(crate) use snapshot::StoreSnapshot;
pub(crate) use tables::Tables;
pub(crate) use watch::Watch;

use self::dirty_tables::DirtyTables;
use self::extras::SlotExtras;

use crate::base::{Entity, TypeIndex, sort_by_key};
use crate::column::Paged;
use crate::component::{AnyIndex, Info};
use crate::erased::Ref;

/// The entities of one id range, and their components. A world has one for its state and one for cosmetic entities.
///
/// Unsafe code relies on these holding whenever user code runs:
///
/// - An occupied slot's `table` and `row` name a row whose entry in `Table::entities` is that slot, and
///   every entry there is an occupied slot that names it.
/// - Each column of a table has exactly as many rows as the table has entities.
/// - A sparse column has rows only at occupied slots.
/// - The column that is found by a type's index holds that type.
pub struct Store {
    entities: Entities,
    tables: Tables,
    sparse: ColumnMap<Paged>,
    links: Vec<Links>,
    edges: Vec<EdgeIndex>,
    extras: SlotExtras,
    dirty: DirtyTables,
    /// The tracked types that have been stored here.
    tracked: Vec<&'static Info>,
}

/// Evaluates `$body` with the column and the row that hold an entity's component, whether that is sparse or in a table.
/// It returns `None` from the function if there is none. The two methods find the column in each case.
macro_rules! with_column {
    (
        $store:ident.($in_sparse:ident, $in_table:ident), $id:expr, $sparse:expr, $entity:expr,
        |$column:ident, $row:ident| $body:expr
    ) => {{
        // A slot that is not occupied has no table and no sparse rows.
        let slot = $store.entities.slot($entity)?;
        if $sparse {
            let $row = $entity.slot().index();
            let $column = $store.sparse.$in_sparse($id).filter(|column| column.values.rows().contains($row))?;
            $body
        } else {
            let ($column, $row) = ($store.tables.$in_table($id, slot.table)?, slot.row.index());
            $body
        }
    }};
}

impl Store {
    /// A store whose entity indices start at `first`.
    pub(crate) fn new(first: u32) -> Self {
        Self {
            entities: Entities::new(first),
            tables: Tables::new(),
            sparse: ColumnMap::new(),
            links: Vec::new(),
            edges: Vec::new(),
            extras: SlotExtras::default(),
            dirty: DirtyTables::default(),
            tracked: Vec::new(),
        }
    }

    /// An empty store that a snapshot of this one can be restored into.
    pub(crate) fn blank(&self) -> Self {
        Self {
            entities: self.entities.blank(),
            tables: self.tables.blank(),
            sparse: self.sparse.blank(),
            links: self.links.iter().map(|links| Links::new(links.info)).collect(),
            edges: Vec::new(),
            extras: SlotExtras::default(),
            dirty: DirtyTables::default(),
            tracked: self.tracked.clone(),
        }
    }

    #[inline(always)]
    pub(crate) fn entities(&self) -> &Entities {
        &self.entities
    }

    #[inline(always)]
    pub(crate) fn tables(&self) -> &Tables {
        &self.tables
    }

    #[inline(always)]
    pub(crate) fn sparse(&self) -> &ColumnMap<Paged> {
        &self.sparse
    }

    /// The tracked types that have been stored here, in no meaningful order.
    #[inline]
    pub(crate) fn tracked(&self) -> &[&'static Info] {
        &self.tracked
    }

    pub(crate) fn len(&self) -> usize {
        self.tables.live().iter().map(|&table| self.tables[table].entities.len()).sum()
    }

    /// Every entity, in the order of visits.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Entity> {
        let slots = self.tables.live().iter().flat_map(|&table| self.tables[table].entities.iter());
        slots.map(|&slot| self.entities.occupant(slot))
    }

    pub(crate) fn get_any(&self, info: &Info, entity: Entity) -> Option<&dyn Any> {
        self.get_ref(info, entity).map(Ref::as_any)
    }

    #[inline]
    pub(crate) fn get_ref(&self, info: &Info, entity: Entity) -> Option<Ref<'_>> {
        with_column!(self.(by_id, column_by_id), info.id, info.sparse, entity, |column, row| column.values.get_ref(row))
    }

    /// A component for writing, unless its type is immutable.
    #[cfg(feature = "serde")]
    pub(crate) fn get_ref_mut(&mut self, info: &Info, entity: Entity) -> Option<crate::erased::RefMut<'_>> {
        with_column!(self.(by_id_mut, column_by_id_mut), info.id, info.sparse, entity, |column, row| {
            (!info.immutable).then(|| column.values.get_mut(row))?
        })
    }

    /// Whether a component is enabled; `None` if the entity lacks it.
    #[inline]
    pub(crate) fn is_enabled(&self, info: &Info, entity: Entity) -> Option<bool> {
        with_column!(self.(by_id, column_by_id), info.id, info.sparse, entity, |column, row| Some(column.is_enabled(row)))
    }

    /// Enables or disables a component; `None` if the entity lacks it.
    pub(crate) fn set_enabled(&mut self, info: &Info, entity: Entity, enabled: bool) -> Option<()> {
        self.set_enabled_by_id(info.id, info.sparse, entity, enabled)
    }

    /// [`set_enabled`](Self::set_enabled), for a caller to whom `sparse` is a constant.
    #[inline(always)]
    pub(crate) fn set_enabled_by_id(&mut self, id: TypeIndex, sparse: bool, entity: Entity, on: bool) -> Option<()> {
        with_column!(self.(by_id_mut, recent_column), id, sparse, entity, |column, row| {
            column.set_enabled(row, on);
            if sparse {
                column.outdate_index(row);
            }
        });
        Some(())
    }

    /// A living entity's components, sorted by name, and whether each is enabled.
    pub(crate) fn components(&self, entity: Entity, slot: Slot) -> Vec<(&'static Info, bool)> {
        let (row, index) = (slot.row.index(), entity.slot().index());
        let dense = self.tables.columns_of(slot.table).iter().map(|column| (column.info, column.is_enabled(row)));
        let sparse = self.sparse.columns.iter().filter(|column| column.values.rows().contains(index));
        let all = dense.chain(sparse.map(|column| (column.info, column.is_enabled(index))));
        let mut components: Vec<_> = all.filter(|(info, _)| !info.hidden).collect();
        sort_by_key(&mut components, |&(info, _)| (&info.name, info.path));
        components
    }

    /// The memory held by the id allocator and the relations' links.
    #[cfg(feature = "__inspect")]
    pub(crate) fn id_bytes(&self) -> usize {
        let Entities { slots, free, births, .. } = &self.entities;
        let links = self.links.iter().map(|links| links.list.column().bytes());
        slots.column().bytes() + free.column().bytes() + births.bytes() + links.sum::<usize>()
    }

    /// The links of every relation that has been stored here, in no meaningful order.
    #[cfg(feature = "serde")]
    pub(crate) fn all_links(&self) -> &[Links] {
        &self.links
    }

    #[inline]
    pub(crate) fn links(&self, info: &Info) -> Option<&Links> {
        self.links.iter().find(|links| links.info == info)
    }

    /// A relation's links, to detach or reorder. New ones are made by [`link`](Self::link). Unsafe code relies on
    /// nothing in them.
    #[inline]
    pub(crate) fn links_mut(&mut self, info: &'static Info) -> &mut Links {
        match self.links.iter().position(|links| links.info == info) {
            Some(at) => &mut self.links[at],
            None => self.links.push_mut(Links::new(info)),
        }
    }

    /// The index of an indexed type's enabled values, brought up to date.
    #[inline]
    pub(crate) fn index(&self, info: &Info) -> Option<&dyn AnyIndex> {
        self.sparse.get(info)?.index()
    }
}
