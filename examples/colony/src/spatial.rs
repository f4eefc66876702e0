//! Places on the map, and the searches over them.

use dacapo::App;
use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use dacapo_spatial::{Position, Spatial};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{Deposit, Health, Team};

/// A place on the map.
#[derive(Component, Clone, Copy, Default, PartialEq, Debug, Serialize, Deserialize, Fields)]
#[component(deref)]
pub struct Pos(#[fields(x, y)] pub Vec2);

impl Position for Pos {
    type Point = [f32; 2];

    fn point(&self) -> [f32; 2] {
        self.0.into()
    }
}

/// The length of a side of the square map.
#[derive(Resource, Clone, Serialize, Deserialize, Fields)]
pub struct MapSize(pub f32);

/// Finds units, and tells their teams.
pub type Units<'w> = Spatial<'w, &'static Pos, With<Health>, &'static Team>;

/// Finds deposits.
pub type Deposits<'w> = Spatial<'w, &'static Pos, With<Deposit>>;

pub fn plugin(app: &mut App) {
    app.component::<Pos>("pos").resource::<MapSize>("map");
    app.registry_mut().renamed_from::<Pos>("position");
}
