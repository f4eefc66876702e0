//! Keeps the `Edges` components, their twins and their index in agreement. Unsafe code relies on none of that.

mod index;
mod slot_set;

pub(crate) use index::EdgeIndex;

use super::{Losses, Store};
use crate::base::{Entity, SlotIndex};
use crate::component::{AnyEdges, Edge, Edges, Info, OnDespawn, Shape};

impl Store {
    #[inline]
    pub(crate) fn edge_index(&self, info: &Info) -> Option<&EdgeIndex> {
        self.edges.iter().find(|index| index.info == info)
    }

    /// Where a kind's index is in `self.edges`. It is made if need be.
    #[inline]
    fn edge_kind(&mut self, info: &'static Info) -> usize {
        self.edges.iter().position(|index| index.info == info).unwrap_or_else(|| {
            self.edges.push(EdgeIndex::new(info));
            self.edges.len() - 1
        })
    }

    pub(crate) fn edge_list(&self, info: &Info, slot: SlotIndex) -> Option<&dyn AnyEdges> {
        Some((info.edges?.list)(self.sparse.get(info)?.values.get_any(slot.index())?))
    }

    fn edge_list_mut(&mut self, info: &Info, slot: SlotIndex) -> Option<&mut dyn AnyEdges> {
        Some((info.edges?.list_mut)(self.sparse.get_mut(info)?.values.get_mut(slot.index())?.into_any()))
    }

    /// Adds an edge to a living target, without its twin, and returns the data that it replaces. If `source` has no
    /// list to add it to, the data is given back.
    #[inline]
    pub(crate) fn put_edge<E: Edge>(&mut self, source: Entity, target: Entity, data: E) -> Result<Option<E>, E> {
        let Some(list) = self.get_mut::<Edges<E>>(source) else { return Err(data) };
        let old = list.put(target, data);
        if old.is_none() {
            let kind = self.edge_kind(Info::of::<Edges<E>>());
            self.edges[kind].insert(source.slot(), target.slot(), &mut self.extras);
        }
        Ok(old)
    }

    /// Takes out an edge, without its twin. The caller sees to it that the list does not become empty.
    #[inline]
    pub(crate) fn take_edge<E: Edge>(&mut self, source: Entity, target: Entity) -> Option<E> {
        let data = self.get_mut::<Edges<E>>(source)?.take(target)?;
        let kind = self.edge_kind(Info::of::<Edges<E>>());
        self.edges[kind].remove(source.slot(), target.slot());
        Some(data)
    }

    /// Gives the target of edge `at` in `list`, a copy of `source`'s, the twin of that edge. Returns `false` if the
    /// target has no list to put it in. It calls the data's `Clone` and `Drop`.
    pub(crate) fn put_twin(&mut self, info: &'static Info, source: Entity, list: &dyn AnyEdges, at: usize) -> bool {
        let (kind, target) = (self.edge_kind(info), list.target(at).slot());
        let Some(theirs) = self.edge_list_mut(info, target) else { return false };
        list.put_twin(at, source, theirs);
        self.edges[kind].insert(target, source.slot(), &mut self.extras);
        true
    }

    /// Makes a kind's index agree with the lists in these slots.
    pub(super) fn reindex_edges(&mut self, info: &'static Info, slots: impl IntoIterator<Item = SlotIndex>) {
        let kind = self.edge_kind(info);
        let (index, column) = (&mut self.edges[kind], self.sparse.get(info));
        for slot in slots {
            let list = column.and_then(|column| column.values.get_any(slot.index())).map(index.ops.list);
            let targets = list.into_iter().flat_map(<dyn AnyEdges>::targets).map(Entity::slot);
            if !index.targets(slot).eq(targets.clone()) {
                index.take_targets(slot);
                targets.for_each(|target| index.insert(slot, target, &mut self.extras));
            }
        }
    }

