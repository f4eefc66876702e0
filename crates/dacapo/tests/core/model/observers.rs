//! Observers that keep a ledger of some kinds, and a required component. Both must agree with the model.

use std::collections::BTreeSet;

use dacapo::lifecycle::{Add, Despawn, Remove};
use dacapo::{On, prelude::*};
use serde::{Deserialize, Serialize};

use super::kinds::{Kind, Likes, Watched, Wide};
use super::ops::Pair;
use crate::support::{B, Sparse};

/// The ledger's number for a `Likes`, which is no kind.
const LIKES: usize = usize::MAX;

/// Each entity that the observers believe to have a kind, with that kind's number.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
struct Ledger(BTreeSet<(Entity, usize)>);

/// Required by `Wide`, and never removed.
#[derive(Component, Clone, Serialize, Deserialize)]
struct Shadow;

#[derive(Event, Clone)]
struct Lost(Entity, usize);

pub fn register(registry: &mut Registry) {
    registry.resource::<Ledger>("ledger").component::<Shadow>("shadow");
}

pub fn install(world: &mut World) {
    world.insert_resource(Ledger::default());
    world.add_required::<Wide, _>(|| Shadow);
    keep_ledger::<B>(world, B::ID);
    keep_ledger::<Sparse>(world, Sparse::ID);
    keep_ledger::<Watched>(world, Watched::ID);
    keep_ledger::<Likes>(world, LIKES);
    world.observe(|lost: On<Lost>, mut ledger: ResMut<Ledger>| assert!(ledger.0.remove(&(lost.0, lost.1)))).unwrap();
    world.observe(|on: On<Despawn<Wide>>, world: &World| assert!(world.has::<Shadow>(on.entity()))).unwrap();
}

fn keep_ledger<T: Component>(world: &mut World, kind: usize) {
    let add = move |on: On<Add<T>>, mut ledger: ResMut<Ledger>| assert!(ledger.0.insert((on.entity(), kind)));
    let remove = move |on: On<Remove<T>>, world: &World, mut commands: Commands| {
        assert!(world.has::<T>(on.entity()));
        commands.trigger(Lost(on.entity(), kind));
    };
    world.observe(add).and(world.observe(remove)).unwrap();
}

impl Pair {
    pub fn check_observed(&self) {
        let mut expected: BTreeSet<_> = self.model.likes.iter().map(|&(source, _)| (source, LIKES)).collect();
        for (&entity, thing) in &self.model.things {
            let kinds = [B::ID, Sparse::ID, Watched::ID].into_iter().filter(|&kind| thing.parts[kind].is_some());
            expected.extend(kinds.map(|kind| (entity, kind)));
            assert!(thing.parts[Wide::ID].is_none() || self.world.has::<Shadow>(entity));
        }
        assert_eq!(self.world.resource::<Ledger>().0, expected);
    }
}
