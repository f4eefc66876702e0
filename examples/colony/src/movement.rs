//! Moving across the map.

use dacapo::App;
use dacapo::dynamic::Fields;
use dacapo::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::{MapSize, Pos};

/// A velocity, in map units a second.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize, Fields)]
#[component(deref)]
pub struct Vel(#[fields(x, y)] pub Vec2);

/// The angle at which a unit last moved.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Facing(pub f32);

/// What a unit walks with.
#[derive(Component, Clone, Copy, Default, Debug, Serialize, Deserialize, Fields)]
pub struct Legs {
    /// In map units a second.
    pub speed: f32,
}

impl Legs {
    /// The velocity that walks from one place toward another.
    pub(crate) fn toward(&self, from: Vec2, to: Vec2) -> Vec2 {
        (to - from).normalize_or_zero() * self.speed
    }

    /// The velocity that walks at an angle. libm gives the same result on every platform.
    pub(crate) fn heading(&self, angle: f32) -> Vec2 {
        let (y, x) = libm::sincosf(angle);
        Vec2::new(x, y) * self.speed
    }
}

fn integrate(mut movers: Query<(&mut Pos, &Vel)>, time: Res<Time>, map: Res<MapSize>) {
    let (delta, edge) = (time.delta(), Vec2::splat(map.0));
    movers.for_each(|(pos, vel)| pos.0 = (pos.0 + vel.0 * delta).clamp(Vec2::ZERO, edge));
}

fn face(mut movers: Query<(&mut Facing, &Vel)>) {
    movers.for_each(|(facing, vel)| {
        if vel.0 != Vec2::ZERO {
            facing.0 = libm::atan2f(vel.y, vel.x);
        }
    });
}

pub fn plugin(app: &mut App) {
    app.component::<Vel>("vel").component::<Facing>("facing").component::<Legs>("legs");
    app.add_required::<Legs, _>(Vel::default).add_required::<Legs, _>(Facing::default);
    app.system(integrate);
    app.system(face);
}
