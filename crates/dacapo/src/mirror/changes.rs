//! A kept copy of a query's answers, and how they changed.

use std::{fmt, mem};

use super::dirty_slots::DirtySlots;
use super::entity_map::EntityMap;
use crate::base::{Entity, SlotIndex};
use crate::query::{QueryFilter, QueryInfo, ReadOnlyQueryData, Terms};
use crate::world::World;

/// A value for each entity that matches a query, and a list of how those values changed at each
/// [`update`](Self::update). It is for an engine that keeps a node for each thing that it draws.
///
/// ```
/// use dacapo::mirror::{Change, Mirror};
/// use dacapo::prelude::*;
///
/// #[derive(Component, Clone)]
/// struct Health(u32);
///
/// let mut world = World::new();
/// let mut wounded = Mirror::new::<&Health, ()>(|health| health.0 < 50);
/// let orc = world.spawn(Health(100));
/// assert!(wounded.update(&mut world).eq([(orc, Change::Appeared(&false))]));
///
/// let before = world.snapshot()?;
/// world.require_mut::<Health>(orc)?.0 = 90;
/// assert_eq!(wounded.update(&mut world).count(), 0);
/// world.despawn(orc)?;
/// assert!(wounded.update(&mut world).eq([(orc, Change::Vanished(&false))]));
/// world.restore(&before)?;
/// assert!(wounded.update(&mut world).eq([(orc, Change::Appeared(&false))]));
/// # Ok::<(), dacapo::Error>(())
/// ```
pub struct Mirror<T> {
    query: &'static QueryInfo,
    /// Adds the index of every match.
    list: fn(&World, &mut Vec<u32>),
    read: Box<Reader<T>>,
    dirty: DirtySlots,
    values: EntityMap<Kept<T>>,
    /// What the last update changed, each with the value that it had before.
    changes: Vec<(Entity, Option<Kept<T>>)>,
}

/// Passes on each of these indices, with its entity and value if that matches.
type Reader<T> = dyn Fn(&World, &[u32], &mut dyn FnMut(u32, Option<(Entity, T)>)) + Send + Sync;

struct Kept<T> {
    /// The world, and the entity's birth there. It tells apart two things that had one id.
    origin: (u64, u64),
    value: T,
}

