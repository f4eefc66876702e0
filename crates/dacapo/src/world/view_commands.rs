//! The commands of a view, which cannot reach the state.

use std::fmt;

use super::{Commands, World};
use crate::base::{Entity, Error, ErrorKind, Result};
use crate::component::{Component, Cosmetic, Info, Resource};
use crate::store::{Bundle, Supply};

/// A [`View`](crate::View)'s counterpart of [`Commands`].
///
/// It can do anything to a [`Cosmetic`] entity. On any other entity it can insert, remove and switch only
/// components that are `transient` or `derived`; the rest is left undone, and becomes the system's error.
///
/// ```
/// # use dacapo::prelude::*;
/// # #[derive(Component, Clone)] struct Spark;
/// let mut world = World::new();
/// View::new().with(|mut commands: ViewCommands| _ = commands.spawn(Spark)).run(&mut world)?;
/// assert_eq!(world.query_filtered::<&Spark, With<Cosmetic>>().count(), 1);
/// assert!(world.is_empty()); // It is no part of the state.
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct ViewCommands<'w>(pub(crate) Commands<'w>);

impl ViewCommands<'_> {
    /// Spawns a cosmetic entity. The [`Cosmetic`] marker is added if the bundle lacks it.
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        let parts = bundle.into_parts();
        if parts.shape().cosmetic {
            self.0.spawn_parts(parts)
        } else {
            self.0.spawn_parts((Cosmetic.into_parts(), parts))
        }
    }

    /// Despawns a cosmetic entity.
    pub fn despawn(&mut self, entity: Entity) {
        if entity.is_cosmetic() {
            self.0.despawn(entity);
        } else {
            self.0.try_queue(move |world| refusal(world, entity, "despawn"));
        }
    }

    /// Adds or replaces components.
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) {
        let parts = bundle.into_parts();
        if parts.shape().infos.iter().all(|info| self.allows(entity, info)) {
            self.0.insert_parts(entity, parts);
        }
    }

    /// Removes a component and drops it.
    pub fn remove<T: Component>(&mut self, entity: Entity) {
        if self.allows(entity, Info::of::<T>()) {
            self.0.remove::<T>(entity);
        }
    }

    /// Enables a component.
    pub fn enable<T: Component>(&mut self, entity: Entity) {
        if self.allows(entity, Info::of::<T>()) {
            self.0.enable::<T>(entity);
        }
    }

    /// Disables a component.
    pub fn disable<T: Component>(&mut self, entity: Entity) {
        if self.allows(entity, Info::of::<T>()) {
            self.0.disable::<T>(entity);
        }
    }

    /// Adds or replaces a resource that is not state. Any other does not compile.
    pub fn insert_resource<T: Resource>(&mut self, value: T) {
        const { T::SPEC.assert_not_state() };
        self.0.insert_resource(value);
    }

    /// Removes a resource that is not state. Any other does not compile.
    pub fn remove_resource<T: Resource>(&mut self) {
        const { T::SPEC.assert_not_state() };
        self.0.remove_resource::<T>();
    }

    fn allows(&mut self, entity: Entity, info: &'static Info) -> bool {
        let allowed = entity.is_cosmetic() || !info.is_state();
        if !allowed {
            self.0.try_queue(move |world| refusal(world, entity, &format!("change {info} on")));
        }
        allowed
    }
}

#[cold]
fn refusal(world: &World, entity: Entity, action: &str) -> Result {
    let message = format!("a view cannot {action} entity {}, because that is state", world.label(entity));
    Err(Error::new(ErrorKind::NotAllowed, message).help("queue an input, and let the schedule do it"))
}

impl fmt::Debug for ViewCommands<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ViewCommands").finish_non_exhaustive()
    }
}
