//! Making a staged delta's changes. Hooks run on the way and may despawn anything, so what is gone is passed over.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Replica;
use super::difference::alike;
use super::replica::remove_resources;
use super::stage::{Column, Staged};
use crate::component::Info;
use crate::storage::{Losses, Values};
use crate::world::Strictness;
use crate::{Entity, World};

/// The values that must be inserted, for each entity.
type Bundles = BTreeMap<Entity, Values>;

impl Replica {
    pub(super) fn commit(&mut self, world: &mut World, mut staged: Staged) {
        world.state.entities.hold(&mut staged.reserved);
        let pairs = Arc::make_mut(&mut self.pairs);
        let left: Vec<_> = staged.left.iter().filter_map(|&remote| pairs.remove(remote)).collect();
        staged.fresh.iter().for_each(|&(remote, local)| pairs.insert(remote, local));

        remove_resources(world, &staged.removed_resources);
        staged.resources.iter().for_each(|(tag, _)| note(&mut self.resources, tag.info));
        world.resources.insert_all(staged.resources, &mut Losses { values: &mut Values::default(), all: false });

        let (mut plain, mut relations, mut orders) = (Bundles::new(), Bundles::new(), Vec::new());
        for mut column in staged.columns {
            let info = column.entry.info;
            note(&mut self.components, info);
            overwrite(world, &mut column);
            let bundles = if info.relation.is_some() { &mut relations } else { &mut plain };
            column.values.distribute(info, &column.owners, bundles);
            orders.extend(column.orders.into_iter().map(|order| (info, order)));
        }
        for (_, local) in staged.fresh {
            _ = world.spawn_parts(Some(local), plain.remove(&local).unwrap_or_default(), Strictness::Lenient);
        }
        staged.removed.into_iter().for_each(|(entity, info)| {
            if world.state.is_enabled(info, entity).is_some() {
                _ = world.discard(entity, info);
            }
        });
        plain.into_iter().for_each(|(entity, values)| _ = world.insert_parts(entity, values, Strictness::Lenient));
        link(world, relations);
        orders.into_iter().for_each(|(info, order)| reorder(world, info, &order));
        // Last, when no entity that stays is related to one of these.
        left.into_iter().for_each(|entity| _ = world.despawn_if_alive(entity));
    }
}

fn note(types: &mut Vec<&'static Info>, info: &'static Info) {
    if !types.contains(&info) {
        types.push(info);
    }
}

/// Writes in place the values whose entity has the component already, and strikes them from the column.
fn overwrite(world: &mut World, Column { entry, values, owners, .. }: &mut Column) {
    let (info, store, mut scratch) = (entry.info, &mut world.state, Default::default());
    for (at, owner) in owners.iter_mut().enumerate() {
        let (Some((entity, enabled)), value) = (*owner, values.get_mut(at)) else { continue };
        // A delta repeats what is not acknowledged yet, and that must not fire a hook again.
        if let Some(place) = store.get_any_mut(info, entity) {
            (entry.ops.swap)(place, value);
        } else if !store.get_any(info, entity).is_some_and(|old| alike(entry, old, value, &mut scratch)) {
            continue;
        }
        store.set_enabled(info, info.sparse, entity, enabled);
        *owner = None;
    }
}

/// Undoes the old links first, so that no cycle appears on the way to a state that has none.
fn link(world: &mut World, relations: Bundles) {
    for (&entity, values) in relations.iter() {
        for (tag, _) in values.iter().filter(|(tag, _)| tag.info.relation.is_some_and(|relation| relation.acyclic)) {
            if world.contains(entity) {
                world.state.links_mut(tag.info).detach(entity.index());
            }
        }
    }
    for (entity, values) in relations {
        let types: Vec<_> = values.iter().map(|(tag, _)| tag.info).collect();
        if world.insert_parts(entity, values, Strictness::Lenient).is_err() {
            // A hook's own relation stands in the way. An old value must not stay without its link.
            types.into_iter().for_each(|info| _ = world.discard(entity, info));
        }
    }
}

/// Moves each source in turn to the end of its target's.
fn reorder(world: &mut World, info: &'static Info, order: &[Entity]) {
    for &source in order {
        let alive = world.contains(source);
        let links = world.state.links_mut(info);
        if let Some(target) = links.target(source.index()).filter(|_| alive) {
            links.detach(source.index());
            links.attach(source.index(), target);
        }
    }
}
