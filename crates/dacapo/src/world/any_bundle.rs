//! A bundle whose components are chosen at run time.

use std::fmt;

use super::{Commands, Strictness, World};
use crate::base::{Entity, Result};
use crate::component::{Component, Info};
use crate::store::{Bundle, Supply, Values};

/// Components of any types, collected at run time to go on one entity in one step.
///
/// ```
/// # use dacapo::{AnyBundle, prelude::*};
/// # #[derive(Component, Clone)] struct Health(u32);
/// # #[derive(Component, Clone)] struct Flying;
/// # let has_wings = true;
/// let mut monster = AnyBundle::new();
/// monster.insert((Name::new("imp"), Health(5)));
/// if has_wings {
///     monster.insert(Flying);
/// }
///
/// let mut world = World::new();
/// let imp = world.spawn_any(monster)?;
/// assert!(world.has::<Flying>(imp));
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Default)]
pub struct AnyBundle(pub(crate) Values);

impl AnyBundle {
    /// A bundle with no components.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds components, replacing any that it has of the same types.
    pub fn insert(&mut self, bundle: impl Bundle) -> &mut Self {
        let parts = bundle.into_parts();
        self.0.discard(&parts.shape().infos);
        parts.give(&mut self.0);
        self
    }

    /// Drops its `T`, if it has one.
    pub fn remove<T: Component>(&mut self) -> &mut Self {
        self.0.discard(&[Info::of::<T>()]);
        self
    }

    /// Its `T`.
    pub fn get<T: Component>(&self) -> Option<&T> {
        self.0.iter().find_map(|(_, value)| value.downcast_ref())
    }

    /// Its `T`, for writing.
    pub fn get_mut<T: Component>(&mut self) -> Option<&mut T> {
        let at = self.0.iter().position(|(tag, _)| tag.info == Info::of::<T>())?;
        self.0.get_mut(at).1.downcast_mut()
    }
}

impl fmt::Debug for AnyBundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.0.iter().map(|(tag, _)| &tag.info.name).collect();
        f.debug_struct("AnyBundle").field("components", &names).finish()
    }
}

impl World {
    /// [`try_spawn`](Self::try_spawn) for a bundle that was put together at run time.
    pub fn spawn_any(&mut self, bundle: AnyBundle) -> Result<Entity> {
        self.spawn_parts(None, bundle.0, Strictness::Strict)
    }

    /// [`insert`](Self::insert) for a bundle that was put together at run time.
    pub fn insert_any(&mut self, entity: Entity, bundle: AnyBundle) -> Result {
        self.insert_parts(entity, bundle.0, Strictness::Strict)
    }
}

impl Commands<'_> {
    /// [`spawn`](Self::spawn) for a bundle that was put together at run time.
    pub fn spawn_any(&mut self, bundle: AnyBundle) -> Entity {
        self.spawn_parts(bundle.0)
    }

    /// [`insert`](Self::insert) for a bundle that was put together at run time.
    pub fn insert_any(&mut self, entity: Entity, bundle: AnyBundle) {
        self.insert_parts(entity, bundle.0);
    }
}
