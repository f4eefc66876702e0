//! Scenes, prefabs and dumps.
#![cfg(feature = "serde")]

mod dumps;
mod errors;
mod loading;
mod migrations;
mod prefabs;

use std::collections::BTreeMap;

use dacapo::data::{DataError, Scene, SpawnedScene};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Transform {
    x: f32,
    y: f32,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Turret {
    gun_power: u32,
    reload: u32,
    bullet: Option<Entity>,
}

impl Default for Turret {
    fn default() -> Self {
        Self { gun_power: 1, reload: 10, bullet: None }
    }
}

/// It has no default.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Health {
    now: u32,
    most: u32,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Squad {
    members: Vec<Entity>,
    grudges: BTreeMap<Entity, f64>,
}

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Chases(Entity);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(acyclic)]
struct Follows(Entity);

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(no_clone)]
struct Key(String);

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Score(u32);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Leader(Entity);

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Transform>("transform").component::<Turret>("turret").component::<Health>("health");
    registry.component::<Squad>("squad").component::<Key>("key");
    registry.relation::<Chases>("chases").relation::<Follows>("follows");
    registry.resource::<Score>("score").resource::<Leader>("leader");
    registry
}

/// Reads a scene that has these members after its version.
fn parse(members: &str) -> Result<Scene, DataError> {
    registry().parse_scene("test.json", format!("{{ \"version\": 1,\n{members} }}"))
}

fn load(members: &str) -> (World, SpawnedScene) {
    let mut world = World::new();
    let spawned = world.spawn_scene(&parse(members).unwrap()).unwrap();
    (world, spawned)
}

fn children(world: &World, parent: Entity) -> Vec<&str> {
    let name = |child| world.get::<Name>(child).map_or("*", |name| name.as_str());
    world.relations::<ChildOf>().sources(parent).map(name).collect()
}
