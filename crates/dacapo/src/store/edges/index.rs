//! Which slots have an edge to which, in both directions.

use std::mem;

use super::slot_set::{SlotSet, SlotSets, Slots};
use crate::base::SlotIndex;
use crate::component::{EdgeOps, Info};
use crate::store::extras::{Extras, SlotExtras};

/// The edges of one kind as pairs of slots. A cache of the `Edges` components: never state, and repaired after a restore.
///
/// It has its own copy of each source's targets, so that it knows what to undo once a list has been replaced.
pub(crate) struct EdgeIndex {
    pub(super) info: &'static Info,
    pub(in crate::store) ops: EdgeOps,
    sources: SlotSets,
    targets: SlotSets,
}

impl EdgeIndex {
    pub(super) fn new(info: &'static Info) -> Self {
        let ops = info.edges.expect("the type is a list of edges");
        Self { info, ops, sources: SlotSets::default(), targets: SlotSets::default() }
    }

    /// The slots with an edge to `target`, lowest first.
    #[inline]
    pub(crate) fn sources(&self, target: SlotIndex) -> Slots<'_> {
        self.sources.get(target).iter()
    }

    #[inline]
    pub(super) fn targets(&self, source: SlotIndex) -> Slots<'_> {
        self.targets.get(source).iter()
    }

    #[inline]
    pub(crate) fn contains(&self, source: SlotIndex, target: SlotIndex) -> bool {
        self.targets.get(source).contains(target)
    }

    #[inline]
    pub(super) fn insert(&mut self, source: SlotIndex, target: SlotIndex, extras: &mut SlotExtras) {
        [source, target].into_iter().for_each(|slot| extras.add(slot, Extras::LINKED));
        self.targets.get_or_add(source).insert(target);
        self.sources.get_or_add(target).insert(source);
    }

    /// Returns whether there was such an edge.
    #[inline]
    pub(super) fn remove(&mut self, source: SlotIndex, target: SlotIndex) -> bool {
        self.targets.get_mut(source).is_some_and(|targets| targets.remove(target))
            && self.sources.get_mut(target).is_some_and(|sources| sources.remove(source))
    }

    /// Removes the edges from `source`, and returns their targets.
    pub(super) fn take_targets(&mut self, source: SlotIndex) -> SlotSet {
        take(&mut self.targets, &mut self.sources, source)
    }

    /// Removes the edges to `target`, and returns their sources.
    pub(super) fn take_sources(&mut self, target: SlotIndex) -> SlotSet {
        take(&mut self.sources, &mut self.targets, target)
    }
}

/// Empties a slot's set on one side, and takes the slot out of each member's set on the other.
fn take(near: &mut SlotSets, far: &mut SlotSets, slot: SlotIndex) -> SlotSet {
    let members = near.get_mut(slot).map(mem::take).unwrap_or_default();
    members.iter().for_each(|member| _ = far.get_or_add(member).remove(slot));
    members
}
