//! Decoding and checking all of a delta, before the world is touched.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::Replica;
use super::references::{IdPairs, Incoming};
use super::wire::{Delta, Section, too_many_entities};
use crate::base::SlotIndex;
use crate::column::AnyVec;
use crate::component::Info;
use crate::data::codec::entity::with_entity_names;
use crate::data::error::{DataError, DataErrorKind, Result, quote};
use crate::data::registry::entry::{Entry, Role};
use crate::store::{Reserved, Values};
use crate::{Entity, Registry, World};

/// A delta that can no longer be refused. Its ids are the receiver's, unless they say otherwise.
#[derive(Default)]
pub(super) struct StagedDelta<'r> {
    pub reserved: Reserved,
    /// The sender's id and the receiver's promised id of each entity to spawn.
    pub fresh: Vec<(Entity, Entity)>,
    /// The sender's ids of the entities to despawn.
    pub left: Vec<Entity>,
    pub columns: Vec<StagedColumn<'r>>,
    pub removed: Vec<(Entity, &'static Info)>,
    pub resources: Values,
    pub removed_resources: Vec<&'static Info>,
}

/// The new values of one type of component.
pub(super) struct StagedColumn<'r> {
    pub entry: &'r Entry,
    pub values: AnyVec,
    /// For each value, its entity and whether it is enabled; nothing if it is to be passed over.
    pub owners: Vec<Option<(Entity, bool)>>,
    pub orders: Vec<Vec<Entity>>,
}

impl Replica {
    pub(super) fn stage<'r>(
        &self,
        registry: &'r Registry,
        world: &World,
        delta: &Delta<&[u8]>,
    ) -> Result<StagedDelta<'r>> {
        let mut staged = StagedDelta::default();
        let (fresh, returning) = self.stage_entities(world, delta, &mut staged)?;
        let names = Rc::new(Incoming { held: self.pairs.clone(), fresh });
        let mut stager = Stager { registry, world, names: &names, staged, seen: Vec::new() };
        with_entity_names(Some(names.clone()), || {
            delta.components.iter().try_for_each(|section| stager.component(section))?;
            delta.resources.iter().try_for_each(|section| stager.resource(section))
        })?;
        let Stager { mut staged, seen, .. } = stager;

        // An entity that is sent whole again loses each replicated component that the delta does not give it.
        for &info in self.components.iter().filter(|_| !returning.is_empty()) {
            let owners = staged.columns.iter().filter(|column| column.entry.info == info).flat_map(|it| &it.owners);
            let given: HashSet<_> = owners.flatten().map(|owner| owner.0).collect();
            let stale = |entity: &&Entity| !given.contains(entity) && world.state.is_enabled(info, **entity).is_some();
            staged.removed.extend(returning.iter().filter(stale).map(|&entity| (entity, info)));
        }
        if delta.header.base == 0 {
            staged.removed_resources.extend(self.resources.iter().filter(|info| !seen.contains(info)));
        }
        staged.columns.iter_mut().try_for_each(|column| check_cycles(world, column, &staged.removed))?;
        Ok(staged)
    }

    /// Returns the entities to spawn, and those that arrive whole although the world has them.
    fn stage_entities(
        &self,
        world: &World,
        delta: &Delta<&[u8]>,
        staged: &mut StagedDelta,
    ) -> Result<(IdPairs, Vec<Entity>)> {
        let enters = |remote: &Entity| delta.entered.binary_search(remote).is_ok();
        if let Some(both) = delta.left.iter().find(|remote| enters(remote)) {
            return Err(DataError::damaged(format_args!("entity {both} both enters and leaves")));
        }
        staged.left = match delta.header.base {
            0 => self.pairs.local.keys().copied().filter(|remote| !enters(remote)).collect(),
            _ => delta.left.iter().copied().filter(|&remote| self.local(remote).is_some()).collect(),
        };
        staged.left.sort_unstable();
        let unknown = delta.entered.iter().filter(|&&remote| self.local(remote).is_none()).count();
        if self.pairs.local.len() - staged.left.len() + unknown > self.max_entities {
            return Err(too_many_entities(self.max_entities));
        }
        let (mut fresh, mut returning) = (IdPairs::default(), Vec::new());
        for &remote in &delta.entered {
            match self.local(remote).filter(|&local| world.contains(local)) {
                Some(local) => returning.push(local),
                None => {
                    let local = world.state.entities().promise(&mut staged.reserved);
                    fresh.insert(remote, local);
                    staged.fresh.push((remote, local));
                }
            }
        }
        Ok((fresh, returning))
    }
}

/// Decodes the sections of one delta.
struct Stager<'a, 'r> {
    registry: &'r Registry,
    world: &'a World,
    names: &'a Incoming,
    staged: StagedDelta<'r>,
    seen: Vec<&'static Info>,
}

