//! The components that the library gives a meaning to.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use super::{Component, HeapSize, Spec, TypeCache};

/// What an entity is called, in error messages, scenes and [`World::named`](crate::World::named).
///
/// Names need not be unique. To rename an entity, insert a new one.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name(Arc<str>);

impl Component for Name {
    const SPEC: Spec<Self> = Spec::state().named("Name").measured().indexed();
}

impl Name {
    /// A name with this text.
    pub fn new(name: impl AsRef<str>) -> Self {
        Self(name.as_ref().into())
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl HeapSize for Name {
    fn heap_size(&self) -> usize {
        2 * size_of::<usize>() + self.0.len()
    }

    fn heap_size_beyond(&self, other: &Self) -> usize {
        if Arc::ptr_eq(&self.0, &other.0) { 0 } else { self.heap_size() }
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Marks an entity that is not part of the state: a particle, a button.
///
/// It has an id from a range of its own, and is never rewound, saved or checksummed. A
/// [`View`](crate::View) spawns one with [`ViewCommands`](crate::ViewCommands), sees it in every query, and
/// may write any of its components through a query that has `With<Cosmetic>`. A simulation never sees it.
/// An entity is cosmetic from its spawn to its despawn, and no hooks fire for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cosmetic;

impl Component for Cosmetic {
    const SPEC: Spec<Self> = Spec::copy().named("Cosmetic").managed();
}

/// Disables a whole entity: queries skip it unless they name this marker, as `With<Inactive>` and `Has<Inactive>` do.
///
/// Its components keep their values and their own enabled bits. [`World::find`](crate::World::find) skips it too. What takes
/// an id or a [`Name`] still reaches it, and its relations still count.
/// [`World::disable_tree`](crate::World::disable_tree) marks a whole hierarchy. To save it, give it a name in the registry.
///
/// ```
/// # use dacapo::{Inactive, prelude::*};
/// # #[derive(Component, Clone)] struct Bullet;
/// let mut world = World::new();
/// let spare = world.spawn((Bullet, Inactive));
/// assert_eq!(world.query::<&Bullet>().count(), 0);
/// world.remove::<Inactive>(spare)?;
/// assert_eq!(world.query::<&Bullet>().count(), 1);
/// # Ok::<(), dacapo::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Inactive;

impl Component for Inactive {
    const SPEC: Spec<Self> = {
        static CACHE: TypeCache<Inactive> = TypeCache::new();
        let mut spec = Spec::copy().named("Inactive").cache(&CACHE);
        spec.traits.deactivates = true;
        spec
    };
}
