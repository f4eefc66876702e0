//! Components that bring others with them.

use std::sync::Arc;

use super::{Strictness, World};
use crate::base::{Entity, Result};
use crate::component::{Component, Info, Shape};
use crate::store::{Values, Watch};

/// Says that an entity which gains a `holder` must have a `required` too.
#[derive(Clone)]
pub(crate) struct Requirement {
    holder: &'static Info,
    required: &'static Info,
    /// Adds a value of the required type.
    make: Arc<dyn Fn(&mut Values) + Send + Sync>,
}

impl Requirement {
    pub fn new<T: Component, R: Component>(make: impl Fn() -> R + Send + Sync + 'static) -> Self {
        const {
            assert!(!R::SPEC.traits.managed, "`Cosmetic` cannot be required");
            if R::SPEC.traits.is_state() {
                T::SPEC.assert_may_require_state();
            }
        };
        Self { holder: Info::of::<T>(), required: Info::of::<R>(), make: Arc::new(move |all| all.push(make(), true)) }
    }
}

impl World {
    /// Makes each spawn or insert of a `T` also add the `R` that `make` returns, unless the entity or the bundle has one.
    /// It arrives in the same move, so hooks and observers find both, and it brings what it requires in turn.
    ///
    /// Nothing is added by a restore, a load, a delta or a dump, and an `R` can be removed afterwards. Like a hook, a
    /// requirement is code and not state. Stating one again replaces its `make`.
    ///
    /// ```
    /// # use dacapo::prelude::*;
    /// # #[derive(Component, Clone)] struct Soldier;
    /// #[derive(Component, Clone, PartialEq, Debug)]
    /// struct Health(u32);
    ///
    /// let mut world = World::new();
    /// world.add_required::<Soldier, _>(|| Health(100));
    /// let (recruit, veteran) = (world.spawn(Soldier), world.spawn((Soldier, Health(60))));
    /// assert_eq!((world.get(recruit), world.get(veteran)), (Some(&Health(100)), Some(&Health(60))));
    /// ```
    pub fn add_required<T: Component, R: Component>(&mut self, make: impl Fn() -> R + Send + Sync + 'static) {
        self.install_requirement(Requirement::new::<T, R>(make));
    }

    pub(crate) fn install_requirement(&mut self, new: Requirement) {
        self.state.watch(new.holder, Watch::GAIN | Watch::REQUIRES);
        match self.requirements.iter_mut().find(|old| old.holder == new.holder && old.required == new.required) {
            Some(old) => *old = new,
            None => self.requirements.push(new),
        }
    }

    /// Whether a bundle, for a new entity or for this one, needs more components.
    #[inline(always)]
    pub(super) fn lacks_required(&self, on: Option<Entity>, shape: &Shape, how: Strictness) -> bool {
        !self.requirements.is_empty()
            && how != Strictness::Exact
            && self.state.watched_in(shape).has(Watch::REQUIRES)
            && self.next_required(on, &shape.infos, &shape.infos).is_some()
    }

    /// The first requirement of one of `holders` that neither the entity nor the `present` types meet.
    #[inline(never)]
    fn next_required(&self, on: Option<Entity>, holders: &[&Info], present: &[&Info]) -> Option<&Requirement> {
        self.requirements.iter().find(|Requirement { holder, required, .. }| {
            holders.contains(holder)
                && !present.contains(required)
                && on.is_none_or(|entity| self.store(entity).is_enabled(required, entity).is_none())
        })
    }

    /// Adds what the values require, level by level, so that the nearer of two requirements for one type makes it.
    fn with_required(&self, on: Option<Entity>, mut values: Values) -> Values {
        let mut present: Vec<_> = values.iter().map(|(tag, _)| tag.info).collect();
        let mut level = 0..present.len();
        while !level.is_empty() {
            while let Some(requirement) = self.next_required(on, &present[level.clone()], &present) {
                (requirement.make)(&mut values);
                present.push(requirement.required);
            }
            level = level.end..present.len();
        }
        values
    }

    #[inline(never)]
    pub(super) fn spawn_with_required(
        &mut self,
        held: Option<Entity>,
        values: Values,
        how: Strictness,
    ) -> Result<Entity> {
        self.spawn_parts(held, self.with_required(None, values), how)
    }

    #[inline(never)]
    pub(super) fn insert_with_required(&mut self, entity: Entity, values: Values, how: Strictness) -> Result {
        self.insert_parts(entity, self.with_required(Some(entity), values), how)
    }
}
