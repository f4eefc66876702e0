//! What a world should hold, in the plainest terms.

use std::collections::BTreeMap;

use dacapo::prelude::*;

use super::edges::Graphs;
use super::kinds::{KINDS, Kind, Marker, Watched, WatchedText};
use crate::support::{Cache, Sprite};

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Held {
    pub value: u32,
    pub enabled: bool,
    /// For a tracked kind: its value at the last sweep, and what the reader has yet to be told.
    pub swept: Option<u32>,
    pub changed: bool,
    pub added: bool,
}

#[derive(Clone, Default)]
pub struct Thing {
    pub parts: [Option<Held>; KINDS],
    /// Tells apart entities that had one id in different branches.
    pub birth: u64,
}

/// Each source with its target, in the order of linking.
pub type Links = Vec<(Entity, Entity)>;

#[derive(Clone, Default)]
pub struct Model {
    pub things: BTreeMap<Entity, Thing>,
    pub dead: Vec<Entity>,
    /// For each index, the generation that died last.
    pub buried: BTreeMap<u32, u32>,
    pub parents: Links,
    pub likes: Links,
    pub graphs: Graphs,
    pub unread: Vec<u32>,
    pub removals: usize,
}

impl Model {
    pub fn part(&mut self, entity: Entity, kind: usize) -> Option<&mut Held> {
        self.things.get_mut(&entity)?.parts[kind].as_mut()
    }

    pub fn insert(&mut self, entity: Entity, kind: usize, value: u32, enabled: bool) -> bool {
        let Some(thing) = self.things.get_mut(&entity) else { return false };
        let new = Held { value: 0, enabled, swept: None, changed: false, added: false };
        let value = if kind == Marker::ID { 0 } else { value };
        thing.parts[kind] = Some(Held { value, enabled, ..thing.parts[kind].unwrap_or(new) });
        true
    }

    pub fn remove(&mut self, entity: Entity, kind: usize) -> Option<u32> {
        let held = self.things.get_mut(&entity)?.parts[kind].take()?;
        self.removals += usize::from(kind == Watched::ID);
        Some(held.value)
    }

    pub fn despawn(&mut self, entity: Entity) -> bool {
        self.remove(entity, Watched::ID);
        if self.things.remove(&entity).is_none() {
            return false;
        }
        self.dead.push(entity);
        self.buried.insert(entity.index(), entity.generation());
        self.likes.retain(|&(source, target)| source != entity && target != entity);
        self.parents.retain(|link| link.0 != entity);
        let doomed = self.graphs.despawn(entity);
        sources(&self.parents, entity).into_iter().chain(doomed).for_each(|source| _ = self.despawn(source));
        true
    }

    pub fn sweep(&mut self) {
        let tracked = self.things.values_mut().flat_map(|thing| &mut thing.parts[Watched::ID..=WatchedText::ID]);
        for held in tracked.flatten() {
            held.added |= held.swept.is_none();
            held.changed |= held.swept.replace(held.value) != Some(held.value);
        }
    }

    /// What `self` becomes when `past` is restored over it.
    pub fn restored(&self, past: &Self) -> Self {
        let mut model = past.clone();
        for (entity, thing) in &mut model.things {
            let survivor = self.things.get(entity).filter(|now| now.birth == thing.birth);
            thing.parts[Sprite::ID] = survivor.and_then(|now| now.parts[Sprite::ID]);
            thing.parts[Cache::ID] = None;
        }
        model
    }
}

pub fn target(links: &Links, source: Entity) -> Option<Entity> {
    links.iter().find(|link| link.0 == source).map(|link| link.1)
}

pub fn sources(links: &Links, target: Entity) -> Vec<Entity> {
    links.iter().filter(|link| link.1 == target).map(|link| link.0).collect()
}

pub fn link(links: &mut Links, source: Entity, to: Entity) {
    if target(links, source) != Some(to) {
        links.retain(|link| link.0 != source);
        links.push((source, to));
    }
}

/// Everything under `root`, each before its own sources.
pub fn descendants(links: &Links, root: Entity, under: Entity, found: &mut Vec<Entity>) {
    for source in sources(links, under).into_iter().filter(|&source| source != root) {
        found.push(source);
        descendants(links, root, source, found);
    }
}
