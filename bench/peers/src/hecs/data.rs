//! The Data rows: its column serialiser with dacapo's encoding, a full pass with dacapo's hash function, and
//! scenes read into structs.

use harness::data::{self, Checksummed};
use harness::model::NUDGE;
use harness::{Job, Trial};
use hecs::Archetype;
use hecs::serialize::column::{self, DeserializeContext, SerializeContext, deserialize_column, try_serialize};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize};

use super::*;
use crate::Hashing;

pub fn enter(roster: &mut Roster) {
    roster.enter(Job::Save, "serialize::column", |size| {
        let world = bodies(size).0;
        Trial::making(move || save(&world), |bytes| digest_bodies(&mut load(bytes)))
    });
    roster.enter(Job::Load, "serialize::column", |size| {
        let bytes = save(&bodies(size).0);
        Trial::making(move || load(&bytes), digest_bodies)
    });
    roster.enter(Job::Scene, "serde_json, spawn_batch", |size| {
        let text = data::scene(size, 0);
        Trial::making(move || spawn_scene(&text), digest_bodies)
    });
}

/// The only part that is compiled again when dacapo changes.
pub fn enter_checksums<H: Hashing>(roster: &mut Roster) {
    data::enter::<Hashed<H>>(roster, "a full pass");
}

fn spawn_scene(text: &str) -> World {
    #[derive(Deserialize)]
    struct Scene {
        entities: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Named {
        name: String,
        components: Components,
    }
    #[derive(Deserialize)]
    struct Components {
        transform: Transform,
        position: Position,
        rotation: Rotation,
        velocity: Velocity,
    }
    let (scene, mut world) = (serde_json::from_str::<Scene>(text).unwrap(), World::new());
    world.spawn_batch(scene.entities.into_iter().map(|Named { name, components }| {
        (name, components.transform, components.position, components.rotation, components.velocity)
    }));
    world
}

/// Every table that has rows holds bodies.
struct Bodies;

impl SerializeContext for Bodies {
    fn component_count(&self, _: &Archetype) -> usize {
        4
    }

    fn serialize_component_ids<S: SerializeTuple>(&mut self, _: &Archetype, mut out: S) -> Result<S::Ok, S::Error> {
        ["transform", "position", "rotation", "velocity"].iter().try_for_each(|name| out.serialize_element(name))?;
        out.end()
    }

    fn serialize_components<S: SerializeTuple>(&mut self, table: &Archetype, mut out: S) -> Result<S::Ok, S::Error> {
        try_serialize::<Transform, _>(table, &mut out)?;
        try_serialize::<Position, _>(table, &mut out)?;
        try_serialize::<Rotation, _>(table, &mut out)?;
        try_serialize::<Velocity, _>(table, &mut out)?;
        out.end()
    }
}

impl DeserializeContext for Bodies {
    fn deserialize_component_ids<'de, A: SeqAccess<'de>>(&mut self, mut names: A) -> Result<ColumnBatchType, A::Error> {
        while names.next_element::<&str>()?.is_some() {}
        let mut types = ColumnBatchType::new();
        types.add_bundle::<Body>();
        Ok(types)
    }

    fn deserialize_components<'de, A: SeqAccess<'de>>(
        &mut self,
        count: u32,
        mut columns: A,
        batch: &mut ColumnBatchBuilder,
    ) -> Result<(), A::Error> {
        deserialize_column::<Transform, _>(count, &mut columns, batch)?;
        deserialize_column::<Position, _>(count, &mut columns, batch)?;
        deserialize_column::<Rotation, _>(count, &mut columns, batch)?;
        deserialize_column::<Velocity, _>(count, &mut columns, batch)
    }
}

fn save(world: &World) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = rmp_serde::Serializer::new(&mut bytes).with_struct_map().with_human_readable();
    column::serialize(world, &mut Bodies, &mut encoder).unwrap();
    bytes
}

fn load(bytes: &[u8]) -> World {
    column::deserialize(&mut Bodies, &mut rmp_serde::Deserializer::from_read_ref(bytes).with_human_readable()).unwrap()
}

struct Hashed<H> {
    world: World,
    entities: Vec<Entity>,
    hashing: H,
}

impl<H: Hashing> Checksummed for Hashed<H> {
    fn new(size: usize) -> Self {
        let (world, entities) = bodies(size);
        Self { world, entities, hashing: H::default() }
    }

    fn stir(&mut self) {
        stir(&mut self.world);
    }

    fn nudge_first(&mut self, count: usize) {
        self.entities[..count].iter().for_each(|&entity| self.world.get::<&mut Position>(entity).unwrap().0 += NUDGE);
    }

    fn checksum(&mut self) -> u64 {
        /// A few rows at a time, so that their bytes stay in the cache.
        fn add<T: Serialize>(hashing: &mut impl Hashing, hash: u64, values: &[T]) -> u64 {
            values.chunks(64).fold(hash, |hash, values| hashing.hash(hash, values))
        }
        self.world.archetypes().filter(|table| !table.is_empty()).fold(0, |hash, table| {
            let hash = add(&mut self.hashing, hash, table.ids());
            let hash = add(&mut self.hashing, hash, &table.get::<&Transform>().unwrap());
            let hash = add(&mut self.hashing, hash, &table.get::<&Position>().unwrap());
            let hash = add(&mut self.hashing, hash, &table.get::<&Rotation>().unwrap());
            add(&mut self.hashing, hash, &table.get::<&Velocity>().unwrap())
        })
    }

    fn digest(&mut self) -> u64 {
        digest_bodies(&mut self.world)
    }
}
