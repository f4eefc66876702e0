//! The types that the tests, the fixtures and the fuzz target use.

use std::collections::BTreeMap;

use dacapo::prelude::*;
use dacapo::{Edge, Edges};
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub struct Position {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, PartialEq, Debug, Serialize, Deserialize)]
#[component(tracked)]
pub struct Health(pub u32);

#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Stunned;

#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Grudges(pub BTreeMap<Entity, u32>);

#[derive(Relation, Clone, Serialize, Deserialize)]
pub struct Chases(pub Entity);

#[derive(Edge, Clone, Debug, Serialize, Deserialize)]
#[edge(symmetric)]
pub struct Pact(pub u8);

#[derive(Edge, Clone, Debug, Serialize, Deserialize)]
#[edge(despawn)]
pub struct Needs;

#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Leader(pub Entity);

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Position>("position").component::<Health>("health").component::<Stunned>("stunned");
    registry.component::<Grudges>("grudges").component::<Chases>("chases").resource::<Leader>("leader");
    registry.component::<Edges<Pact>>("pacts").component::<Edges<Needs>>("needs");
    registry
}
