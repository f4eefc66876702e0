//! The part of a snapshot that one receiver may see.

use std::iter;
use std::sync::Arc;

use crate::base::SlotIndex;
use crate::column::ColumnSnapshot;
use crate::column::bits::{self, BLOCK};
use crate::component::Info;
use crate::data::recorded::SLOTS;
use crate::store::{Address, Link, Series, Slot};
use crate::{Entity, Snapshot, World};

/// A snapshot, and which of its entities are shown.
#[derive(Clone)]
pub(super) struct Visible {
    pub snapshot: Snapshot,
    /// A bit for each slot whose entity is shown, unless all are.
    chosen: Option<Arc<[u64]>>,
}

impl Visible {
    pub fn all(snapshot: &Snapshot) -> Self {
        Self { snapshot: snapshot.clone(), chosen: None }
    }

    pub fn only(snapshot: &Snapshot, entities: impl Iterator<Item = Entity>) -> Self {
        let all = Self::all(snapshot);
        let mut chosen = vec![0; all.slot_blocks()];
        for entity in entities.filter(|&entity| all.shows(entity)) {
            chosen[entity.slot().index() / BLOCK] |= 1 << (entity.slot().index() % BLOCK);
        }
        Self { chosen: Some(chosen.into()), ..all }
    }

    pub fn is_filtered(&self) -> bool {
        self.chosen.is_some()
    }

    #[inline]
    pub fn column(&self, address: Address) -> Option<&ColumnSnapshot> {
        self.snapshot.column(address).map(|frozen| &**frozen)
    }

    pub fn slot_blocks(&self) -> usize {
        self.column(SLOTS).map_or(0, |slots| slots.extent().div_ceil(BLOCK))
    }

    /// The slots of a block that the filter lets through.
    #[inline]
    pub fn chosen(&self, block: usize) -> u64 {
        self.chosen.as_ref().map_or(!0, |chosen| bits::word(chosen, block))
    }

    #[inline]
    pub fn is_chosen(&self, index: usize) -> bool {
        self.chosen(index / BLOCK) >> (index % BLOCK) & 1 != 0
    }

    /// The entity that is shown in a slot, and where its row is.
    #[inline]
    pub fn occupant(&self, index: usize) -> Option<(Entity, Slot)> {
        self.is_chosen(index).then(|| self.snapshot.occupant(index))?
    }

    #[inline]
    pub fn shows(&self, entity: Entity) -> bool {
        self.occupant(entity.index() as usize).is_some_and(|(occupant, _)| occupant == entity)
    }

    pub fn link(&self, links: Address, slot: SlotIndex) -> Link {
        self.column(links).and_then(|links| links.get(slot.index()).copied()).unwrap_or(Link::UNLINKED)
    }

    /// The sources of a target that are shown, in order.
    pub fn sources(&self, links: Address, target: SlotIndex) -> impl Iterator<Item = Entity> {
        let first = self.link(links, target).first.some();
        let next = move |&source: &SlotIndex| Some(self.link(links, source).next).filter(|&next| Some(next) != first);
        iter::successors(first, next).filter_map(|source| Some(self.occupant(source.index())?.0))
    }
}

/// The column of a relation's links, if the world has one.
pub(super) fn links_of(world: &World, info: &Info) -> Option<Address> {
    Some((Series::Links, world.state.all_links().iter().position(|links| links.info == info)?))
}
