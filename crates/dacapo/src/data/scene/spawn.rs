//! Compiled entities, and how they enter a world.
//!
//! Ids are promised first, so that values can hold them. All values are then made, which is where user code
//! can fail or panic. Only after that does the world change.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::Draft;
use super::paths::Paths;
use super::recipe::Recipe;
use crate::data::entry::Entry;
use crate::data::error::Result;
use crate::data::json::Span;
use crate::storage::{AnyValue, Reserved, Values};
use crate::world::Strictness;
use crate::{ChildOf, Entity, Name, World};

/// The entities of a scene or of one prefab, each before its children.
pub(super) struct Template {
    pub nodes: Vec<Node>,
    pub resources: Vec<Remade>,
    /// The node that each reference means: those of each node's remade values in turn, then the resources'.
    pub targets: Vec<u32>,
    pub paths: OnceLock<Paths>,
}

pub(super) struct Node {
    pub parent: Option<u32>,
    pub name: Option<Name>,
    pub parts: Arc<Parts>,
}

/// An entity's components, but for its name and its parent.
#[derive(Default)]
pub(super) struct Parts {
    pub cloned: Values,
    pub remade: Vec<Remade>,
    pub name_is_off: bool,
    pub parent_is_off: bool,
}

/// A value that is deserialised for each instance.
pub(super) struct Remade {
    pub recipe: Recipe,
    pub enabled: bool,
    /// For a relation, the number of the reference that is its target.
    pub target: Option<u32>,
    /// Where its layers are written.
    pub spans: Vec<Span>,
}

impl Remade {
    fn make(&self, targets: &mut &[u32], ids: &[Entity]) -> Result<AnyValue> {
        let own = targets.split_off(..self.recipe.references().len()).expect("each reference was resolved");
        self.recipe.make(own.iter().map(|&at| ids[at as usize]).collect())
    }
}

impl Template {
    pub fn paths(&self) -> &Paths {
        self.paths.get_or_init(|| Paths::new(&self.nodes, HashMap::new()))
    }

    /// The components of one instance, whose entities will have these ids.
    pub fn drafts(&self, ids: &[Entity]) -> Result<Vec<Draft>> {
        let (mut drafts, mut targets) = (Vec::with_capacity(ids.len()), &*self.targets);
        for (Node { parent, name, parts }, &id) in self.nodes.iter().zip(ids) {
            let mut draft = Draft { id, values: parts.cloned.duplicate(), relations: Values::default() };
            if let Some(name) = name {
                draft.values.push(name.clone(), !parts.name_is_off);
            }
            if let Some(parent) = *parent {
                draft.values.push(ChildOf(ids[parent as usize]), !parts.parent_is_off);
            }
            for remade in &parts.remade {
                let list = if remade.target.is_some() { &mut draft.relations } else { &mut draft.values };
                list.push_boxed(remade.recipe.of.entry.info, remade.make(&mut targets, ids)?, remade.enabled);
            }
            drafts.push(draft);
        }
        Ok(drafts)
    }

    pub fn resources(&self, ids: &[Entity]) -> Result<Vec<(&Entry, AnyValue)>> {
        let count: usize = self.resources.iter().map(|remade| remade.recipe.references().len()).sum();
        let mut targets = &self.targets[self.targets.len() - count..];
        self.resources.iter().map(|remade| Ok((&remade.recipe.of.entry, remade.make(&mut targets, ids)?))).collect()
    }
}

impl World {
    /// The ids that the next spawns would get. Nothing changes until they are held.
    pub(super) fn promise_ids(&self, count: usize) -> (Vec<Entity>, Reserved) {
        let mut reserved = Reserved::default();
        ((0..count).map(|_| self.state.entities.promise(&mut reserved)).collect(), reserved)
    }

    pub(super) fn hold_and_place(&mut self, mut reserved: Reserved, drafts: Vec<Draft>) -> crate::Result {
        self.state.entities.hold(&mut reserved);
        self.place(drafts)
    }

    /// Spawns drafts whose ids are held. A hook may despawn any of them on the way.
    pub(super) fn place(&mut self, drafts: Vec<Draft>) -> crate::Result {
        let ids = drafts.iter().map(|draft| draft.id).collect();
        let held = Held { world: self, ids };
        // A relation may point at an entity that comes later, so they are added once all exist.
        let mut late = Vec::new();
        for Draft { id, values, relations } in drafts {
            held.world.spawn_parts(Some(id), values, Strictness::Lenient)?;
            late.extend((!relations.is_empty()).then_some((id, relations)));
        }
        for (id, relations) in late {
            if held.world.contains(id) {
                held.world.insert_parts(id, relations, Strictness::Lenient)?;
            }
        }
        Ok(())
    }
}

/// Gives back those of the ids that are still held when it is dropped, as after an error or a hook's panic.
pub(super) struct Held<'w> {
    pub world: &'w mut World,
    pub ids: Vec<Entity>,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.ids.iter().for_each(|&id| self.world.state.entities.abandon(id));
    }
}
