//! The types of the scenes in these tests. The fixture and the fuzz target depend on them.

use std::collections::BTreeMap;

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    pub x: f32,
    pub y: f32,
}

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Turret {
    pub gun_power: u32,
    pub reload: u32,
    pub bullet: Option<Entity>,
}

impl Default for Turret {
    fn default() -> Self {
        Self { gun_power: 1, reload: 10, bullet: None }
    }
}

/// It has no default.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health {
    pub now: u32,
    pub most: u32,
}

#[derive(Component, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Squad {
    pub members: Vec<Entity>,
    pub grudges: BTreeMap<Entity, f64>,
}

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chases(pub Entity);

#[derive(Relation, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[relation(acyclic)]
pub struct Follows(pub Entity);

#[derive(Component, Debug, PartialEq, Serialize, Deserialize)]
#[component(no_clone)]
pub struct Key(pub String);

#[derive(Resource, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Score(pub u32);

#[derive(Resource, Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Leader(pub Entity);

pub fn registry() -> Registry {
    let mut registry = Registry::new();
    registry.component::<Transform>("transform").component::<Turret>("turret").component::<Health>("health");
    registry.component::<Squad>("squad").component::<Key>("key");
    registry.component::<Chases>("chases").component::<Follows>("follows");
    registry.resource::<Score>("score").resource::<Leader>("leader");
    registry
}
