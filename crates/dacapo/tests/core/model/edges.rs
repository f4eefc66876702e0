//! Three kinds of edge, each modelled as a map from a source and a target to a number.

use std::collections::BTreeMap;

use dacapo::prelude::*;
use dacapo::{Edge, Edges};
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::ops::Pair;
use crate::support::Token;

/// Its data owns memory.
#[derive(Edge, Clone, Serialize, Deserialize)]
#[serde(from = "u32", into = "u32")]
pub struct Owes(Token);

#[derive(Edge, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[edge(symmetric, tracked)]
pub struct Road(u32);

#[derive(Edge, Clone, Serialize, Deserialize)]
#[edge(despawn)]
pub struct Needs;

pub trait Kind: Edge + From<u32> + Into<u32> {
    const ID: usize;
}

macro_rules! kinds {
    ($($id:literal $kind:ident: |$value:pat_param| $make:expr, |$this:pat_param| $read:expr;)*) => {$(
        impl Kind for $kind {
            const ID: usize = $id;
        }

        impl From<u32> for $kind {
            fn from($value: u32) -> Self {
                $make
            }
        }

        impl From<$kind> for u32 {
            fn from($this: $kind) -> Self {
                $read
            }
        }
    )*};
}

kinds! {
    0 Owes: |value| Owes(Token::new(value)), |this| this.0.value;
    1 Road: |value| Road(value), |this| this.0;
    2 Needs: |_| Needs, |_| 0;
}

#[derive(Clone, Default)]
pub struct Graphs([BTreeMap<(Entity, Entity), u32>; 3]);

impl Graphs {
    fn set(&mut self, kind: usize, source: Entity, target: Entity, value: Option<u32>) -> Option<u32> {
        let mut set = |ends| match value {
            Some(value) => self.0[kind].insert(ends, if kind == Needs::ID { 0 } else { value }),
            None => self.0[kind].remove(&ends),
        };
        let old = set((source, target));
        if kind == Road::ID {
            set((target, source));
        }
        old
    }

    fn from(&self, kind: usize, source: Entity) -> Vec<(Entity, u32)> {
        self.0[kind].iter().filter(|(ends, _)| ends.0 == source).map(|(ends, &value)| (ends.1, value)).collect()
    }

    fn to(&self, kind: usize, target: Entity) -> Vec<Entity> {
        self.0[kind].keys().filter(|ends| ends.1 == target).map(|ends| ends.0).collect()
    }

    /// Returns the entities that must go with it.
    pub fn despawn(&mut self, entity: Entity) -> Vec<Entity> {
        let doomed = self.to(Needs::ID, entity);
        self.0.iter_mut().for_each(|edges| edges.retain(|ends, _| ends.0 != entity && ends.1 != entity));
        doomed
    }

    pub fn clone_entity(&mut self, original: Entity, copy: Entity) {
        for kind in 0..3 {
            self.from(kind, original).into_iter().for_each(|(to, value)| _ = self.set(kind, copy, to, Some(value)));
        }
    }

    /// How many entities have a road.
    pub fn towns(&self) -> usize {
        self.0[Road::ID].keys().map(|ends| ends.0).collect::<std::collections::BTreeSet<_>>().len()
    }
}

impl Pair {
    pub fn edit_edges(&mut self, rng: &mut Rng, queued: bool) {
        match rng.u32(..9) {
            0..4 => self.edit::<Owes>(rng, queued),
            4..8 => self.edit::<Road>(rng, queued),
            _ => self.edit::<Needs>(rng, queued),
        }
    }

    fn edit<E: Kind>(&mut self, rng: &mut Rng, queued: bool) {
        // Half of the picks are among a few entities, so that they gather many edges.
        let few: Vec<_> = self.model.things.keys().copied().take(3).collect();
        let pick = |rng: &mut Rng| rng.choice(&few).copied().filter(|_| rng.bool()).unwrap_or_else(|| self.pick(rng));
        let (source, value) = (pick(rng), rng.u32(..6));
        let targets: Vec<_> = (0..rng.usize(1..12)).map(|_| pick(rng)).collect();
        let Self { world, model, .. } = self;
        let (alive, old) = (|entity: &Entity| model.things.contains_key(entity), model.graphs.from(E::ID, source));
        let (how, target) = (rng.u32(..8), targets[0]);
        let targets = if how == 4 { &targets[rng.usize(..2)..] } else { &targets[..1] };
        let (living, whole): (Vec<_>, _) =
            (targets.iter().copied().filter(alive).collect(), alive(&source) && targets.iter().all(alive));
        let list = || Edges::from_iter(targets.iter().map(|&target| (target, E::from(value))));
        match how {
            0..5 => {
                match (how, queued) {
                    (4, false) => assert_eq!(world.insert(source, list()).is_ok(), whole),
                    (4, true) => world.run(|mut commands: Commands| commands.insert(source, list())).unwrap(),
                    (_, false) => assert_eq!(world.link(source, target, E::from(value)).is_ok(), whole),
                    (_, true) => world.run(|mut it: Commands| it.link(source, target, E::from(value))).unwrap(),
                }
                if whole || queued && alive(&source) {
                    old.iter().filter(|_| how == 4).for_each(|edge| _ = model.graphs.set(E::ID, source, edge.0, None));
                    living.into_iter().for_each(|target| _ = model.graphs.set(E::ID, source, target, Some(value)));
                    if !whole && E::ID == Needs::ID {
                        model.despawn(source);
                    }
                }
            }
            5 | 6 => {
                let target = rng.choice(&old).filter(|_| rng.u32(..4) != 0).map_or(target, |edge| edge.0);
                let expected = model.graphs.set(E::ID, source, target, None);
                match queued {
                    true => world.run(|mut commands: Commands| commands.unlink::<E>(source, target)).unwrap(),
                    false => assert_eq!(world.unlink::<E>(source, target).ok().map(E::into), expected),
                }
            }
            _ => {
                assert_eq!(world.remove::<Edges<E>>(source).map_or(0, |list| list.len()), old.len());
                old.iter().for_each(|edge| _ = model.graphs.set(E::ID, source, edge.0, None));
            }
        }
    }

    pub fn check_edges<E: Kind>(&self) {
        let (graph, model) = (self.world.graph::<E>(), &self.model.graphs);
        for &entity in self.model.things.keys() {
            let expected = model.from(E::ID, entity);
            assert_eq!(self.world.has::<Edges<E>>(entity), !expected.is_empty(), "{entity}, edge {}", E::ID);
            assert_eq!(Vec::from_iter(graph.edges(entity).map(|(to, data)| (to, data.clone().into()))), expected);
            assert_eq!(Vec::from_iter(graph.sources(entity)), model.to(E::ID, entity), "{entity}, edge {}", E::ID);
        }
        assert!(self.model.dead.iter().rev().take(20).all(|&entity| graph.sources(entity).len() == 0));
    }
}
