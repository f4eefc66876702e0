//! A store that is put together from a file, out of everyone's sight, and checked as it grows.
//!
//! Nothing that comes in is trusted. A loader that has refused something is only good for dropping.

use std::mem;
use std::num::NonZeroU32;

use super::{Losses, Shaped, Values};
use crate::base::{Entity, Row, SlotIndex};
use crate::column::bits::{self, BLOCK};
use crate::column::{AnyVec, Rows};
use crate::component::{Info, Shape};
use crate::store::{ComponentColumn, Slot, Store};

/// One component's values for a list of slots.
pub(crate) struct Loaded {
    pub info: &'static Info,
    pub values: AnyVec,
    /// The places in the list whose values are disabled.
    pub disabled: Vec<u32>,
    /// A tracked type's kept copies and marks. Without them its rows count as new.
    pub companions: Option<[AnyVec; 2]>,
}

/// What is wrong with the data.
pub(crate) type Flaw = String;

/// Builds a store from the contents of a save.
pub(crate) struct StoreLoader {
    /// Whether a table was refused, and may have been left with columns of different lengths.
    broken: bool,
    store: Store,
    /// The sparse components, which wait until every entity has its row.
    waiting: Vec<(Vec<u32>, Loaded)>,
}

impl StoreLoader {
    /// A loader whose store can replace `old`, with a vacant slot for each generation.
    pub fn new(old: &Store, generations: &[NonZeroU32]) -> Self {
        let mut store = old.blank();
        let entities = &mut store.entities;
        entities.check_room(generations.len());
        entities.slots.extend_with(generations.len(), |at| Slot::vacant(generations[at]));
        // Mark every slot as newly born, so that restoring an earlier snapshot does not hand a loaded entity's transient
        // components to an older entity with the same id.
        entities.loaded.push(entities.restores + 1);
        Self { broken: false, store, waiting: Vec::new() }
    }

    /// The id that a slot has or will give out next.
    pub fn entity(&self, slot: u32) -> Option<Entity> {
        self.store
            .entities
            .slots
            .get(slot as usize)
            .map(|&state| self.store.entities.handles().of(SlotIndex(slot), state))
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
        let was_broken = mem::replace(&mut self.broken, true);
        let Store { entities, tables, .. } = &mut self.store;
        let table = tables.table_of(shape.infos.into_iter().filter(|info| !info.sparse).collect());
        let first = tables[table].entities.len();
        for (row, &slot) in (first..).zip(slots) {
            match entities.slots.get(slot as usize) {
                None => return Err(format!("it lists entity index {slot}, which it does not have")),
                Some(state) if state.is_occupied() => {
                    return Err(format!("it lists entity {} twice", entities.occupant(SlotIndex(slot))));
                }
                Some(_) => entities.place(SlotIndex(slot), table, Row::new(row)),
            }
        }
        tables.join(table).extend_with(slots.len(), |at| SlotIndex(slots[at]));
        for column in columns {
            if column.info.sparse {
                self.add_sparse(slots.to_vec(), column);
                continue;
            }
            let info = column.check(slots.len())?;
            let mut lists = [column.values].into_iter().chain(column.companions.into_iter().flatten());
            for info in info.with_companions() {
                let column = self.store.tables.column_mut(info, table).expect("the table was made for it");
                match lists.next() {
                    Some(list) => list.append_to(&mut column.values),
                    None => (first..first + slots.len()).for_each(|row| column.values.put_blank(row)),
                }
            }
            let stored = self.store.tables.column_mut(info, table).expect("the table was made for it");
            column.disabled.iter().for_each(|&at| stored.set_enabled(first + at as usize, false));
            self.note(info);
        }
        self.broken = was_broken;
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
            let entity = store.entities.occupant(SlotIndex(slot));
            if sorted.get(at + 1) == Some(&slot) || store.is_enabled(info, entity).is_some() {
                return Err(format!("it gives {info} to entity {entity} twice"));
            }
        }
        let mut lost = Values::default();
        let mut losses = Losses::new(&mut lost);
        if info.sparse {
            let mut lists = [column.values].into_iter().chain(column.companions.into_iter().flatten());
            for info in info.with_companions() {
                slots.iter().for_each(|&slot| _ = store.sparse_for(info, SlotIndex(slot)));
                let column = store.sparse.get_or_add(info, &store.tables.watches);
                match lists.next() {
                    Some(list) => list.drain(|at, value| {
                        column.put(slots[at] as usize, value, true, Entity::PLACEHOLDER, &mut losses);
                    }),
                    None => slots.iter().for_each(|&slot| column.values.put_blank(slot as usize)),
                }
            }
        } else {
            // The type was sparse when it was saved.
            column.values.drain(|at, value| {
                let mut bundle = Values::default();
                bundle.push_owned(info, value, true);
                store.insert(store.entities.occupant(SlotIndex(slots[at])), Shaped::new(bundle), &mut losses);
            });
        }
        for at in column.disabled {
            store.set_enabled(info, store.entities.occupant(SlotIndex(slots[at as usize])), false);
        }
        self.note(info);
        if info.edges.is_some() {
            return self.store.load_edges(info, slots);
        }
        self.link(info, slots)
    }

    fn link(&mut self, info: &'static Info, sources: &[u32]) -> Result<(), Flaw> {
        let (Some(relation), store) = (info.relation, &mut self.store) else { return Ok(()) };
        for &slot in sources {
            let source = store.entities.occupant(SlotIndex(slot));
            let target = (relation.target)(store.get_any(info, source).expect("just given"));
            if store.entities.locate(target).is_none() {
                return Err(format!("{info} of entity {source} points at {target}, which is not alive"));
            }
            let links = store.links_mut(info);
            if relation.acyclic && links.is_under(target.slot(), source.slot()) {
                return Err(format!("{info} makes entity {source} its own ancestor"));
            }
            store.link(info, source.slot(), target.slot());
        }
        Ok(())
    }

    /// The store, whose invariants hold. `free` lists the vacant slots to use again.
    pub fn finish(mut self, free: &[u32]) -> Result<Store, Flaw> {
        assert!(!self.broken, "the loader has refused a table");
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
        entities.free.extend_with(free.len(), |at| SlotIndex(free[at]));
        Ok(self.store)
    }
}