    /// Takes in a list that was just stored: drops its edges to entities that are gone, indexes the others, and cuts
    /// the twins of the edges that it no longer has. Returns whether it dropped any, which calls the data's `Drop`.
    pub(crate) fn adopt_edges(&mut self, info: &'static Info, source: Entity, losses: &mut Losses<'_>) -> bool {
        let (kind, slot) = (self.edge_kind(info), source.slot());
        let (index, entities) = (&mut self.edges[kind], &self.entities);
        let value = self.sparse.get_mut(info).and_then(|column| column.values.get_mut(slot.index()));
        let list = (index.ops.list_mut)(value.expect("just stored").into_any());
        let is_alive = |target| entities.locate(target).is_some();
        let dangling = !list.targets().all(is_alive);
        let old = index.take_targets(slot);
        list.targets()
            .filter(|&target| is_alive(target))
            .for_each(|target| index.insert(slot, target.slot(), &mut self.extras));
        if dangling {
            list.retain(&is_alive);
        }
        if index.ops.symmetric {
            for target in old.iter() {
                if !self.edges[kind].contains(slot, target) {
                    self.cut_twin(kind, source, target, losses);
                }
            }
        }
        dangling
    }

    /// Forgets the edges of a list that was just removed, and cuts their twins.
    pub(super) fn abandon_edges(&mut self, info: &'static Info, source: Entity, losses: &mut Losses<'_>) {
        let kind = self.edge_kind(info);
        let old = self.edges[kind].take_targets(source.slot());
        if self.edges[kind].ops.symmetric {
            old.iter().for_each(|target| self.cut_twin(kind, source, target, losses));
        }
    }

    /// Takes the edge to `source` out of `target`'s list, or that list from its entity if it has no other edge.
    fn cut_twin(&mut self, kind: usize, source: Entity, target: SlotIndex, losses: &mut Losses<'_>) {
        let info = self.edges[kind].info;
        if self.edges[kind].remove(target, source.slot()) && !self.cut_unless_last(info, target, source, losses) {
            self.evict(&Shape::uncached(vec![info]), self.entities.occupant(target), losses);
        }
    }

    /// Moves an edge's data to the losses. Returns `false`, and does nothing, if it is the last of its list.
    fn cut_unless_last(&mut self, info: &Info, source: SlotIndex, target: Entity, losses: &mut Losses<'_>) -> bool {
        let owner = self.entities.occupant(source);
        let Some(list) = self.edge_list_mut(info, source).filter(|list| list.len() > 1) else { return false };
        list.cut(target, &mut |info, data| losses.add(info, owner, data));
        true
    }

    /// Applies each kind's policy to the sources of an entity that is about to be erased. It lists those that must be
    /// despawned too, and those that must lose their list, since this was its last edge.
    pub(super) fn cut_edges(
        &mut self,
        slot: SlotIndex,
        doomed: &mut Vec<SlotIndex>,
        emptied: &mut Vec<(SlotIndex, &'static Info)>,
        losses: &mut Losses<'_>,
    ) {
        let entity = self.entities.occupant(slot);
        for kind in 0..self.edges.len() {
            let index = &mut self.edges[kind];
            index.take_targets(slot);
            let (info, policy) = (index.info, index.ops.on_despawn);
            for source in index.take_sources(slot).iter() {
                if policy == OnDespawn::Despawn {
                    doomed.push(source);
                } else if !self.cut_unless_last(info, source, entity, losses) {
                    emptied.push((source, info));
                }
            }
        }
    }

    /// Checks and indexes the lists that a file has given to these slots.
    #[cfg(feature = "serde")]
    pub(super) fn load_edges(&mut self, info: &'static Info, slots: &[u32]) -> Result<(), String> {
        let slots = slots.iter().copied().map(SlotIndex);
        let refuse = |store: &Self, fault: &str, has_it: &dyn Fn(SlotIndex, Entity) -> bool| {
            for slot in slots.clone() {
                let list = store.edge_list(info, slot).expect("just given");
                if let Some(target) = list.targets().find(|&target| has_it(slot, target)) {
                    let source = store.entities.occupant(slot);
                    return Err(format!("{info} of entity {source} points at {target}, which {fault}"));
                }
            }
            Ok(())
        };
        refuse(self, "is not alive", &|_, target| self.entities.locate(target).is_none())?;
        self.reindex_edges(info, slots.clone());
        let Some(index) = self.edge_index(info).filter(|index| index.ops.symmetric) else { return Ok(()) };
        let fault = "has no edge back, though the kind is symmetric";
        refuse(self, fault, &|source, target| !index.contains(target.slot(), source))
    }
}
