//! Spawning, despawning, inserting and removing.
//!
//! Each goes in three steps: check, so that an error changes nothing; change the storage, with no user
//! code; then report to indexes and hooks, and drop what was lost.

use super::World;
use crate::component::{Bundle, Component, Info, OnDespawn, Parts, Shape};
use crate::entity::Entity;
use crate::error::{Error, ErrorKind, Result, or_panic};
use crate::storage::{Store, Supply, Values};

/// What to do about a relation whose target is gone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    /// Refuse it.
    Strict,
    /// Act as if the target had been despawned just afterwards. Commands cannot know what came before them.
    Lenient,
}

/// The relations in a bundle, with their targets.
type Targets = Vec<(&'static Info, Entity)>;

impl World {
    /// Makes an entity with these components. `spawn(())` makes an empty one.
    ///
    /// # Panics
    /// Where [`try_spawn`](Self::try_spawn) returns an error.
    #[inline]
    #[track_caller]
    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        or_panic(self.try_spawn(bundle))
    }

    /// Like [`spawn`](Self::spawn), but a bundle that holds one type twice, or a relation to an entity that
    /// is gone, gives an error. Nothing is spawned then.
    #[inline]
    pub fn try_spawn(&mut self, bundle: impl Bundle) -> Result<Entity> {
        self.spawn_typed(None, bundle.into_parts(), Strictness::Strict)
    }

    /// [`spawn_parts`](Self::spawn_parts), with a short way for the commonest kind of bundle.
    #[inline(always)]
    pub(crate) fn spawn_typed<P: Parts>(&mut self, held: Option<Entity>, parts: P, how: Strictness) -> Result<Entity> {
        if !P::SIMPLE {
            return self.spawn_parts(held, parts, how);
        }
        let parts = if self.hooks.any() || held.is_some_and(|held| !self.state.entities.is_held(held)) {
            parts
        } else {
            match self.state.spawn_simple(held, parts) {
                Ok(entity) => return Ok(entity),
                Err(parts) => parts,
            }
        };
        std::hint::cold_path();
        self.spawn_the_long_way(held, parts, how)
    }

    #[inline(never)]
    fn spawn_the_long_way(&mut self, held: Option<Entity>, parts: impl Parts, how: Strictness) -> Result<Entity> {
        self.spawn_parts(held, parts, how)
    }

    /// Spawns an entity for each bundle, several times faster than one by one, and returns them in order.
    ///
    /// # Panics
    /// As [`spawn`](Self::spawn) does. If it or the iterator panics, the entities made so far stay.
    #[inline]
    #[track_caller]
    pub fn spawn_batch<B: Bundle>(&mut self, bundles: impl IntoIterator<Item = B>) -> Vec<Entity> {
        or_panic(self.spawn_all(bundles.into_iter().map(B::into_parts)))
    }

    #[inline]
    fn spawn_all<P: Parts>(&mut self, bundles: impl Iterator<Item = P>) -> Result<Vec<Entity>> {
        let (shape, mut spawned) = (Shape::of::<P>(), Vec::new());
        if P::ENABLED && Store::can_batch(shape) && !self.hooks.watch_any(shape) {
            self.state.spawn_batch(bundles, &mut spawned);
            return Ok(spawned);
        }
        bundles.map(|parts| self.spawn_the_long_way(None, parts, Strictness::Strict)).collect()
    }

    /// Spawns `count` entities with clones of `values`, which must all be clonable.
    #[cfg(feature = "serde")]
    pub(crate) fn spawn_clones(&mut self, values: &Values, count: usize) -> Result<Vec<Entity>> {
        let (shape, mut spawned) = (values.shape(), Vec::new());
        if count > 1 && Store::can_batch(&shape) && !self.hooks.watch_any(&shape) {
            self.state.spawn_clones(values, count, &mut spawned);
            return Ok(spawned);
        }
        (0..count).map(|_| self.spawn_parts(None, values.duplicate(), Strictness::Strict)).collect()
    }

    /// Spawns under an id that a command promised, or under a new one.
    #[inline(always)]
    pub(crate) fn spawn_parts(&mut self, held: Option<Entity>, parts: impl Supply, how: Strictness) -> Result<Entity> {
        let shape = parts.shape();
        let cosmetic = held.map_or(shape.cosmetic, Entity::is_cosmetic);
        let checked = if shape.plain { Ok(Vec::new()) } else { self.check(None, cosmetic, &shape, &parts, how) };
        let targets = match checked {
            Ok(targets) => targets,
            Err(error) => return Err(refuse(parts, error)),
        };
        let (store, mut losses) = self.changing(cosmetic);
        let entity = match held {
            Some(held) if store.entities.is_held(held) => held,
            Some(lost_to_a_restore) => return Err(refuse(parts, self.no_such_entity(lost_to_a_restore))),
            None => store.entities.allocate(),
        };
        store.spawn(entity, &shape, parts, &mut losses);
        if !shape.plain || self.hooks.any() {
            self.link_and_report(entity, &shape, targets);
        }
        Ok(entity)
    }

    /// Adds components to an entity, replacing any that it has of the same types. They are enabled, unless
    /// wrapped in [`Disabled`](crate::Disabled).
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> Result {
        let parts = bundle.into_parts();
        let left = if self.hooks.any() { Err(parts) } else { parts.insert_simple(&mut self.state, entity) };
        left.or_else(|parts| self.insert_parts(entity, parts, Strictness::Strict))
    }

    #[inline(always)]
    pub(crate) fn insert_parts<S: Supply>(&mut self, entity: Entity, parts: S, how: Strictness) -> Result {
        let (shape, cosmetic) = (parts.shape(), entity.is_cosmetic());
        let Some(slot) = self.store(entity).entities.locate(entity) else {
            return Err(refuse(parts, self.no_such_entity(entity)));
        };
        let plain = S::is_plain(&shape);
        let checked = if plain { Ok(Vec::new()) } else { self.check(Some(entity), cosmetic, &shape, &parts, how) };
        let targets = match checked {
            Ok(targets) => targets,
            Err(error) => return Err(refuse(parts, error)),
        };
        let (store, mut losses) = self.changing(cosmetic);
        store.insert(entity, slot, &shape, parts, &mut losses);
        if !plain || self.hooks.any() || !self.lost.is_empty() {
            self.link_and_report(entity, &shape, targets);
        }
        Ok(())
    }

    /// Takes a component, enabled or not, from an entity.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<T> {
        self.take(entity).ok_or_else(|| self.lacks(entity, Info::of::<T>()))
    }

    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        const { assert!(!T::SPEC.traits.managed, "`Cosmetic` cannot be removed") };
        if !self.hooks.any()
            && let Some(value) = self.state.take_simple(entity)
        {
            return Some(value);
        }
        let (store, mut losses) = self.changing(entity.is_cosmetic());
        let value = store.take::<T>(entity, store.entities.slot(entity)?, &mut losses)?;
        if const { T::SPEC.traits.is_observed() } || self.hooks.any() {
            self.report(Some((entity, Info::of::<T>(), &value)), None);
        }
        Some(value)
    }

    /// Removes and drops a component whose type is known only at run time.
    pub(crate) fn discard(&mut self, entity: Entity, info: &'static Info) -> Result {
        let (store, mut losses) = self.changing(entity.is_cosmetic());
        match store.entities.locate(entity).filter(|_| store.is_enabled(info, entity).is_some()) {
            Some(slot) => store.evict(info, entity, slot, &mut losses),
            None => return Err(self.lacks(entity, info)),
        }
        self.report(None, None);
        Ok(())
    }

    /// Destroys an entity and its components, and applies each relation's policy to what points at it.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result {
        if self.despawn_if_alive(entity) { Ok(()) } else { Err(self.no_such_entity(entity)) }
    }

    #[inline]
    pub(crate) fn despawn_if_alive(&mut self, entity: Entity) -> bool {
        !self.hooks.any() && self.state.despawn_simple(entity).is_some() || self.despawn_the_long_way(entity)
    }

    fn despawn_the_long_way(&mut self, entity: Entity) -> bool {
        let (store, mut losses) = self.changing(entity.is_cosmetic());
        let Some(slot) = store.entities.locate(entity) else { return false };
        store.despawn(entity, slot, &mut losses);
        if !self.lost.is_empty() {
            self.report(None, None);
        }
        true
    }

    /// Despawns every entity, cosmetic ones too. Resources and the tick stay, and old handles stay dead.
    pub fn clear(&mut self) {
        for cosmetic in [false, true] {
            let (store, mut losses) = self.changing(cosmetic);
            store.clear(&mut losses);
        }
        self.report(None, None);
    }

    /// Spawns a copy of an entity, with the same name, relations and enabled bits. What is `transient` or
    /// `derived` is left out, and a `no_clone` component is an error.
    /// [`clone_tree`](Self::clone_tree) copies the children too.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity> {
        let values = self.clone_components(entity, |_| true)?;
        self.spawn_parts(None, values, Strictness::Strict)
    }

    /// Clones of those state components of an entity that `wanted` picks, sorted by name.
    pub(crate) fn clone_components(&self, entity: Entity, wanted: impl Fn(&Info) -> bool) -> Result<Values> {
        let mut values = Values::default();
        for component in self.entity(entity)?.components().filter(|it| it.is_state() && wanted(it.info)) {
            let info = component.info;
            if !info.kind.can_clone() {
                let message = format!("entity {} cannot be cloned: its {info} is `no_clone`", self.label(entity));
                return Err(Error::new(ErrorKind::NotClonable, message));
            }
            values.push_clone(info, self.store(entity).get_any(info, entity).expect("listed"), component.is_enabled());
        }
        Ok(values)
    }

    /// Whether `values` could be spawned as an entity of the state.
    #[cfg(feature = "serde")]
    pub(crate) fn check_spawn(&self, values: &Values) -> Result {
        self.check(None, false, &values.shape(), values, Strictness::Strict).map(drop)
    }

    #[inline(always)]
    fn check(
        &self,
        on: Option<Entity>,
        cosmetic: bool,
        shape: &Shape,
        parts: &impl Supply,
        how: Strictness,
    ) -> Result<Targets> {
        let mut targets = Vec::new();
        parts.peek(&mut |info, value| targets.extend(info.relation.map(|relation| (info, (relation.target)(value)))));
        self.check_shape(on, cosmetic, shape, &targets, how)?;
        Ok(targets)
    }

    fn check_shape(
        &self,
        on: Option<Entity>,
        cosmetic: bool,
        shape: &Shape,
        targets: &Targets,
        how: Strictness,
    ) -> Result {
        if let Some(info) = shape.duplicate {
            return Err(Error::new(ErrorKind::DuplicateComponent, format!("a bundle holds {info} twice")));
        }
        if shape.cosmetic && !cosmetic {
            let error = Error::new(ErrorKind::NotAllowed, "an entity of the state cannot be made Cosmetic");
            return Err(error.help("spawn cosmetic entities from a view, with `ViewCommands`"));
        }
        for &(info, target) in targets {
            if !self.contains(target) {
                if how == Strictness::Lenient {
                    continue;
                }
                let gone = self.no_such_entity(target);
                return Err(Error::new(gone.kind(), format!("{gone}, so it cannot be the target of {info}")));
            }
            if target.is_cosmetic() != cosmetic {
                let message =
                    format!("{info} cannot join a cosmetic entity and one of the state ({})", self.label(target));
                return Err(Error::new(ErrorKind::NotAllowed, message));
            }
            let (Some(source), Some(true)) = (on, info.relation.map(|relation| relation.acyclic)) else { continue };
            let links = self.store(source).links(info);
            if source == target || links.is_some_and(|links| links.is_under(target.slot() as u32, source.slot() as u32))
            {
                let (source, target) = (self.label(source), self.label(target));
                let message = format!("{info} from entity {source} to {target} would make it its own ancestor");
                return Err(Error::new(ErrorKind::Cycle, message));
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn link_and_report(&mut self, entity: Entity, shape: &Shape, targets: Targets) {
        let mut dangling = Vec::new();
        for (info, target) in targets {
            let alive = self.contains(target);
            let links = self.store_mut(entity).links_mut(info);
            if alive {
                links.attach(entity.slot() as u32, target.slot() as u32);
            } else {
                links.detach(entity.slot() as u32);
                dangling.push(info);
            }
        }
        if self.hooks.any() || !self.lost.is_empty() || shape.infos.iter().any(|info| info.index.is_some()) {
            self.report(None, Some((entity, shape)));
        }
        for info in dangling {
            let value = self.store(entity).get_any(info, entity);
            let Some(relation) =
                info.relation.filter(|it| value.is_some_and(|value| !self.contains((it.target)(value))))
            else {
                continue; // A hook has seen to it.
            };
            match relation.on_despawn {
                OnDespawn::Despawn => _ = self.despawn_if_alive(entity),
                OnDespawn::Unlink => self.discard(entity, info).expect("the component was just found"),
            }
        }
    }
}

/// Drops what was refused while the error is still a local. Rust leaks a function's result if a drop on the way out
/// panics.
#[inline(always)]
fn refuse(parts: impl Supply, error: Error) -> Error {
    drop(parts);
    error
}
