//! The Data rows.

use dacapo::__private::{append_hashed, hash_bytes};
use dacapo::Registry;
use harness::data::{self, Checksummed};
use harness::model::{self, NUDGE};
use harness::{Job, Trial};

use super::*;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Save, "save_bytes", save);
    roster.enter(Job::Load, "load_bytes", load);
    data::enter::<Hashed>(roster, "checksum");
    roster.enter(Job::Prefab, "spawn_prefab_batch", prefab);
    roster.enter(Job::Scene, "parse_scene, spawn_scene", scene::<0>);
}

/// Lends dacapo's hash function to the peer.
#[derive(Default)]
pub struct OurHashing(Vec<u8>);

impl peers::Hashing for OurHashing {
    fn hash<T: serde::Serialize>(&mut self, seed: u64, values: &[T]) -> u64 {
        self.0.clear();
        append_hashed(values, &mut self.0).unwrap();
        hash_bytes(seed, &self.0)
    }
}

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Transform>("transform").component::<Position>("position");
    registry.component::<Rotation>("rotation").component::<Velocity>("velocity");
    registry
}

fn loaded(registry: &Registry, bytes: &[u8]) -> World {
    let mut world = World::new();
    registry.load_bytes(&mut world, bytes).unwrap();
    world
}

pub fn save(size: usize) -> Trial {
    let (world, saver) = (bodies(size).0, registry());
    Trial::making(move || saver.save_bytes(&world).unwrap(), |bytes| digest_bodies(&mut loaded(&registry(), bytes)))
}

pub fn load(size: usize) -> Trial {
    let registry = registry();
    let bytes = registry.save_bytes(&bodies(size).0).unwrap();
    Trial::making(move || loaded(&registry, &bytes), digest_bodies)
}

fn prefab(size: usize) -> Trial {
    let text = format!(r#"{{ "version": 1, "prefabs": {{ "body": {{ {} }} }} }}"#, data::components(0));
    let prefab = registry().parse_scene("bodies.json", text).unwrap().prefab("body").unwrap();
    let make = move || {
        let mut world = World::new();
        world.spawn_prefab_batch(&prefab, size).unwrap();
        world
    };
    Trial::making(make, |world| {
        // Instances are all alike, and the peers' bodies are numbered.
        for (number, position) in world.query::<&mut Position>().iter_mut().enumerate() {
            position.0 += model::position(number) - model::position(0);
        }
        digest_bodies(world)
    })
}

/// Reads a scene of named bodies under `LEVELS` parents, and spawns it.
pub fn scene<const LEVELS: usize>(size: usize) -> Trial {
    let (registry, text) = (registry(), data::scene(size, LEVELS));
    let make = move || {
        let mut world = World::new();
        world.spawn_scene(&registry.parse_scene("bodies.json", &text).unwrap()).unwrap();
        assert_eq!(world.len(), size + LEVELS);
        world
    };
    Trial::making(make, digest_bodies)
}

pub struct Hashed {
    world: World,
    entities: Vec<Entity>,
    registry: Registry,
}

impl Checksummed for Hashed {
    fn new(size: usize) -> Self {
        let (world, entities) = bodies(size);
        Self { world, entities, registry: registry() }
    }

    fn stir(&mut self) {
        stir(&mut self.world);
    }

    fn nudge_first(&mut self, count: usize) {
        self.entities[..count].iter().for_each(|&entity| self.world.get_mut::<Position>(entity).unwrap().0 += NUDGE);
    }

    fn checksum(&mut self) -> u64 {
        self.registry.checksum(&mut self.world).unwrap()
    }

    fn digest(&mut self) -> u64 {
        digest_bodies(&mut self.world)
    }
}
