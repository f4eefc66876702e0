//! What differs between two snapshots, found by looking only at the blocks that they do not share.

use std::any::Any;
use std::collections::BTreeSet;
use std::ptr;

use super::visible::{Visible, links_of};
use crate::data::entry::{Entry, Role};
use crate::data::recorded::SLOTS;
use crate::sort::sort_by_key;
use crate::storage::bits::{self, BLOCK};
use crate::storage::{Frozen, NONE};
use crate::world::{Address, Series};
use crate::{Entity, World};

/// Something to tell the receiver. A type is given by its place in the sender's list.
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

/// Whether two values would have the same checksum. One that cannot be written equals nothing.
pub(super) fn alike(entry: &Entry, one: &dyn Any, other: &dyn Any, [ours, theirs]: &mut [Vec<u8>; 2]) -> bool {
    ours.clear();
    theirs.clear();
    (entry.ops.hash.one)(one, ours).is_ok() && (entry.ops.hash.one)(other, theirs).is_ok() && ours == theirs
}

/// All that takes a receiver from `old`, or from nothing, to `new`.
pub(super) fn changes(world: &World, types: &[Entry], old: Option<&Visible>, new: &Visible) -> Vec<Change> {
    let mut search =
        Search { world, types, old: old.unwrap_or(new), new, found: Vec::new(), scratch: [vec![], vec![]] };
    if old.is_none() {
        let slots = (0..new.slot_blocks()).flat_map(|block| rows_of(block, new.chosen(block)));
        search.enter(&slots.filter_map(|slot| Some(new.occupant(slot)?.0)).collect::<Vec<_>>());
        let held =
            |&at: &usize| types[at].role == Role::Resource && new.snapshot.resource(world, types[at].info).is_some();
        search.found.extend((0..types.len()).filter(held).map(Change::Resource));
        return search.found;
    }
    search.slots();
    for (kind, entry) in types.iter().enumerate() {
        match entry.role {
            Role::Component if entry.info.sparse => search.sparse(kind),
            Role::Component => search.tables(kind),
            _ => search.resource(kind),
        }
        if let Some(links) = links_of(world, entry.info) {
            search.order(kind, links);
        }
    }
    search.found
}

fn rows_of(block: usize, rows: u64) -> impl Iterator<Item = usize> {
    bits::ones(rows).map(move |row| block * BLOCK + row)
}

struct Search<'a> {
    world: &'a World,
    types: &'a [Entry],
    old: &'a Visible,
    new: &'a Visible,
    found: Vec<Change>,
    scratch: [Vec<u8>; 2],
}

