//! Despawning, and what it does to the entities that point at the one despawned.

use super::Losses;
use crate::base::{Entity, sort_by_key};
use crate::column::Dense;
use crate::component::OnDespawn;
use crate::store::extras::Extras;
use crate::store::{ComponentColumn, Slot, Store};

#[inline(never)]
fn evict_row(columns: &mut [ComponentColumn<Dense>], row: usize, entity: Entity, losses: &mut Losses<'_>) {
    columns.iter_mut().for_each(|column| column.evict(row, entity, losses));
}

impl Store {
    /// The fast path of a despawn: for a living entity that has only table components, none of which needs a drop or is
    /// watched, and that is no relation's target. In any other case nothing happens, and it returns `None`.
    pub(crate) fn despawn_fast(&mut self, entity: Entity) -> Option<()> {
        let slot = self.entities.slot(entity)?;
        let table = self.tables.tables.get(slot.table.index())?;
        if table.loss_matters || self.extras.get(entity.slot()) != Extras::NONE {
            return None;
        }
        self.tables.columns[table.columns.clone()].iter_mut().for_each(|column| column.forget(slot.row.index()));
        self.remove_row(slot);
        self.entities.release(entity.slot());
        Some(())
    }

    /// Despawns an entity, and applies each relation's policy to its sources. Returns whether it was alive.
    #[inline]
    pub(crate) fn despawn(&mut self, entity: Entity, losses: &mut Losses<'_>) -> bool {
        let Some(slot) = self.entities.locate(entity) else { return false };
        if !self.extras.get(entity.slot()).has(Extras::LINKED) {
            self.erase(entity, slot, losses)
        } else {
            self.despawn_linked(entity, losses)
        }
        true
    }

    /// Takes away a living entity's rows and ends its id. The caller sees to its links.
    #[inline(always)]
    fn erase(&mut self, entity: Entity, slot: Slot, losses: &mut Losses<'_>) {
        let table = &self.tables.tables[slot.table.index()];
        let columns = &mut self.tables.columns[table.columns.clone()];
        if table.loss_matters {
            evict_row(columns, slot.row.index(), entity, losses);
        } else {
            columns.iter_mut().for_each(|column| column.forget(slot.row.index()));
        }
        self.extras
            .take(entity.slot())
            .for_each_column(&mut self.sparse.columns, |column| column.evict(entity, losses));
        self.remove_row(slot);
        self.entities.release(entity.slot());
    }

    /// Despawns `root` and whatever its relations take with it, level by level with a queue, so depth costs no stack.
    fn despawn_linked(&mut self, root: Entity, losses: &mut Losses<'_>) {
        let (mut doomed, mut done, mut unlinked) = (Vec::new(), 0, Vec::new());
        let mut next = Some(root.slot());
        while let Some(index) = next {
            let slot = self.entities.slots[index.index()];
            if slot.is_occupied() {
                let (queued, mut relations) = (doomed.len(), 0);
                for links in &mut self.links {
                    let (info, before) = (links.info, doomed.len());
                    links.detach(index);
                    match info.relation.as_ref().map(|relation| relation.on_despawn) {
                        Some(OnDespawn::Despawn) => links.detach_sources(index, |source| doomed.push(source)),
                        _ => links.detach_sources(index, |source| unlinked.push((source, info))),
                    }
                    relations += usize::from(doomed.len() > before);
                }
                let by_links = doomed.len();
                self.cut_edges(index, &mut doomed, &mut unlinked, losses);
                if relations > 1 || doomed.len() > by_links {
                    // The order of the relations is local to this world, and must not reach the free list.
                    doomed[queued..].sort_unstable();
                }
                self.erase(self.entities.handles().of(index, slot), slot, losses);
            }
            next = doomed.get(done).copied();
            done += 1;
        }
        sort_by_key(&mut unlinked, |&(source, _)| source);
        for (source, info) in unlinked {
            self.evict_sparse(info, self.entities.occupant(source), losses);
        }
    }

    /// Despawns everything, from the last row visited to the first.
    pub(crate) fn clear(&mut self, losses: &mut Losses<'_>) {
        self.edges.clear();
        for &table in self.tables.live().clone().iter().rev() {
            while let Some(&index) = self.tables[table].entities.last() {
                self.links.iter_mut().for_each(|links| links.detach(index));
                let slot = self.entities.slots[index.index()];
                self.erase(self.entities.handles().of(index, slot), slot, losses);
            }
        }
    }
}
