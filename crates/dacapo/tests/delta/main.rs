//! Deltas, from a sender's world to a replica's.
#![cfg(feature = "serde")]

mod change_filters;
mod contents;
mod format;
mod game;
mod random;
mod refusals;

use dacapo::data::{DeltaSender, Replica};
use dacapo::prelude::*;
use game::*;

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
