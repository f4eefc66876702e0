//! What a despawn would do, worked out without doing it.

use std::collections::BTreeSet;

use super::extras::Extras;
use super::{Store, Watch};
use crate::base::{Entity, SlotIndex, sort_by_key};
use crate::component::{Info, OnDespawn};

impl Store {
    /// All that is watched of the types that an entity has, and perhaps of some sparse ones that it lacks.
    pub(crate) fn watched_on(&mut self, entity: Entity) -> Watch {
        let Some(slot) = self.entities.locate(entity) else { return Watch::NOTHING };
        let mut watch = self.tables[slot.table].watch;
        self.extras.get(entity.slot()).for_each_column(&mut self.sparse.columns, |column| watch = watch | column.watch);
        watch
    }

    /// Whether a relation or an edge points at a living entity.
    pub(crate) fn is_target(&self, entity: Entity) -> bool {
        let slot = entity.slot();
        self.entities.locate(entity).is_some()
            && self.extras.get(slot).has(Extras::LINKED)
            && (self.links.iter().any(|links| links.first_source(slot).is_some())
                || self.edges.iter().any(|index| index.sources(slot).next().is_some()))
    }

    /// The entities that would be despawned with the living `root`, itself first and then level by level, each one's
    /// sources by index. Then the relations that other entities would lose, by those entities' indices.
    pub(crate) fn fallout(&self, root: Entity) -> (Vec<Entity>, Vec<(Entity, &'static Info)>) {
        let (mut doomed, mut seen, mut unlinked) = (vec![root.slot()], BTreeSet::from([root.slot()]), Vec::new());
        let mut done = 0;
        while let Some(&target) = doomed.get(done) {
            let queued = doomed.len();
            for links in &self.links {
                match links.info.relation.map(|relation| relation.on_despawn) {
                    Some(OnDespawn::Despawn) => doomed.extend(links.sources(target).filter(|&it| seen.insert(it))),
                    _ => unlinked.extend(links.sources(target).map(|source| (source, links.info))),
                }
            }
            for index in self.edges.iter().filter(|index| index.ops.on_despawn == OnDespawn::Despawn) {
                doomed.extend(index.sources(target).filter(|&source| seen.insert(source)));
            }
            doomed[queued..].sort_unstable();
            done += 1;
        }
        unlinked.retain(|(source, _)| !seen.contains(source));
        sort_by_key(&mut unlinked, |&(source, _)| source);
        let entity = |slot: SlotIndex| self.entities.occupant(slot);
        (
            doomed.into_iter().map(entity).collect(),
            unlinked.into_iter().map(|(slot, info)| (entity(slot), info)).collect(),
        )
    }
}
