//! Scenes, prefabs and dumps.
#![cfg(feature = "serde")]

mod cloning;
mod dumps;
mod edges;
mod errors;
mod hooks;
mod layers;
mod limits;
mod loading;
mod merging;
mod migrations;
mod prefabs;
mod reload;
mod types;

use dacapo::data::{DataError, Scene, SpawnedScene};
use dacapo::prelude::*;
use types::*;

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
