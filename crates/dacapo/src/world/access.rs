//! Reading, writing and switching the components of one entity.

use std::borrow::Borrow;
use std::hash::Hash;

use super::World;
use crate::base::{Entity, Error, ErrorKind, Result};
use crate::component::{Component, Inactive, Info, Name, ValueIndex};
use crate::store::Store;

impl World {
    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.store(entity).entities().locate(entity).is_some()
    }

    /// Whether the entity has a `T`, enabled or not; see also [`has_enabled`](Self::has_enabled).
    #[inline]
    pub fn has<T: Component>(&self, entity: Entity) -> bool {
        self.get::<T>(entity).is_some()
    }

    /// The entity's `T`, enabled or not.
    #[inline]
    pub fn get<T: Component>(&self, entity: Entity) -> Option<&T> {
        self.store(entity).get(entity)
    }

    /// The entity's `T`, enabled or not, for writing.
    #[inline]
    pub fn get_mut<T: Component>(&mut self, entity: Entity) -> Option<&mut T> {
        const { T::SPEC.assert_mutable() };
        self.store_mut(entity).get_mut(entity)
    }

    /// Like [`get`](Self::get), with an error that names the entity, the component and what it has instead.
    #[inline]
    pub fn require<T: Component>(&self, entity: Entity) -> Result<&T> {
        self.get(entity).ok_or_else(|| self.lacks(entity, Info::of::<T>()))
    }

    /// Like [`get_mut`](Self::get_mut), with the error of [`require`](Self::require).
    #[inline]
    pub fn require_mut<T: Component>(&mut self, entity: Entity) -> Result<&mut T> {
        self.require::<T>(entity)?;
        Ok(self.get_mut(entity).expect("just found"))
    }

    /// Whether the entity has a `T` and it is enabled, which is what a query's `With<T>` asks.
    #[inline]
    pub fn has_enabled<T: Component>(&self, entity: Entity) -> bool {
        self.is_enabled::<T>(entity)
    }

    /// The same as [`has_enabled`](Self::has_enabled).
    #[inline]
    pub fn is_enabled<T: Component>(&self, entity: Entity) -> bool {
        self.store(entity).is_enabled(Info::of::<T>(), entity) == Some(true)
    }

    /// Hides the entity's `T` from queries, and keeps its value. No data moves.
    ///
    /// To a query, a disabled component is absent: `&T` and `With<T>` skip the entity, `Without<T>` matches
    /// it, and `Has<T>` is false, unless the term is wrapped in [`IncludeDisabled`](crate::IncludeDisabled).
    /// [`has`](Self::has), [`get`](Self::get) and [`remove`](Self::remove) still reach it, and inserting a
    /// `T` replaces it with an enabled one. No hook fires.
    #[inline]
    pub fn disable<T: Component>(&mut self, entity: Entity) -> Result {
        self.set_enabled::<T>(entity, false)
    }

    /// Undoes [`disable`](Self::disable).
    #[inline]
    pub fn enable<T: Component>(&mut self, entity: Entity) -> Result {
        self.set_enabled::<T>(entity, true)
    }

    #[inline(always)]
    fn set_enabled<T: Component>(&mut self, entity: Entity, enabled: bool) -> Result {
        const { assert!(!T::SPEC.traits.managed, "`Cosmetic` cannot be disabled") };
        if self.toggle_is_observed(Info::of::<T>) {
            return self.toggle(Info::of::<T>(), entity, enabled).ok_or_else(|| self.lacks(entity, Info::of::<T>()));
        }
        let (id, sparse) = (Info::id_of::<T>(), const { T::SPEC.traits.sparse });
        match self.state.set_enabled_by_id(id, sparse, entity, enabled) {
            Some(()) => Ok(()),
            None => self.set_cosmetic_enabled(Info::of::<T>(), entity, enabled),
        }
    }

    #[cold]
    fn set_cosmetic_enabled(&mut self, info: &Info, entity: Entity, enabled: bool) -> Result {
        self.cosmetic.set_enabled(info, entity, enabled).ok_or_else(|| self.lacks(entity, info))
    }

    /// The entities whose enabled `T` equals `value`, by rising index, for a `#[component(indexed)]` type.
    /// It takes constant time to find the first, besides time for each `T` that changed since the last search.
    /// Cosmetic and [`Inactive`] entities are never among them.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// #[derive(Component, Clone, PartialEq, Eq, Hash)]
    /// #[component(indexed)]
    /// struct Tile(i32, i32);
    ///
    /// let mut world = World::new();
    /// let rat = world.spawn(Tile(3, 4));
    /// world.insert(rat, Tile(3, 5))?;
    /// assert_eq!(world.find(&Tile(3, 4)).next(), None);
    /// assert_eq!(world.find(&Tile(3, 5)).next(), Some(rat));
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    pub fn find<'w, T: Component + Clone + Eq + Hash>(
        &'w self,
        value: &T,
    ) -> impl Iterator<Item = Entity> + use<'w, T> {
        find_active::<T, T>(&self.state, value)
    }

    /// The entity with this [`Name`]. Of several, the one with the lowest index.
    pub fn named(&self, name: &str) -> Option<Entity> {
        find::<Name, str>(&self.state, name).next()
    }

    /// How messages refer to an entity: `"ship" (0v1)`, or `0v1` if it has no name.
    pub(crate) fn label(&self, entity: Entity) -> String {
        self.get::<Name>(entity).map_or_else(|| entity.to_string(), |name| format!("{name:?} ({entity})"))
    }

    #[cold]
    pub(crate) fn no_such_entity(&self, entity: Entity) -> Error {
        let slots = &self.store(entity).entities().slots;
        let why = match slots.get(entity.slot().index()) {
            Some(slot) if slot.generation.get() > entity.generation() => "has been despawned",
            _ if self.store(entity).entities().is_held(entity) => "is not spawned until its command is applied",
            _ => "does not exist in this world",
        };
        Error::new(ErrorKind::NoSuchEntity, format!("entity {entity} {why}"))
    }

    #[cold]
    pub(crate) fn lacks(&self, entity: Entity, info: &Info) -> Error {
        match self.entity(entity) {
            Ok(view) => {
                let message = format!("entity {} has no {info}; it has {}", self.label(entity), view.listing());
                Error::new(ErrorKind::MissingComponent, message)
            }
            Err(gone) => Error::new(gone.kind(), format!("{gone}, so it has no {info}")),
        }
    }
}

pub(crate) fn find<'w, T, K>(store: &'w Store, value: &K) -> impl Iterator<Item = Entity> + use<'w, T, K>
where
    T: Component + Clone + Eq + Hash + Borrow<K>,
    K: Eq + Hash + ?Sized,
{
    const { T::SPEC.assert_indexed() };
    let index =
        store.index(Info::of::<T>()).and_then(|index| (index as &dyn std::any::Any).downcast_ref::<ValueIndex<T>>());
    index.map(|index| index.find(value)).into_iter().flatten().map(|slot| store.entities().occupant(slot))
}

/// [`find`], without the entities that are inactive.
pub(crate) fn find_active<'w, T, K>(store: &'w Store, value: &K) -> impl Iterator<Item = Entity> + use<'w, T, K>
where
    T: Component + Clone + Eq + Hash + Borrow<K>,
    K: Eq + Hash + ?Sized,
{
    find::<T, K>(store, value).filter(|&entity| store.get::<Inactive>(entity).is_none())
}
