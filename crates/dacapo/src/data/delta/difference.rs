//! What differs between two snapshots, found by looking only at the rows that they do not share.

use std::collections::BTreeSet;

use super::visible::{Visible, links_of};
use crate::base::{SlotIndex, sort_by_key};
use crate::column::ColumnSnapshot;
use crate::column::bits::{self, rows_of};
use crate::data::recorded::{SLOTS, rewritten};
use crate::data::registry::entry::{Entry, Role};
use crate::store::{Address, Series};
use crate::{Entity, World};

/// One change that a receiver must be told of. A type is given by its index in the sender's list.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    Left(Entity),
    Entered(Entity),
    /// It was added, written, switched or removed.
    Component(usize, Entity),
    /// The sources of this target were put in another order.
    Order(usize, Entity),
    Resource(usize),
}

/// The changes that take a receiver from `old`, or from nothing, to `new`.
pub(super) fn changes(world: &World, types: &[Entry], old: Option<&Visible>, new: &Visible) -> Vec<Change> {
    let mut search =
        ChangeSearch { world, types, old: old.unwrap_or(new), new, found: Vec::new(), scratch: [vec![], vec![]] };
    if old.is_none() {
        let slots = (0..new.slot_blocks()).flat_map(|block| rows_of(block, new.chosen(block)));
        search.enter(&slots.filter_map(|slot| Some(new.occupant(slot)?.0)).collect::<Vec<_>>());
        let held =
            |&at: &usize| types[at].role == Role::Resource && new.snapshot.resource(world, types[at].info).is_some();
        search.found.extend((0..types.len()).filter(held).map(Change::Resource));
        return search.found;
    }
    search.slots();
    for (type_at, entry) in types.iter().enumerate() {
        match entry.role {
            Role::Component if entry.info.sparse => search.sparse(type_at),
            Role::Component => search.tables(type_at),
            _ => search.resource(type_at),
        }
        if let Some(links) = links_of(world, entry.info) {
            search.order(type_at, links);
        }
    }
    search.found
}

/// A comparison of two snapshots, and the changes that it has found.
struct ChangeSearch<'a> {
    world: &'a World,
    types: &'a [Entry],
    old: &'a Visible,
    new: &'a Visible,
    found: Vec<Change>,
    scratch: [Vec<u8>; 2],
}

impl<'a> ChangeSearch<'a> {
    /// The rows of a column that the two snapshots do not share, by block.
    fn unshared(&self, address: Address) -> impl Iterator<Item = (usize, u64)> + use<> {
        ColumnSnapshot::difference(self.old.column(address), self.new.column(address)).into_iter()
    }

    /// Which of `rows` in a block hold a value in only one snapshot, or a different one in each.
    fn unlike(&mut self, type_at: usize, values: Address, block: usize, rows: u64) -> u64 {
        rewritten(
            &self.types[type_at],
            [self.old, self.new].map(|side| side.column(values)),
            (block, rows),
            &mut self.scratch,
        )
    }

