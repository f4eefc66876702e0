//! Spawning, despawning, inserting and removing.
//!
//! Each goes in three steps: check, so that an error changes nothing; change the storage, with no user
//! code; then report to hooks, and drop what was lost.

use super::{World, for_each_target};
use crate::base::{Entity, Error, ErrorKind, Result, or_panic};
use crate::component::{Component, Info, OnDespawn, Shape};
use crate::store::{Bundle, Parts, Shaped, Store, Supply, Values, Watch, shape_of, shape_of_bundle};

/// What to do about a relation whose target is gone.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Strictness {
    /// Refuse it.
    Strict,
    /// Act as if the target had been despawned just afterwards. Commands cannot know what came before them.
    Lenient,
    /// The same, and add no required component: the entity is a copy of one that may have lost them.
    Exact,
}

/// The targets of the relations and edges in a bundle, each with its component's type.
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

    /// [`spawn_parts`](Self::spawn_parts), with a fast path for the commonest kind of bundle.
    #[inline(always)]
    pub(crate) fn spawn_typed<P: Parts>(&mut self, held: Option<Entity>, parts: P, how: Strictness) -> Result<Entity> {
        if !P::SIMPLE {
            return self.spawn_parts(held, parts, how);
        }
        let parts = if held.is_some() && self.hooks.awaits_any() {
            parts
        } else {
            match self.state.spawn_fast(held, parts) {
                Ok(entity) => return Ok(entity),
                Err(parts) => parts,
            }
        };
        std::hint::cold_path();
        self.spawn_slow(held, parts, how)
    }

    #[inline(never)]
    fn spawn_slow(&mut self, held: Option<Entity>, parts: impl Parts, how: Strictness) -> Result<Entity> {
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
        let (shape, mut spawned) = (shape_of::<P>(), Vec::new());
        if P::ENABLED && Store::can_batch(shape) && !self.state.watched_in(shape).has(Watch::GAIN) {
            self.state.spawn_batch(bundles, &mut spawned);
            return Ok(spawned);
        }
        bundles.map(|parts| self.spawn_slow(None, parts, Strictness::Strict)).collect()
    }

    /// Spawns `count` entities with clones of `values`, which must all be clonable.
    #[cfg(feature = "serde")]
    pub(crate) fn spawn_clones(&mut self, values: &Values, count: usize) -> Result<Vec<Entity>> {
        let (shape, mut spawned) = (values.shape(), Vec::new());
        if count > 1 && Store::can_batch(&shape) && !self.state.watched_in(&shape).has(Watch::GAIN) {
            self.state.spawn_clones(values, count, &mut spawned);
            return Ok(spawned);
        }
        (0..count).map(|_| self.spawn_parts(None, values.duplicate(), Strictness::Strict)).collect()
    }

    /// Spawns under an id that a command promised, or under a new one.
    #[inline(always)]
    pub(crate) fn spawn_parts(&mut self, held: Option<Entity>, parts: impl Supply, how: Strictness) -> Result<Entity> {
        let parts = Shaped::new(parts);
        if self.lacks_required(None, parts.shape(), how) {
            return self.spawn_with_required(held, parts.into_values(), how);
        }
        let (shape, supply) = (parts.shape(), parts.supply());
        let cosmetic = held.map_or(shape.cosmetic, Entity::is_cosmetic);
        let checked = if shape.plain { Ok(Vec::new()) } else { self.check(None, cosmetic, shape, supply, how) };
        let targets = match checked {
            Ok(targets) => targets,
            Err(error) => return Err(refuse(parts, error)),
        };
        let (store, mut losses) = self.changing(cosmetic);
        if let Some(lost_to_a_restore) = held.filter(|&held| !store.entities().is_held(held)) {
            return Err(refuse(parts, self.no_such_entity(lost_to_a_restore)));
        }
        let (entity, shape) = store.spawn(held, parts, &mut losses);
        if !shape.plain || self.gain_matters(&shape) {
            self.link_and_report(entity, &shape, targets);
        }
        Ok(entity)
    }

    /// Adds components to an entity, replacing any that it has of the same types. They are enabled, unless
    /// wrapped in [`Disabled`](crate::Disabled).
    #[inline]
    pub fn insert(&mut self, entity: Entity, bundle: impl Bundle) -> Result {
        let left = bundle.into_parts().insert_fast(&mut self.state, entity);
        left.or_else(|parts| self.insert_parts(entity, parts, Strictness::Strict))
    }

    #[inline(always)]
    pub(crate) fn insert_parts<S: Supply>(&mut self, entity: Entity, parts: S, how: Strictness) -> Result {
        let (parts, cosmetic) = (Shaped::new(parts), entity.is_cosmetic());
        if !self.contains(entity) {
            return Err(refuse(parts, self.no_such_entity(entity)));
        }
        if self.lacks_required(Some(entity), parts.shape(), how) {
            return self.insert_with_required(entity, parts.into_values(), how);
        }
        let (shape, supply) = (parts.shape(), parts.supply());
        let plain = S::is_plain(shape);
        let checked = if plain { Ok(Vec::new()) } else { self.check(Some(entity), cosmetic, shape, supply, how) };
        let targets = match checked {
            Ok(targets) => targets,
            Err(error) => return Err(refuse(parts, error)),
        };
        let (store, mut losses) = self.changing(cosmetic);
        let shape = store.insert(entity, parts, &mut losses);
        if !plain || self.gain_matters(&shape) || !self.lost.is_empty() {
            self.link_and_report(entity, &shape, targets);
        }
        Ok(())
    }

    /// Whether a hook, or a hook's waiting command, may care that an entity has gained these components.
    #[inline(always)]
    fn gain_matters(&self, shape: &Shape) -> bool {
        self.state.watched_in(shape).has(Watch::GAIN) || self.hooks.awaits_any()
    }

    /// Takes a component, enabled or not, from an entity.
    #[inline]
    pub fn remove<T: Component>(&mut self, entity: Entity) -> Result<T> {
        self.take(entity).ok_or_else(|| self.lacks(entity, Info::of::<T>()))
    }

    #[inline(always)]
    pub(crate) fn take<T: Component>(&mut self, entity: Entity) -> Option<T> {
        const { assert!(!T::SPEC.traits.managed, "`Cosmetic` cannot be removed") };
        if let Some(value) = self.state.take_fast(entity) {
            return Some(value);
        }
        if self.removal_is_observed(entity, || [Info::of::<T>()]) {
            return self.take_observed(entity);
        }
        self.take_now(entity)
    }

    #[inline(never)]
    fn take_observed<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let mut value = None;
        self.observed_removal(entity, &[Info::of::<T>()], &mut |world| value = world.take_now(entity));
        value
    }

    #[inline(always)]
    fn take_now<T: Component>(&mut self, entity: Entity) -> Option<T> {
        let (store, mut losses) = self.changing(entity.is_cosmetic());
        let value = store.take::<T>(entity, &mut losses)?;
        if const { T::SPEC.traits.tracking.is_some() }
            || self.hooks.any() && self.state.watched(Info::of::<T>()).has(Watch::LOSS)
        {
            self.report(Some((entity, Info::of::<T>(), &value)), None);
        }
        Some(value)
    }

    /// Removes and drops a component whose type is known only at run time.
    pub(crate) fn discard(&mut self, entity: Entity, info: &'static Info) -> Result {
        if info.hidden || self.store(entity).is_enabled(info, entity).is_none() {
            return Err(self.lacks(entity, info));
        }
        self.evict(entity, &Shape::uncached(vec![info]));
        Ok(())
    }

    /// Removes and drops those of a bundle's components that an entity has, enabled or not, in one move between tables.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Route(u32);
    /// # #[derive(Component, Clone)] struct Hurry;
    /// # let mut world = World::new();
    /// let porter = world.spawn((Name::new("porter"), Route(7)));
    /// world.remove_bundle::<(Route, Hurry)>(porter)?;
    /// assert!(!world.has::<Route>(porter));
    /// # Ok::<(), dacapo::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the entity is gone, or the bundle holds one type twice or `Cosmetic`.
    pub fn remove_bundle<B: Bundle>(&mut self, entity: Entity) -> Result {
        self.remove_shape(entity, shape_of_bundle::<B>())
    }

    pub(crate) fn remove_shape(&mut self, entity: Entity, shape: &Shape) -> Result {
        check_removable(shape)?;
        if !self.contains(entity) {
            return Err(self.no_such_entity(entity));
        }
        self.evict(entity, shape);
        Ok(())
    }

    /// Removes and drops those of these components that the entity has.
    fn evict(&mut self, entity: Entity, shape: &Shape) {
        let mut evict = |world: &mut Self| {
            let (store, mut losses) = world.changing(entity.is_cosmetic());
            store.evict(shape, entity, &mut losses);
            world.report_losses();
        };
        if self.removal_is_observed(entity, || &shape.infos) {
            self.observed_removal(entity, &shape.infos, &mut evict);
        } else {
            evict(self);
        }
    }

    /// Destroys an entity and its components, and applies each relation's policy to what points at it.
    #[inline]
    pub fn despawn(&mut self, entity: Entity) -> Result {
        if self.despawn_if_alive(entity) { Ok(()) } else { Err(self.no_such_entity(entity)) }
    }

    #[inline]
    pub(crate) fn despawn_if_alive(&mut self, entity: Entity) -> bool {
        self.state.despawn_fast(entity).is_some() || self.despawn_slow(entity)
    }

    fn despawn_slow(&mut self, entity: Entity) -> bool {
        if self.despawn_is_observed(entity) {
            self.observed_despawn(entity, &mut |world| _ = world.despawn_now(entity));
            return true;
        }
        self.despawn_now(entity)
    }

    #[inline(always)]
    fn despawn_now(&mut self, entity: Entity) -> bool {
        let (store, mut losses) = self.changing(entity.is_cosmetic());
        if !store.despawn(entity, &mut losses) {
            return false;
        }
        self.report_losses();
        true
    }

    /// Despawns every entity, cosmetic ones too. Resources and the tick stay, and old handles stay dead.
    pub fn clear(&mut self) {
        self.observed_clear(&mut Self::clear_now);
    }

    fn clear_now(&mut self) {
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
            if !info.vtable.can_clone() {
                let message = format!("entity {} cannot be cloned: its {info} is `no_clone`", self.label(entity));
                return Err(Error::new(ErrorKind::NotClonable, message));
            }
            values.push_clone(info, self.store(entity).get_ref(info, entity).expect("listed"), component.is_enabled());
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
        parts.peek(&mut |info, value| for_each_target(info, value, |target| targets.push((info, target))));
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
        check_distinct(shape)?;
        if shape.cosmetic && !cosmetic {
            let error = Error::new(ErrorKind::NotAllowed, "an entity of the state cannot be made Cosmetic");
            return Err(error.help("spawn cosmetic entities from a view, with `ViewCommands`"));
        }
        for &(info, target) in targets {
            if !self.contains(target) {
                if how != Strictness::Strict {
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
            if source == target || links.is_some_and(|links| links.is_under(target.slot(), source.slot())) {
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
        for (info, target) in targets.into_iter().filter(|(info, _)| info.relation.is_some()) {
            if self.contains(target) {
                self.store_mut(entity).link(info, entity.slot(), target.slot());
            } else {
                self.store_mut(entity).links_mut(info).detach(entity.slot());
                dangling.push(info);
            }
        }
        let unsettled = self.adopt_edges(entity, shape);
        if self.gain_matters(shape) || !self.lost.is_empty() {
            self.report(None, Some((entity, shape)));
        }
        unsettled.into_iter().for_each(|edges| self.settle_edges(entity, edges));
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

fn check_distinct(shape: &Shape) -> Result {
    let twice = |info| Err(Error::new(ErrorKind::DuplicateComponent, format!("a bundle holds {info} twice")));
    shape.duplicate.map_or(Ok(()), twice)
}

pub(crate) fn check_removable(shape: &Shape) -> Result {
    if shape.cosmetic {
        return Err(Error::new(ErrorKind::NotAllowed, "`Cosmetic` cannot be removed"));
    }
    check_distinct(shape)
}

/// Drops what was refused while the error is still a local. Rust leaks a function's result if a drop on the way out
/// panics.
#[inline(always)]
fn refuse(parts: Shaped<impl Supply>, error: Error) -> Error {
    drop(parts);
    error
}