impl<'r> Stager<'_, 'r> {
    fn entry(&mut self, role: Role, name: &str) -> Result<Option<&'r Entry>> {
        let Some(entry) = self.registry.entry_unless_dropped(role, name)? else { return Ok(None) };
        if !entry.info.is_state() {
            return Err(DataError::invalid("it is not state here, so a delta cannot set it").in_type(name));
        }
        if self.seen.contains(&entry.info) {
            return Err(DataError::damaged(format_args!("the {} {} is listed twice", role.noun(), quote(name))));
        }
        self.seen.push(entry.info);
        Ok(Some(entry))
    }

    fn local(&self, remote: Entity) -> Result<Entity> {
        let local = self.names.local(remote).filter(|_| self.staged.left.binary_search(&remote).is_err());
        local.ok_or_else(|| DataError::damaged(format_args!("it changes entity {remote}, which it does not show")))
    }

    /// False for an entity that the receiver has despawned of its own accord.
    fn will_exist(&self, local: Entity) -> bool {
        self.world.contains(local) || self.names.fresh.remote.contains_key(&local)
    }

    fn component(&mut self, section: &Section<&[u8]>) -> Result<()> {
        let Some(entry) = self.entry(Role::Component, section.name)? else { return Ok(()) };
        let has_value = |remote: &Entity| section.owners.binary_search(remote).is_ok();
        let misplaced_order = entry.info.relation.is_none() && !section.orders.is_empty();
        if misplaced_order || !section.disabled.iter().all(has_value) || section.removed.iter().any(has_value) {
            return Err(DataError::damaged("its lists of entities do not agree").in_type(&entry.name));
        }
        let mut values =
            entry.decode(section.values, section.owners.len(), section.version).map_err(|(at, error)| {
                section
                    .owners
                    .get(at)
                    .into_iter()
                    .fold(error, |error, remote| error.owned_by(format!("entity {remote}")))
            })?;
        let mut owners = Vec::with_capacity(section.owners.len());
        for (at, &remote) in section.owners.iter().enumerate() {
            let local = self.local(remote)?;
            let target = entry.relation_target(values.get_mut(at).as_ref());
            let mut dangling = target.is_some_and(|target| !self.will_exist(target));
            if let Some(edges) = entry.info.edges {
                let list = (edges.list_mut)(values.get_mut(at).into_any());
                list.retain(&|target| self.will_exist(target));
                dangling = list.len() == 0;
            }
            self.staged.removed.extend(dangling.then_some((local, entry.info)));
            let enabled = section.disabled.binary_search(&remote).is_err();
            owners.push((self.will_exist(local) && !dangling).then_some((local, enabled)));
        }
        for &remote in &section.removed {
            self.staged.removed.push((self.local(remote)?, entry.info));
        }
        let orders = section.orders.iter().map(|order| order.iter().map(|&remote| self.local(remote)).collect());
        let orders = orders.collect::<Result<_>>()?;
        self.staged.columns.push(StagedColumn { entry, values, owners, orders });
        Ok(())
    }

    fn resource(&mut self, section: &Section<&[u8]>) -> Result<()> {
        let Some(entry) = self.entry(Role::Resource, section.name)? else { return Ok(()) };
        if section.values.is_empty() {
            self.staged.removed_resources.push(entry.info);
        } else {
            let value = entry.decode(section.values, 1, section.version).map_err(|(_, error)| error)?;
            value.drain(|_, value| self.staged.resources.push_owned(entry.info, value, true));
        }
        Ok(())
    }
}

/// Refuses a delta that would put a cycle in an acyclic relation. It walks up from each source through the links as
/// they will be, and visits no entity twice.
fn check_cycles(world: &World, column: &mut StagedColumn, removed: &[(Entity, &'static Info)]) -> Result<()> {
    let info = column.entry.info;
    let Some(relation) = info.relation.filter(|relation| relation.acyclic) else { return Ok(()) };
    let unlinked = removed.iter().filter(|&&(entity, of)| of == info && world.contains(entity));
    let mut targets: HashMap<_, _> = unlinked.map(|(entity, _)| (entity.slot(), None)).collect();
    let sources = || column.owners.iter().enumerate().filter_map(|(at, owner)| Some((at, (*owner)?.0.slot())));
    targets.extend(
        sources().map(|(at, slot)| (slot, Some((relation.target)(column.values.get_mut(at).into_any()).slot()))),
    );
    let above = |slot: &SlotIndex| targets.get(slot).copied().unwrap_or_else(|| world.state.links(info)?.target(*slot));
    let mut passed = HashMap::new();
    for (walk, source) in sources() {
        let met = std::iter::successors(Some(source), above).find_map(|slot| passed.insert(slot, walk));
        if met == Some(walk) {
            let message = "the delta would make an entity its own ancestor";
            return Err(DataError::new(DataErrorKind::Cycle, message).in_type(&column.entry.name));
        }
    }
    Ok(())
}
