//! Entities that point at one another: hierarchies and users' own relations.

mod graph;
mod inactive;
mod lookup;
mod tree;
mod walk;

pub use graph::Graph;
pub use lookup::Relations;
pub use tree::Tree;

use crate::base::Entity;
use crate::component::{Component, Relation, Spec};

/// Makes an entity the child of another. Despawning the parent despawns it, and a cycle is refused.
///
/// ```
/// # use dacapo::prelude::*;
/// let mut world = World::new();
/// let tank = world.spawn(Name::new("tank0"));
/// let turret = world.spawn((Name::new("turret"), ChildOf(tank)));
/// assert_eq!(world.find_path("tank0/turret"), Some(turret));
/// world.despawn(tank)?;
/// assert!(!world.contains(turret));
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChildOf(pub Entity);

impl Component for ChildOf {
    const SPEC: Spec<Self> = Spec::copy().named("ChildOf").relation(true, true);
}

impl Relation for ChildOf {
    #[inline]
    fn target(&self) -> Entity {
        self.0
    }

    fn set_target(&mut self, target: Entity) {
        self.0 = target;
    }
}
