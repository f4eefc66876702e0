//! The entities of one id range, with all that belongs to them, and how to look it up.
#![allow(unsafe_code)]

use std::any::Any;

use super::{AnyIndex, ByType, Entities, Links, Paged, Rows, Slot, Stamps, Tables};
use crate::component::{Component, Info};
use crate::entity::Entity;
use crate::sort::sort_by_key;

/// Unsafe code relies on these holding whenever user code runs:
///
/// - An occupied slot's `table` and `row` name a row whose entry in `Table::entities` is that slot, and
///   every entry there is an occupied slot that names it.
/// - Each field of a table has exactly as many rows as the table has entities.
/// - A sparse field has rows only at occupied slots.
pub struct Store {
    pub(crate) entities: Entities,
    pub(crate) tables: Tables,
    pub(crate) sparse: ByType<Paged>,
    pub(crate) links: Vec<Links>,
    pub(crate) indexes: Vec<(&'static Info, Box<dyn AnyIndex>)>,
    /// The tracked types that have been stored here.
    pub(crate) tracked: Vec<&'static Info>,
}

impl Store {
    /// A store whose entity indices start at `first`.
    pub(crate) fn new(first: u32) -> Self {
        Self {
            entities: Entities::new(first),
            tables: Tables::new(),
            sparse: ByType::new(),
            links: Vec::new(),
            indexes: Vec::new(),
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
            indexes: Vec::new(),
            tracked: self.tracked.clone(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.tables.tables.iter().map(|table| table.entities.len()).sum()
    }

    /// Every entity, in the order of visits.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Entity> {
        let slots = self.tables.live().iter().flat_map(|&table| self.tables.tables[table as usize].entities.iter());
        slots.map(|&slot| self.entities.occupant(slot))
    }

    /// Where an entity's `T` is, with the stamps and the row to touch before writing it.
    #[inline(always)]
    fn find<T: Component>(&self, entity: Entity) -> Option<(*mut T, &Stamps, usize)> {
        // A slot that is not occupied has no table and no sparse rows.
        let (id, slot) = (Info::id_of::<T>(), self.entities.slot(entity)?);
        if const { T::SPEC.traits.sparse } {
            let column = &self.sparse.by_id(id)?.values;
            Some((column.rows().find(entity.slot(), size_of::<T>())?.cast(), column.stamps(), entity.slot()))
        } else {
            let (column, row) = (&self.tables.field_by_id(id, slot.table)?.values, slot.row as usize);
            // SAFETY: an occupied slot's row exists in every field of its table, and this field holds `T`s.
            Some((unsafe { column.rows().as_ptr().cast::<T>().add(row) }, column.stamps(), row))
        }
    }

    #[inline(always)]
    pub(crate) fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        // SAFETY: `find` returns a `T`. Writers through a shared world are checked for conflicts. A query's errors
        // read a `Name` without declaring it, which is sound because no query can write one.
        self.find(entity).map(|(value, ..)| unsafe { &*value })
    }

    #[inline(always)]
    pub(crate) fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        let (value, stamps, row) = self.find::<T>(entity)?;
        stamps.touch_row(row, const { T::SPEC.traits.tracking.is_some() });
        // SAFETY: as in `get`, and the borrow is exclusive.
        Some(unsafe { &mut *value })
    }

    pub(crate) fn get_any(&self, info: &Info, entity: Entity) -> Option<&dyn Any> {
        let slot = self.entities.locate(entity)?;
        if info.sparse {
            self.sparse.get(info)?.values.get_any(entity.slot())
        } else {
            self.tables.field(info, slot.table)?.values.get_any(slot.row as usize)
        }
    }

    /// Whether a component is enabled; `None` if the entity lacks it.
    #[inline]
    pub(crate) fn is_enabled(&self, info: &Info, entity: Entity) -> Option<bool> {
        let slot = self.entities.slot(entity)?;
        if info.sparse {
            let field = self.sparse.get(info)?;
            field.values.rows().contains(entity.slot()).then(|| field.is_enabled(entity.slot()))
        } else {
            Some(self.tables.field(info, slot.table)?.is_enabled(slot.row as usize))
        }
    }

    /// `None` if the entity lacks the component. `sparse` repeats `info`.
    pub(crate) fn set_enabled(&mut self, info: &Info, sparse: bool, entity: Entity, enabled: bool) -> Option<()> {
        self.set_enabled_by_id(info.id, sparse, entity, enabled)
    }

    #[inline(always)]
    pub(crate) fn set_enabled_by_id(&mut self, id: u32, sparse: bool, entity: Entity, enabled: bool) -> Option<()> {
        let slot = self.entities.slot(entity)?;
        if sparse {
            let field = self.sparse.by_id_mut(id).filter(|field| field.values.rows().contains(entity.slot()))?;
            field.set_enabled(entity.slot(), enabled);
        } else {
            self.tables.field_again(id, slot.table)?.set_enabled(slot.row as usize, enabled);
        }
        Some(())
    }

    /// A living entity's components, sorted by name, and whether each is enabled.
    pub(crate) fn components(&self, entity: Entity, slot: Slot) -> Vec<(&'static Info, bool)> {
        let (row, index) = (slot.row as usize, entity.slot());
        let dense = self.tables.fields_of(slot.table).iter().map(|field| (field.info, field.is_enabled(row)));
        let sparse = self.sparse.fields.iter().filter(|field| field.values.rows().contains(index));
        let all = dense.chain(sparse.map(|field| (field.info, field.is_enabled(index))));
        let mut components: Vec<_> = all.filter(|(info, _)| !info.hidden).collect();
        sort_by_key(&mut components, |&(info, _)| (&info.name, info.path));
        components
    }

    #[inline]
    pub(crate) fn links(&self, info: &Info) -> Option<&Links> {
        self.links.iter().find(|links| links.info == info)
    }

    #[inline]
    pub(crate) fn links_mut(&mut self, info: &'static Info) -> &mut Links {
        match self.links.iter().position(|links| links.info == info) {
            Some(at) => &mut self.links[at],
            None => self.links.push_mut(Links::new(info)),
        }
    }

    pub(crate) fn index(&self, info: &Info) -> Option<&dyn AnyIndex> {
        self.indexes.iter().find(|index| index.0 == info).map(|index| &*index.1)
    }

    /// Makes an indexed type's index agree with what these slots hold. It calls the type's `Hash` and `Clone`.
    pub(crate) fn reindex(&mut self, info: &'static Info, slots: impl IntoIterator<Item = usize>) {
        let (Some(new_index), Some(field)) = (info.index, self.sparse.get(info)) else { return };
        let index = match self.indexes.iter().position(|index| index.0 == info) {
            Some(at) => &mut self.indexes[at].1,
            None => &mut self.indexes.push_mut((info, new_index())).1,
        };
        slots.into_iter().for_each(|slot| index.set(slot as u32, field.values.get_any(slot)));
    }
}
