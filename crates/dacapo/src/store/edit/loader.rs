//! A store that is put together from a file, out of everyone's sight, and checked as it grows.
//!
//! Nothing that comes in is trusted. A draft that has refused something is only good for dropping.
#![allow(unsafe_code)]

use std::mem;
use std::num::NonZeroU32;

use super::bits::{self, BLOCK};
use super::{Column, Field, Losses, NONE, Pile, Rows, Slot, Store, Values};
use crate::component::{Info, Shape};
use crate::entity::Entity;

/// One component's values for a list of slots.
pub(crate) struct Loaded {
    pub info: &'static Info,
    pub values: Pile,
    /// The places in the list whose values are disabled.
    pub disabled: Vec<u32>,
    /// A tracked type's kept copies and marks. Without them its rows count as new.
    pub companions: Option<[Pile; 2]>,
}

/// What is wrong with the data.
pub(crate) type Flaw = String;

pub(crate) struct Draft {
    store: Store,
    /// The sparse components, which wait until every entity has its row.
    waiting: Vec<(Vec<u32>, Loaded)>,
}

impl Draft {
    /// A draft that can replace `old`, with a vacant slot for each generation.
    pub fn new(old: &Store, generations: &[NonZeroU32]) -> Self {
        let mut store = old.blank();
        let entities = &mut store.entities;
        entities.check_room(generations.len());
        entities.slots.extend_with(generations.len(), |at| Slot { generation: generations[at], table: NONE, row: 0 });
        // To the transients of an earlier snapshot, these are all strangers.
        entities.births.pad(generations.len(), entities.restores + 1);
        Self { store, waiting: Vec::new() }
    }

    /// The id that a slot has or will give out next.
    pub fn entity(&self, slot: u32) -> Option<Entity> {
        self.store.entities.slots.get(slot as usize).map(|&state| self.store.entities.handles().of(slot, state))
    }

    /// Puts an entity in each of `slots`, with these components.
    pub fn add_table(&mut self, slots: &[u32], columns: Vec<Loaded>) -> Result<(), Flaw> {
        if slots.is_empty() {
            return Err("a table has no rows".into());
        }
        let shape = Shape::uncached(columns.iter().map(|column| column.info).collect());
        if let Some(info) = shape.duplicate {
            return Err(format!("a table holds {info} twice"));
        }
        let Store { entities, tables, .. } = &mut self.store;
        let table = tables.table_of(shape.infos.into_iter().filter(|info| !info.sparse).collect());
        let first = tables.tables[table as usize].entities.len();
        for (row, &slot) in (first..).zip(slots) {
            match entities.slots.get(slot as usize) {
                None => return Err(format!("it lists entity index {slot}, which it does not have")),
                Some(state) if state.is_occupied() => {
                    return Err(format!("it lists entity {} twice", entities.occupant(slot)));
                }
                Some(_) => entities.place(slot as usize, table, row),
            }
        }
        tables.join(table).extend_with(slots.len(), |at| slots[at]);
        for column in columns {
            if column.info.sparse {
                self.add_sparse(slots.to_vec(), column);
                continue;
            }
            let info = column.check(slots.len())?;
            let mut piles = [column.values].into_iter().chain(column.companions.into_iter().flatten());
            for info in info.with_companions() {
                let field = self.store.tables.field_mut(info, table).expect("the table was made for it");
                match piles.next() {
                    Some(pile) => pile.append_to(field),
                    None => (first..first + slots.len()).for_each(|row| field.put_blank(row)),
                }
            }
            let field = self.store.tables.field_mut(info, table).expect("the table was made for it");
            column.disabled.iter().for_each(|&at| field.set_enabled(first + at as usize, false));
            self.note(info);
        }
        Ok(())
    }

    /// Gives one more component to the entity in each of `slots`. For a relation, `slots` are in the order
    /// that each target's sources will have.
    pub fn add_sparse(&mut self, slots: Vec<u32>, column: Loaded) {
        self.waiting.push((slots, column));
    }

    fn note(&mut self, info: &'static Info) {
        if info.tracking.is_some() {
            self.store.note_tracked(info);
        }
    }

    fn scatter(&mut self, slots: &[u32], column: Loaded) -> Result<(), Flaw> {
        let (info, store) = (column.check(slots.len())?, &mut self.store);
        let mut sorted = slots.to_vec();
        sorted.sort_unstable();
        for (at, &slot) in sorted.iter().enumerate() {
            if !store.entities.slots.get(slot as usize).is_some_and(|slot| slot.is_occupied()) {
                return Err(format!("it gives {info} to entity index {slot}, which is not alive"));
            }
            let entity = store.entities.occupant(slot);
            if sorted.get(at + 1) == Some(&slot) || store.is_enabled(info, entity).is_some() {
                return Err(format!("it gives {info} to entity {entity} twice"));
            }
        }
        let mut losses = Losses { values: &mut Values::default(), all: false };
        if info.sparse {
            let mut piles = [column.values].into_iter().chain(column.companions.into_iter().flatten());
            for info in info.with_companions() {
                let field = store.sparse.get_or_add(info);
                match piles.next() {
                    Some(pile) => pile.deal(info, |at, part| {
                        // SAFETY: `deal` gives parts of `info`'s type, which is the field's.
                        unsafe { field.put(slots[at] as usize, &part, Entity::PLACEHOLDER, &mut losses) };
                    }),
                    None => slots.iter().for_each(|&slot| field.put_blank(slot as usize)),
                }
            }
        } else {
            // The type was sparse when it was saved.
            let shape = Shape::uncached(vec![info]);
            column.values.deal(info, |at, part| {
                let mut value = Values::default();
                super::Sink::put(&mut value, part);
                let (entity, slot) = (store.entities.occupant(slots[at]), store.entities.slots[slots[at] as usize]);
                store.insert(entity, slot, &shape, value, &mut losses);
            });
        }
        for at in column.disabled {
            store.set_enabled(info, info.sparse, store.entities.occupant(slots[at as usize]), false);
        }
        self.note(info);
        self.store.reindex(info, slots.iter().map(|&slot| slot as usize));
        self.link(info, slots)
    }