/// What has become of one entity in a [`Mirror`].
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change<'a, T> {
    /// It matches the query, and did not before.
    Appeared(&'a T),
    /// Its value is no longer equal to what it was.
    #[non_exhaustive]
    Changed {
        /// The value at the update before.
        old: &'a T,
        /// The value now.
        new: &'a T,
    },
    /// Its id now names the result of another spawn, because of a restore or a load. That may be a different thing, or
    /// the same one spawned again as its tick was run again. The values may be equal.
    #[non_exhaustive]
    Replaced {
        /// The value of what had the id before.
        old: &'a T,
        /// The value now.
        new: &'a T,
    },
    /// It is gone, or no longer matches. This was its last value.
    Vanished(&'a T),
}

impl<T: PartialEq + 'static> Mirror<T> {
    /// An empty mirror of the entities that match `D` and `F`. `F` is `()` for no filter.
    ///
    /// `value` must depend on its argument alone: it is called only for the entities whose components were written.
    ///
    /// # Panics
    /// If the query has `Changed`, `Added` or `With<Cosmetic>`.
    #[track_caller]
    pub fn new<D: ReadOnlyQueryData + 'static, F: QueryFilter + 'static>(
        value: impl Fn(D::ReadOnlyItem<'_>) -> T + Send + Sync + 'static,
    ) -> Self {
        let query = QueryInfo::of::<Terms<D, F>>();
        assert!(query.standalone, "a mirror finds the changes itself, so its query cannot have `Changed` or `Added`");
        assert!(!query.cosmetic, "a mirror follows the state, so its query cannot have `With<Cosmetic>`");
        let list = |world: &World, found: &mut Vec<u32>| {
            found.extend(world.query_ref::<(Entity, D), F>().iter().map(|item| item.0.index()));
        };
        let read = move |world: &World, indices: &[u32], visit: &mut dyn FnMut(u32, Option<(Entity, T)>)| {
            let (matches, entities) = (world.query_ref::<D, F>(), world.state.entities());
            for &index in indices {
                let entity = ((index as usize) < entities.slots.len()).then(|| entities.occupant(SlotIndex(index)));
                visit(index, entity.and_then(|entity| Some((entity, value(matches.get(entity)?)))));
            }
        };
        let (dirty, values) = (DirtySlots::default(), EntityMap::new());
        Self { query, list, read: Box::new(read), dirty, values, changes: Vec::new() }
    }

    /// Brings the values up to date, and returns the [`changes`](Self::changes). It changes no state.
    ///
    /// Anything may have happened to the world since the last call. It may even be another world, in which every id
    /// counts as replaced.
    pub fn update(&mut self, world: &mut World) -> impl Iterator<Item = (Entity, Change<'_, T>)> + use<'_, T> {
        self.changes.clear();
        // If a user's code panics, this stays empty, and the next update reads everything.
        let mut dirty = mem::take(&mut self.dirty);
        let mut indices = dirty.look(world, self.query).unwrap_or_else(|| {
            let mut all = self.values.iter().map(|held| held.0.index()).collect();
            (self.list)(world, &mut all);
            all
        });
        // This sort is quick on the rising runs that the columns give.
        indices.sort();
        indices.dedup();

        let mut unlike = Vec::new();
        (self.read)(world, &indices, &mut |index, new| {
            let new = new.map(|(entity, value)| {
                let birth = world.state.entities().identity(entity.slot()).map_or(0, |identity| identity.1);
                (entity, Kept { origin: (world.journal.world, birth), value })
            });
            let is_same = match (self.values.at(index), &new) {
                (Some(old), Some(new)) => old.0 == new.0 && old.1.origin == new.1.origin && old.1.value == new.1.value,
                (old, new) => old.is_none() && new.is_none(),
            };
            if !is_same {
                unlike.push((index, new));
            }
        });
        for (index, new) in unlike {
            let entity = new.as_ref().map(|new| new.0);
            let old = self.values.set(index, new);
            let appeared = entity.filter(|&entity| old.as_ref().is_none_or(|old| old.0 != entity));
            self.changes.extend(old.map(|(entity, old)| (entity, Some(old))));
            self.changes.extend(appeared.map(|entity| (entity, None)));
        }
        self.dirty = dirty;
        self.changes()
    }
}

impl<T> Mirror<T> {
    /// What the last [`update`](Self::update) found, by rising entity index. No entity comes twice, and one that has
    /// vanished comes before the one that took its index.
    pub fn changes(&self) -> impl Iterator<Item = (Entity, Change<'_, T>)> {
        self.changes.iter().filter_map(|(entity, old)| {
            let change = match (old, self.values.get(*entity)) {
                (None, new) => Change::Appeared(&new?.value),
                (Some(old), None) => Change::Vanished(&old.value),
                (Some(old), Some(new)) if old.origin == new.origin => {
                    Change::Changed { old: &old.value, new: &new.value }
                }
                (Some(old), Some(new)) => Change::Replaced { old: &old.value, new: &new.value },
            };
            Some((*entity, change))
        })
    }

    /// An entity's value as of the last update.
    pub fn get(&self, entity: Entity) -> Option<&T> {
        self.values.get(entity).map(|kept| &kept.value)
    }

    /// Every entity with its value as of the last update, by rising index.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, &T)> {
        self.values.iter().map(|(entity, kept)| (*entity, &kept.value))
    }
}

impl<T> Clone for Change<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Change<'_, T> {}

impl<T> fmt::Debug for Mirror<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mirror").field("entities", &self.values.len()).finish_non_exhaustive()
    }
}