impl Loaded {
    fn check(&self, rows: usize) -> Result<&'static Info, Flaw> {
        let mut lists = [&self.values].into_iter().chain(self.companions.iter().flatten());
        let fits = lists.all(|list| list.len() == rows) && self.disabled.iter().all(|&at| (at as usize) < rows);
        assert!(self.info.is_state() && (self.companions.is_none() || self.info.companions.is_some()));
        if fits { Ok(self.info) } else { Err(format!("the rows of {} do not match its entities", self.info)) }
    }
}

fn succeed_columns<R: Rows>(new: &mut [ComponentColumn<R>], old: &mut [ComponentColumn<R>]) {
    for (new, old) in new.iter_mut().zip(old) {
        assert!(new.info == old.info);
        new.values.succeed(&mut old.values);
        if let (Some(new), Some(old)) = (&mut new.mask, &mut old.mask) {
            new.succeed(old);
        }
    }
}

impl Store {
    /// Puts a loaded store in the place of this one, and returns what was there. It calls no user code.
    ///
    /// A loaded store has this one's tables, columns and links under the same ids, so snapshots stay usable.
    pub(crate) fn replace(&mut self, mut new: Self) -> Self {
        assert!(new.tables.extends(self.tables.layout()) && new.sparse.columns.len() >= self.sparse.columns.len());
        new.entities.slots.succeed(&mut self.entities.slots);
        new.entities.free.succeed(&mut self.entities.free);
        new.entities.births.succeed(&mut self.entities.births);
        new.entities.loaded.succeed(&mut self.entities.loaded);
        for (new, old) in new.tables.tables.iter_mut().zip(&mut self.tables.tables) {
            new.entities.succeed(&mut old.entities);
        }
        for (new, old) in new.links.iter_mut().zip(&mut self.links) {
            new.list.succeed(&mut old.list);
        }
        succeed_columns(&mut new.tables.columns, &mut self.tables.columns);
        succeed_columns(&mut new.sparse.columns, &mut self.sparse.columns);
        new.entities.restores += 1;
        mem::replace(self, new)
    }
}