    /// The rows whose enabled bit differs.
    fn switched(&self, mask: Address) -> impl Iterator<Item = usize> + use<'a> {
        let (old, new) = (self.old, self.new);
        let words = self.unshared(mask).flat_map(|(block, rows)| rows_of(block, rows));
        words.flat_map(move |word| rows_of(word, old.snapshot.disabled(mask, word) ^ new.snapshot.disabled(mask, word)))
    }

    fn components(&self) -> impl Iterator<Item = (usize, &'a Entry)> + use<'a> {
        self.types.iter().enumerate().filter(|(_, entry)| entry.role == Role::Component)
    }

    fn enter(&mut self, entities: &[Entity]) {
        self.found.extend(entities.iter().copied().map(Change::Entered));
        for (type_at, entry) in self.components() {
            let holders = entities
                .iter()
                .filter(|&&entity| self.new.snapshot.component(self.world, entry.info, entity).is_some());
            self.found.extend(holders.map(|&entity| Change::Component(type_at, entity)));
        }
    }

    /// Finds the entities that came or went, and compares those whose rows moved.
    fn slots(&mut self) {
        let (old, new) = (self.old, self.new);
        let (mut blocks, mut entered): (Vec<_>, _) = (self.unshared(SLOTS).collect(), Vec::new());
        if old.is_filtered() || new.is_filtered() {
            blocks.extend(
                (0..new.slot_blocks()).filter(|&block| old.chosen(block) != new.chosen(block)).map(|block| (block, !0)),
            );
            sort_by_key(&mut blocks, |&(block, rows)| (block, !rows));
            blocks.dedup_by_key(|&mut (block, _)| block);
        }
        for index in
            blocks.into_iter().flat_map(|(block, rows)| rows_of(block, rows & (old.chosen(block) | new.chosen(block))))
        {
            match (old.occupant(index), new.occupant(index)) {
                (Some((before, from)), Some((entity, to))) if before == entity => {
                    if (from.table, from.row) != (to.table, to.row) {
                        self.moved(entity);
                    }
                }
                (before, now) => {
                    self.found.extend(before.map(|(entity, _)| Change::Left(entity)));
                    entered.extend(now.map(|(entity, _)| entity));
                }
            }
        }
        self.enter(&entered);
    }

    fn moved(&mut self, entity: Entity) {
        for (type_at, entry) in self.components().filter(|(_, entry)| !entry.info.sparse) {
            let same = match [self.old, self.new].map(|side| side.snapshot.component(self.world, entry.info, entity)) {
                [Some(old), Some(new)] => old.1 == new.1 && entry.alike(old.0, new.0, &mut self.scratch),
                [old, new] => old.is_none() && new.is_none(),
            };
            if !same {
                self.found.push(Change::Component(type_at, entity));
            }
        }
    }

    /// Compares the rows of a type that have the same entity in both snapshots.
    fn tables(&mut self, type_at: usize) {
        let (world, old, new) = (self.world, self.old, self.new);
        for (table, &home) in world.state.tables().column_ids(self.types[type_at].info.id).iter().enumerate() {
            let Some(owners) = new.column((Series::TableEntities, table)).filter(|_| home.some().is_some()) else {
                continue;
            };
            let values = (Series::TableValues, home.index());
            let mut rows: Vec<_> = self.switched((Series::TableMasks, home.index())).collect();
            for (block, unshared) in self.unshared(values) {
                let mut shown = 0;
                owners.for_each_piece(block, unshared, |slots| {
                    let is_hidden =
                        |&row: &usize| slots.value::<SlotIndex>(row).is_some_and(|slot| !new.is_chosen(slot.index()));
                    let hidden = bits::ones(if new.is_filtered() { slots.rows() } else { 0 }).filter(is_hidden);
                    shown |= hidden.fold(slots.rows(), |word, row| word & !(1 << row));
                });
                rows_of(block, self.unlike(type_at, values, block, shown)).for_each(|row| rows.push(row));
            }
            let stayed = |row: usize| {
                let slot = owners.get::<SlotIndex>(row)?.index();
                let (entity, was) = old.occupant(slot)?;
                (was.table.index() == table && was.row.index() == row).then_some(Change::Component(type_at, entity))
            };
            self.found.reserve(rows.len());
            rows.into_iter().filter_map(stayed).for_each(|change| self.found.push(change));
        }
    }

    fn sparse(&mut self, type_at: usize) {
        let place = self.world.state.sparse().place(self.types[type_at].info);
        let values = (Series::SparseValues, place);
        let mut slots: Vec<_> = self.switched((Series::SparseMasks, place)).collect();
        for (block, rows) in self.unshared(values) {
            slots.extend(rows_of(block, self.unlike(type_at, values, block, rows & self.new.chosen(block))));
        }
        // An entity that has entered is sent whole, so only those of the old snapshot can have changes here.
        let stayed = slots.into_iter().filter_map(|slot| self.old.occupant(slot));
        self.found.extend(stayed.map(|(entity, _)| Change::Component(type_at, entity)));
    }

    fn resource(&mut self, type_at: usize) {
        let values = (Series::Resources, self.world.resources.place(self.types[type_at].info));
        if self.unshared(values).next().is_some() && self.unlike(type_at, values, 0, 1) != 0 {
            self.found.push(Change::Resource(type_at));
        }
    }

    /// Finds the targets whose sources are in a new order. One that gains a source needs no entry.
    fn order(&mut self, type_at: usize, links: Address) {
        let (old, new, mut targets) = (self.old, self.new, BTreeSet::new());
        for slot in self.unshared(links).flat_map(|(block, rows)| rows_of(block, rows)) {
            let (before, now) = (old.link(links, SlotIndex::new(slot)), new.link(links, SlotIndex::new(slot)));
            targets.extend((before.first != now.first).then_some(SlotIndex::new(slot)));
            targets.extend((before.next != now.next).then_some(now.target));
        }
        for (target, _) in targets.into_iter().filter_map(|target| new.occupant(target.index())) {
            let before = old.sources(links, target.slot()).filter(|&source| new.shows(source));
            if !new.sources(links, target.slot()).filter(|&source| old.shows(source)).eq(before) {
                self.found.push(Change::Order(type_at, target));
            }
        }
    }
}
