//! Deltas, from a sender's world to a replica's.
#![cfg(feature = "serde")]

mod contents;
mod random;
mod refusals;

use std::collections::BTreeMap;

use dacapo::data::{DeltaSender, Replica};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
struct Position {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
struct Health(u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
struct Stunned;

#[derive(Component, Clone, Serialize, Deserialize)]
struct Grudges(BTreeMap<Entity, u32>);

#[derive(Relation, Clone, Serialize, Deserialize)]
struct Chases(Entity);

#[derive(Resource, Clone, Serialize, Deserialize)]
struct Leader(Entity);

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Position>("position").component::<Health>("health").component::<Stunned>("stunned");
    registry.component::<Grudges>("grudges").relation::<Chases>("chases").resource::<Leader>("leader");
    registry
}

/// A server with one client.
struct Link {
    server: World,
    sender: DeltaSender,
    client: World,
    replica: Replica,
}

impl Link {
    fn new() -> Self {
        let mut client = World::new();
        // So that the two worlds' ids differ.
        client.spawn(());
        Self { server: World::new(), sender: DeltaSender::new(&registry()), client, replica: Replica::new() }
    }

    fn delta(&mut self) -> Vec<u8> {
        let now = self.server.snapshot().unwrap();
        self.sender.delta(&self.server, &now).unwrap()
    }

    fn delta_of(&mut self, entities: &[Entity]) -> Vec<u8> {
        let now = self.server.snapshot().unwrap();
        self.sender.delta_of(&self.server, &now, entities.iter().copied()).unwrap()
    }

    fn deliver(&mut self, delta: &[u8]) {
        assert!(self.replica.apply(&registry(), &mut self.client, delta).unwrap());
        self.sender.acknowledge(self.replica.receipt());
    }

    /// Sends a delta of everything, and returns its size.
    fn sync(&mut self) -> usize {
        let delta = self.delta();
        self.deliver(&delta);
        delta.len()
    }

    fn show(&mut self, entities: &[Entity]) -> Vec<u8> {
        let delta = self.delta_of(entities);
        self.deliver(&delta);
        delta
    }

    fn local(&self, remote: Entity) -> Entity {
        self.replica.local(remote).unwrap()
    }
}
