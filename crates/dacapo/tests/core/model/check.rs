//! Comparing the world with the model, by every way of looking.

use dacapo::QueryFilter;
use dacapo::prelude::*;

use super::edges::{Needs, Owes, Road};
use super::kinds::{KINDS, Kind, Likes, Tile, with_kind};
use super::ops::{Counted, Pair, VALUES};
use super::plain::{self, Links};
use crate::support::{A, B, Owned, Sparse};

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

impl Pair {
    pub fn check(&mut self) {
        let living: Vec<_> = self.model.things.keys().copied().collect();
        assert_eq!((sorted(self.world.entities()), self.world.len()), (living.clone(), living.len()));
        assert!(self.model.dead.iter().rev().take(100).all(|&entity| !self.world.contains(entity)));
        (0..KINDS).for_each(|kind| with_kind!(kind, self.check_kind()));

        self.check_filter::<(With<A>, Without<B>)>(|on| on(A::ID) && !on(B::ID));
        self.check_filter::<(With<A>, Without<Sparse>)>(|on| on(A::ID) && !on(Sparse::ID));
        self.check_filter::<(With<Sparse>, With<Tile>, Without<A>)>(|on| on(Sparse::ID) && on(Tile::ID) && !on(A::ID));
        self.check_filter::<Or<(With<Sparse>, (With<Owned>, Without<A>))>>(|on| {
            on(Sparse::ID) || on(Owned::ID) && !on(A::ID)
        });

        for value in 0..=VALUES {
            let holds = |entity: &&Entity| {
                self.model.things[entity].parts[Tile::ID].is_some_and(|held| held.enabled && held.value == value)
            };
            assert!(self.world.find(&Tile(value)).eq(living.iter().filter(holds).copied()));
        }
        self.check_links::<ChildOf>(&self.model.parents);
        self.check_links::<Likes>(&self.model.likes);
        self.check_edges::<Owes>();
        self.check_edges::<Road>();
        self.check_edges::<Needs>();
        if self.mix.observers {
            self.check_observed();
        }
        if self.mix.hooks {
            let owners = self.model.things.values().filter(|thing| thing.parts[Owned::ID].is_some());
            assert_eq!(self.world.resource::<Counted>().0, owners.count() + self.model.graphs.towns());
        }
    }

    fn check_kind<T: Kind>(&mut self) {
        let (mut enabled, mut all) = (Vec::new(), Vec::new());
        for (&entity, thing) in &self.model.things {
            let held = thing.parts[T::ID];
            assert_eq!(
                self.world.get::<T>(entity).map(T::value),
                held.map(|held| held.value),
                "{entity}, kind {}",
                T::ID
            );
            assert_eq!(
                self.world.is_enabled::<T>(entity),
                held.is_some_and(|held| held.enabled),
                "{entity}, kind {}",
                T::ID
            );
            all.extend(held.map(|held| (entity, held.value)));
            enabled.extend(held.filter(|held| held.enabled).map(|held| (entity, held.value)));
        }
        let mut visited = Vec::new();
        self.world.query::<(Entity, &T)>().for_each(|(entity, part)| visited.push((entity, part.value())));
        assert_eq!(sorted(visited), enabled);
        let even_disabled = self.world.query_ref::<(Entity, IncludeDisabled<&T>), ()>();
        assert_eq!(sorted(even_disabled.iter().map(|(entity, part)| (entity, part.value()))), all);
    }

    fn check_filter<F: QueryFilter>(&mut self, matches: fn(&dyn Fn(usize) -> bool) -> bool) {
        let (query, mut expected) = (self.world.query_filtered::<Entity, F>(), Vec::new());
        for (&entity, thing) in &self.model.things {
            let matches = matches(&|kind| thing.parts[kind].is_some_and(|held| held.enabled));
            assert_eq!(query.contains(entity), matches);
            expected.extend(matches.then_some(entity));
        }
        assert_eq!((query.count(), sorted(&query)), (expected.len(), expected));
    }

    fn check_links<R: Relation>(&self, links: &Links) {
        let relations = self.world.relations::<R>();
        for &entity in self.model.things.keys() {
            let target = plain::target(links, entity);
            assert_eq!((relations.target(entity), self.world.get::<R>(entity).map(R::target)), (target, target));
            assert_eq!(relations.sources(entity).collect::<Vec<_>>(), plain::sources(links, entity));
            let mut under = Vec::new();
            plain::descendants(links, entity, entity, &mut under);
            assert_eq!(relations.descendants(entity).take(under.len() + 1).collect::<Vec<_>>(), under);
        }
    }
}