impl<'a> Search<'a> {
    /// The blocks of a column that the two snapshots do not share.
    fn unshared(&self, address: Address) -> impl Iterator<Item = usize> + use<'a> {
        let (old, new) = (self.old.column(address), self.new.column(address));
        let shared = old.map(ptr::from_ref) == new.map(ptr::from_ref);
        let extent = if shared { 0 } else { old.map_or(0, Frozen::extent).max(new.map_or(0, Frozen::extent)) };
        (0..extent.div_ceil(BLOCK * BLOCK)).flat_map(move |group| rows_of(group, Frozen::difference(old, new, group)))
    }

    /// Which of `rows` in a block hold a value in only one snapshot, or a different one in each.
    fn unlike(&mut self, kind: usize, values: Address, block: usize, rows: u64) -> u64 {
        let block_of = |side: &'a Visible| side.column(values)?.block(block);
        match [block_of(self.old), block_of(self.new)] {
            [Some(old), Some(new)] => {
                let differing = (self.types[kind].ops.unlike)(old, new, rows, &mut self.scratch);
                differing | (old.rows() ^ new.rows()) & rows
            }
            [old, new] => old.or(new).map_or(0, |block| block.rows()) & rows,
        }
    }

    /// The rows whose enabled bit differs.
    fn switched(&self, mask: Address) -> impl Iterator<Item = usize> + use<'a> {
        let (old, new) = (self.old, self.new);
        let words = self.unshared(mask).flat_map(|block| rows_of(block, !0));
        words.flat_map(move |word| rows_of(word, old.snapshot.disabled(mask, word) ^ new.snapshot.disabled(mask, word)))
    }

    fn components(&self) -> impl Iterator<Item = (usize, &'a Entry)> + use<'a> {
        self.types.iter().enumerate().filter(|(_, entry)| entry.role == Role::Component)
    }

    fn enter(&mut self, entities: &[Entity]) {
        self.found.extend(entities.iter().copied().map(Change::Entered));
        for (kind, entry) in self.components() {
            let holders = entities
                .iter()
                .filter(|&&entity| self.new.snapshot.component(self.world, entry.info, entity).is_some());
            self.found.extend(holders.map(|&entity| Change::Component(kind, entity)));
        }
    }

    /// Finds the entities that came or went, and compares those whose rows moved.
    fn slots(&mut self) {
        let (old, new) = (self.old, self.new);
        let (mut blocks, mut entered): (Vec<_>, _) = (self.unshared(SLOTS).collect(), Vec::new());
        if old.is_filtered() || new.is_filtered() {
            blocks.extend((0..new.slot_blocks()).filter(|&block| old.chosen(block) != new.chosen(block)));
            sort_by_key(&mut blocks, |&block| block);
            blocks.dedup();
        }
        for index in blocks.into_iter().flat_map(|block| rows_of(block, old.chosen(block) | new.chosen(block))) {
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
        for (kind, entry) in self.components().filter(|(_, entry)| !entry.info.sparse) {
            let same = match [self.old, self.new].map(|side| side.snapshot.component(self.world, entry.info, entity)) {
                [Some(old), Some(new)] => old.1 == new.1 && alike(entry, old.0, new.0, &mut self.scratch),
                [old, new] => old.is_none() && new.is_none(),
            };
            if !same {
                self.found.push(Change::Component(kind, entity));
            }
        }
    }

    /// Compares the rows of a type that have the same entity in both snapshots.
    fn tables(&mut self, kind: usize) {
        let (world, old, new) = (self.world, self.old, self.new);
        for (table, &home) in world.state.tables.homes(self.types[kind].info).iter().enumerate() {
            let Some(owners) = new.column((Series::TableEntities, table)).filter(|_| home != NONE) else { continue };
            let values = (Series::TableValues, home as usize);
            let mut rows: Vec<_> = self.switched((Series::TableMasks, home as usize)).collect();
            for block in self.unshared(values) {
                let Some(slots) = owners.block(block) else { continue };
                let mut shown = slots.rows();
                if new.is_filtered() {
                    let slots = slots.slice::<u32>(0..bits::span(shown)).iter().rev();
                    shown = slots.fold(0, |word, &slot| word << 1 | u64::from(new.is_chosen(slot as usize)));
                }
                rows_of(block, self.unlike(kind, values, block, shown)).for_each(|row| rows.push(row));
            }
            let stayed = |row: usize| {
                let slot = *owners.get::<u32>(row)? as usize;
                let (entity, was) = old.occupant(slot)?;
                (was.table as usize == table && was.row as usize == row).then_some(Change::Component(kind, entity))
            };
            self.found.reserve(rows.len());
            rows.into_iter().filter_map(stayed).for_each(|change| self.found.push(change));
        }
    }

    fn sparse(&mut self, kind: usize) {
        let place = self.world.state.sparse.place(self.types[kind].info);
        let values = (Series::SparseValues, place);
        let mut slots: Vec<_> = self.switched((Series::SparseMasks, place)).collect();
        for block in self.unshared(values) {
            slots.extend(rows_of(block, self.unlike(kind, values, block, self.new.chosen(block))));
        }
        // An entity that has entered is sent whole, and is told nothing of what its slot held before.
        let stayed = slots.into_iter().filter_map(|slot| self.old.occupant(slot));
        self.found.extend(stayed.map(|(entity, _)| Change::Component(kind, entity)));
    }

    fn resource(&mut self, kind: usize) {
        let values = (Series::Resources, self.world.resources.0.place(self.types[kind].info));
        if self.unshared(values).next().is_some() && self.unlike(kind, values, 0, 1) != 0 {
            self.found.push(Change::Resource(kind));
        }
    }

    /// Finds the targets whose sources are in a new order. One that gains a source needs no entry.
    fn order(&mut self, kind: usize, links: Address) {
        let (old, new, mut targets) = (self.old, self.new, BTreeSet::new());
        for slot in self.unshared(links).flat_map(|block| rows_of(block, !0)) {
            let (before, now) = (old.link(links, slot as u32), new.link(links, slot as u32));
            targets.extend((before.first != now.first).then_some(slot as u32));
            targets.extend((before.next != now.next).then_some(now.target));
        }
        for (target, _) in targets.into_iter().filter_map(|target| new.occupant(target as usize)) {
            let before = old.sources(links, target.index()).filter(|&source| new.shows(source));
            if !new.sources(links, target.index()).filter(|&source| old.shows(source)).eq(before) {
                self.found.push(Change::Order(kind, target));
            }
        }
    }
}
