use crate::common::{Motion, Transform, direction};
use dacapo::prelude::*;
use serde::{Deserialize, Serialize};
use std::marker::PhantomData;

/// One of a tank's two tracks: a `Track<Left>` or a `Track<Right>`.
#[derive(Component, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[component(copy)]
pub struct Track<Side: Copy + Send + Sync + 'static> {
    /// What it adds to the tank's speed, in pixels a tick.
    pub speed: f32,
    #[serde(skip)]
    side: PhantomData<Side>,
}

/// The left side of a tank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Left;

/// The right side of a tank.
#[derive(Clone, Copy, Debug, Default)]
pub struct Right;

impl<Side: Copy + Send + Sync> Track<Side> {
    /// A track that runs at `speed`.
    pub fn new(speed: f32) -> Self {
        Self { speed, side: PhantomData }
    }
}

/// A gun that turns, and fires whenever it has reloaded.
#[derive(Component, Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Turret {
    /// Radians clockwise from straight down.
    pub angle: f32,
    /// How far it turns in a tick.
    pub angle_delta: f32,
    /// Ticks from one shot to the next.
    pub reload_time: u32,
    /// Ticks until the next shot.
    pub reload_countdown: u32,
    /// How fast a shot leaves, in pixels a tick.
    pub gun_power: f32,
    /// Its one bullet, reused for each shot.
    pub bullet: Entity,
}

impl Default for Turret {
    fn default() -> Self {
        let bullet = Entity::PLACEHOLDER;
        Self { angle: 0.0, angle_delta: 0.0, reload_time: 20, reload_countdown: 20, gun_power: 10.0, bullet }
    }
}

impl Turret {
    pub(super) fn has_just_fired(&self) -> bool {
        self.reload_countdown == self.reload_time
    }
}

pub fn drive(mut tanks: Query<(&mut Motion, &Track<Left>, &Track<Right>)>) {
    tanks.for_each(|(motion, left, right)| *motion = Motion { dx: 0.0, dy: left.speed + right.speed });
}

pub fn turret(mut tanks: Query<(&mut Turret, &Transform, &Motion)>, mut commands: Commands) {
    tanks.for_each(|(turret, transform, motion)| {
        turret.angle += turret.angle_delta;
        turret.reload_countdown = turret.reload_countdown.saturating_sub(1);
        if turret.reload_countdown == 0 {
            turret.reload_countdown = turret.reload_time;
            let shot = motion.velocity() + direction(turret.angle).perp() * turret.gun_power;
            // Inserting over a disabled component enables it, and moves the entity nowhere.
            commands.insert(turret.bullet, (*transform, Motion::new(shot)));
        }
    });
}
