//! Applying a delta. Hooks run on the way and may despawn anything, so what is gone is passed over.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::replica::{Replica, identity, remove_resources};
use super::stage::{StagedColumn, StagedDelta};
use super::wire::Delta;
use crate::component::Info;
use crate::data::error::DataError;
use crate::store::{Losses, Values};
use crate::world::Strictness;
use crate::{Entity, Registry, World};

/// The values that must be inserted, for each entity.
type Bundles = BTreeMap<Entity, Values>;

impl Replica {
    /// Brings `world` up to a delta. Returns `false`, and does nothing, if it or a later one was applied before.
    ///
    /// Hooks fire as components come and go, and for a new value of a type that is changed only by inserting it.
    /// A new entity gets its relations after its other components. The world's own tick does not move.
    /// [`Changed`](crate::Changed) and [`Added`](crate::Added) see the changes at once, in a view too.
    ///
    /// # Errors
    /// If the delta is damaged, is past a limit, has a type or a value that `registry` cannot read, or needs a
    /// base that this replica does not hold in this world. Nothing has changed then.
    pub fn apply(&mut self, registry: &Registry, world: &mut World, delta: &[u8]) -> Result<bool, DataError> {
        if delta.len() > self.max_bytes {
            return Err(DataError::too_large(self.max_bytes).help("raise it with `Replica::with_limits`"));
        }
        let delta = Delta::read(delta, self.max_entities)?;
        if !self.is_due(delta.header, world)? {
            return Ok(false);
        }
        let staged = self.stage(registry, world, &delta)?;
        self.applied = Some((delta.header, identity(world)));
        world.arriving(|world| self.commit(world, staged));
        // A client may run no ticks, and a view cannot mark changes, because marks are state.
        world.sweep_all();
        Ok(true)
    }

    fn commit(&mut self, world: &mut World, mut staged: StagedDelta) {
        world.state.hold_ids(&mut staged.reserved);
        let pairs = Arc::make_mut(&mut self.pairs);
        let left: Vec<_> = staged.left.iter().filter_map(|&remote| pairs.remove(remote)).collect();
        staged.fresh.iter().for_each(|&(remote, local)| pairs.insert(remote, local));

        remove_resources(world, &staged.removed_resources);
        staged.resources.iter().for_each(|(tag, _)| note(&mut self.resources, tag.info));
        world.resources.insert_all(staged.resources, &mut Losses::new(&mut Values::default()));

        let (mut plain, mut relations, mut orders) = (Bundles::new(), Bundles::new(), Vec::new());
        for mut column in staged.columns {
            let info = column.entry.info;
            note(&mut self.components, info);
            overwrite(world, &mut column);
            let bundles = if info.has_targets() { &mut relations } else { &mut plain };
            column.values.drain(|at, value| {
                if let Some((owner, enabled)) = column.owners[at] {
                    bundles.entry(owner).or_default().push_owned(info, value, enabled);
                }
            });
            orders.extend(column.orders.into_iter().map(|order| (info, order)));
        }
        for (_, local) in staged.fresh {
            _ = world.spawn_parts(Some(local), plain.remove(&local).unwrap_or_default(), Strictness::Exact);
        }
        staged.removed.into_iter().for_each(|(entity, info)| {
            if world.state.is_enabled(info, entity).is_some() {
                _ = world.discard(entity, info);
            }
        });
        plain.into_iter().for_each(|(entity, values)| _ = world.insert_parts(entity, values, Strictness::Exact));
        link(world, relations);
        for (info, order) in orders {
            order.into_iter().for_each(|source| world.move_last(info, source));
        }
        // Despawns come last, when no entity that stays is related to these, so that none is despawned with them.
        left.into_iter().for_each(|entity| _ = world.despawn_if_alive(entity));
    }
}

fn note(types: &mut Vec<&'static Info>, info: &'static Info) {
    if !types.contains(&info) {
        types.push(info);
    }
}

/// Writes in place the values whose entity has the component already, and marks them as done in `owners`.
fn overwrite(world: &mut World, StagedColumn { entry, values, owners, .. }: &mut StagedColumn) {
    let (info, mut scratch) = (entry.info, Default::default());
    for (at, owner) in owners.iter_mut().enumerate() {
        let store = &mut world.state;
        let (Some((entity, enabled)), value) = (*owner, values.get_mut(at)) else { continue };
        // A delta repeats what is not acknowledged yet, and that must not fire a hook again.
        if let Some(place) = store.get_ref_mut(info, entity) {
            place.swap(value);
        } else if !store.get_ref(info, entity).is_some_and(|old| entry.alike(old, value.as_ref(), &mut scratch)) {
            continue;
        }
        world.toggle(info, entity, enabled);
        *owner = None;
    }
}

/// Undoes the old links first, so that no cycle appears on the way to a state that has none.
fn link(world: &mut World, relations: Bundles) {
    for (&entity, values) in relations.iter() {
        for (tag, _) in values.iter().filter(|(tag, _)| tag.info.relation.is_some_and(|relation| relation.acyclic)) {
            if world.contains(entity) {
                world.state.links_mut(tag.info).detach(entity.slot());
            }
        }
    }
    for (entity, values) in relations {
        let types: Vec<_> = values.iter().map(|(tag, _)| tag.info).collect();
        if world.insert_parts(entity, values, Strictness::Exact).is_err() {
            // A relation that a hook added would now make a cycle. The old values were unlinked above, so remove them.
            types.into_iter().for_each(|info| _ = world.discard(entity, info));
        }
    }
}