    fn link(&mut self, info: &'static Info, sources: &[u32]) -> Result<(), Flaw> {
        let (Some(relation), store) = (info.relation, &mut self.store) else { return Ok(()) };
        for &slot in sources {
            let source = store.entities.occupant(slot);
            let target = (relation.target)(store.get_any(info, source).expect("just given"));
            if store.entities.locate(target).is_none() {
                return Err(format!("{info} of entity {source} points at {target}, which is not alive"));
            }
            let links = store.links_mut(info);
            if relation.acyclic && links.is_under(target.slot() as u32, slot) {
                return Err(format!("{info} makes entity {source} its own ancestor"));
            }
            links.attach(slot, target.slot() as u32);
        }
        Ok(())
    }

    /// The store, whose invariants hold. `free` lists the vacant slots to use again.
    pub fn finish(mut self, free: &[u32]) -> Result<Store, Flaw> {
        for (slots, column) in mem::take(&mut self.waiting) {
            self.scatter(&slots, column)?;
        }
        let entities = &mut self.store.entities;
        let mut listed = vec![0_u64; entities.slots.len().div_ceil(BLOCK)];
        for slot in free.iter().map(|&slot| slot as usize) {
            if entities.slots.get(slot).is_none_or(|slot| slot.is_occupied()) || bits::get(&listed, slot) {
                return Err(format!(
                    "it lists entity index {slot} as free, though it is in use, unknown or listed already"
                ));
            }
            listed[slot / BLOCK] |= 1 << (slot % BLOCK);
        }
        entities.free.extend_with(free.len(), |at| free[at]);
        Ok(self.store)
    }
}

impl Loaded {
    fn check(&self, rows: usize) -> Result<&'static Info, Flaw> {
        let mut piles = [&self.values].into_iter().chain(self.companions.iter().flatten());
        let fits = piles.all(|pile| pile.len() == rows) && self.disabled.iter().all(|&at| (at as usize) < rows);
        assert!(self.info.is_state() && (self.companions.is_none() || self.info.companions.is_some()));
        if fits { Ok(self.info) } else { Err(format!("the rows of {} do not match its entities", self.info)) }
    }
}

impl<R: Rows> Column<R> {
    /// Takes over the past of the column that this one replaces, so that its observers see every row as written.
    fn succeed(&mut self, old: &mut Self) {
        mem::swap(&mut self.stamps, &mut old.stamps);
        mem::swap(&mut self.base, &mut old.base);
        (self.base_seen, self.settled) = (old.base_seen, old.settled);
        self.stamps.touch_all();
    }
}

fn succeed_fields<R: Rows>(new: &mut [Field<R>], old: &mut [Field<R>]) {
    for (new, old) in new.iter_mut().zip(old) {
        assert!(new.info == old.info);
        new.values.succeed(&mut old.values);
        if let (Some(new), Some(old)) = (&mut new.mask, &mut old.mask) {
            new.column_mut().succeed(old.column_mut());
        }
    }
}

impl Store {
    /// Puts a finished draft of this store in its place, and returns what was there. It calls no user code.
    ///
    /// A draft has the store's tables, fields and links under the same ids, so snapshots stay usable.
    pub(crate) fn replace(&mut self, mut new: Self) -> Self {
        assert!(
            new.tables.tables.len() >= self.tables.tables.len() && new.sparse.fields.len() >= self.sparse.fields.len()
        );
        new.entities.slots.column_mut().succeed(self.entities.slots.column_mut());
        new.entities.free.column_mut().succeed(self.entities.free.column_mut());
        new.entities.births.column_mut().succeed(self.entities.births.column_mut());
        for (new, old) in new.tables.tables.iter_mut().zip(&mut self.tables.tables) {
            new.entities.column_mut().succeed(old.entities.column_mut());
        }
        for (new, old) in new.links.iter_mut().zip(&mut self.links) {
            new.list.column_mut().succeed(old.list.column_mut());
        }
        succeed_fields(&mut new.tables.fields, &mut self.tables.fields);
        succeed_fields(&mut new.sparse.fields, &mut self.sparse.fields);
        mem::replace(self, new)
    }
}
