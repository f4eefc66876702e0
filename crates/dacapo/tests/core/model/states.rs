//! Whole states: snapshots, forks, saves and checksums.

use dacapo::prelude::*;
use dacapo::{Edges, Snapshot};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::edges::{Needs, Owes, Road};
use super::kinds::{Kind, Likes, Marker, Tile, Watched, WatchedText, Wide};
use super::ops::{Counted, Pair, Ping};
use super::plain::Model;
use crate::support::{A, B, Owned, Sparse, SparseOwned};

/// Each kind that is state is stored as its number.
macro_rules! stored {
    ($($kind:ident)*) => {
        $(impl Serialize for $kind {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.value().serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $kind {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                u32::deserialize(deserializer).map(Self::make)
            }
        })*

        pub fn registry() -> Registry {
            let mut registry = Registry::new();
            $(registry.component::<$kind>(&format!("kind{}", $kind::ID));)*
            registry.component::<Likes>("likes").resource::<Counted>("counted").event::<Ping>("ping");
            registry.component::<Edges<Owes>>("owes").component::<Edges<Road>>("roads").component::<Edges<Needs>>("needs");
            super::observers::register(&mut registry);
            registry
        }
    };
}

stored!(A B Owned Wide Marker Sparse SparseOwned Watched WatchedText Tile);

/// A snapshot or a save, with what the world was when it was taken.
pub struct Kept<T> {
    state: T,
    model: Model,
    checksum: u64,
}

impl Pair {
    /// It hashes only what was written since the last call.
    pub fn checksum(&mut self) -> u64 {
        self.registry.checksum(&mut self.world).unwrap()
    }

    pub fn save_bytes(&self) -> Vec<u8> {
        self.registry.save_bytes(&self.world).unwrap()
    }

    fn keep<T>(&mut self, state: T) -> Kept<T> {
        Kept { state, model: self.model.clone(), checksum: self.checksum() }
    }

    pub fn snapshot(&mut self) -> Kept<Snapshot> {
        let snapshot = self.world.snapshot().unwrap();
        self.keep(snapshot)
    }

    pub fn save(&mut self) -> Kept<Vec<u8>> {
        self.keep(self.save_bytes())
    }

    pub fn restore(&mut self, kept: &Kept<Snapshot>) {
        self.world.restore(&kept.state).unwrap();
        self.model = self.model.restored(&kept.model);
        assert_eq!(self.checksum(), kept.checksum, "after a restore");
    }

    pub fn load(&mut self, kept: &Kept<Vec<u8>>) {
        self.registry.load_bytes(&mut self.world, &kept.state).unwrap();
        self.model = Model::default().restored(&kept.model);
        // No snapshot from before the load knows these entities, so restoring one drops their transients.
        self.births += 1;
        self.model.things.values_mut().for_each(|thing| thing.birth = self.births);
        assert_eq!(self.checksum(), kept.checksum, "after a load");
        assert!(self.save_bytes() == kept.state, "a loaded world saves other bytes");
    }

    /// A new world, which has seen no type and hashes everything afresh, loaded from a save of this one.
    pub fn reloaded(&mut self) -> Self {
        let mut other = Self::new(self.mix);
        other.load(&self.save());
        other
    }

    pub fn fork(&mut self) -> Self {
        let (world, model) = (self.world.fork().unwrap(), Model::default().restored(&self.model));
        let mut fork = Self { world, model, registry: self.registry.clone(), schedule: self.schedule.clone(), ..*self };
        assert_eq!(fork.checksum(), self.checksum(), "in a fork");
        fork
    }
}
