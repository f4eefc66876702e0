//! Looking at one entity as a whole.

use std::fmt;

use super::World;
use crate::base::{Entity, Result};
use crate::component::{Component, Info};
use crate::store::Slot;

/// A living entity, from [`World::entity`]. It prints as its name, its id and its components.
#[derive(Clone, Copy)]
pub struct EntityRef<'w> {
    world: &'w World,
    entity: Entity,
    slot: Slot,
}

/// One of the components that [`EntityRef::components`] lists.
#[derive(Clone, Copy)]
pub struct ComponentInfo {
    pub(crate) info: &'static Info,
    enabled: bool,
}

impl World {
    /// A view of one entity.
    pub fn entity(&self, entity: Entity) -> Result<EntityRef<'_>> {
        let slot = self.store(entity).entities().locate(entity).ok_or_else(|| self.no_such_entity(entity))?;
        Ok(EntityRef { world: self, entity, slot })
    }
}

impl<'w> EntityRef<'w> {
    /// The entity's handle.
    pub fn id(self) -> Entity {
        self.entity
    }

    /// Its `T`, enabled or not.
    pub fn get<T: Component>(self) -> Option<&'w T> {
        self.world.get(self.entity)
    }

    /// Its components, sorted by name.
    pub fn components(self) -> impl ExactSizeIterator<Item = ComponentInfo> {
        let components = self.world.store(self.entity).components(self.entity, self.slot);
        components.into_iter().map(|(info, enabled)| ComponentInfo { info, enabled })
    }

    pub(crate) fn listing(self) -> String {
        let names: Vec<_> = self.components().map(|component| component.to_string()).collect();
        if names.is_empty() { "no components".into() } else { names.join(", ") }
    }
}

impl ComponentInfo {
    /// The Rust type's name without module paths. It is for people: saves use registered names.
    pub fn name(self) -> &'static str {
        &self.info.name
    }

    /// Whether it is enabled on this entity.
    pub fn is_enabled(self) -> bool {
        self.enabled
    }

    /// Whether it is rewound and saved: neither `transient` nor `derived`.
    pub fn is_state(self) -> bool {
        self.info.is_state()
    }
}

impl fmt::Display for ComponentInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.info, if self.enabled { "" } else { " (disabled)" })
    }
}

impl fmt::Debug for ComponentInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl fmt::Debug for EntityRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.world.label(self.entity), self.listing())
    }
}
