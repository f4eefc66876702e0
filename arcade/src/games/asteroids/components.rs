//! The state. Distances are in pixels, angles in radians, and times in ticks.

use crate::common::wrapped_offset;
use crate::draw::SCREEN;
use dacapo::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// What an entity is, which decides what it collides with.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Rock,
    Ship,
    Missile,
    Explosion,
    Saucer,
    AlienShot,
}

/// The circle that it collides as.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Size {
    pub radius: f32,
}

/// How it is drawn: one frame of a texture, whose point `origin` lies at the transform.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Sprite {
    pub texture: Picture,
    pub origin: Vec2,
    #[serde(default)]
    pub frame: u32,
}

/// The name of a texture. Later ones are drawn over earlier ones.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    LargeRock,
    MediumRock,
    SmallRock,
    Missile,
    AlienShot,
    Saucer,
    Flame,
    Ship,
    Shield,
    Explosion,
    Life,
}

/// Steps a sprite through its frames. Unless it repeats, the entity ends with the last one.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Animation {
    pub frames: u32,
    pub ticks_per_frame: u32,
    pub repeats: bool,
    pub age: u32,
}

/// How far it turns in one tick.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Spin(pub f32);

/// The ticks that it has left.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Lifetime(pub u32);

/// The points for destroying it.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Bounty(pub u32);

/// A rock's usual speed, and what a hit leaves two of.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Rock {
    pub speed: f32,
    pub splits_into: Option<RockSize>,
}

/// The three prefabs of rocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RockSize {
    Large,
    Medium,
    Small,
}

/// How the ship handles: what it turns, gains and loses in one tick.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Engine {
    pub turn: f32,
    pub thrust: f32,
    pub drag: f32,
}

/// The thruster's flame, a child of the ship, and how far behind that it sits.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Flame {
    pub behind: f32,
}

/// The ship's or the saucer's. It can fire when `countdown` is zero.
#[derive(Component, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Gun {
    pub reload: u32,
    pub countdown: u32,
    pub speed: f32,
}

/// The ticks for which nothing can hit the ship.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Shield(pub u32);

/// The ticks until a wrecked ship may return. Its transform is disabled meanwhile, so no other rule sees it.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Wrecked(pub u32);

/// The saucer's pilot.
#[derive(Component, Clone, Copy, Serialize, Deserialize)]
pub struct Alien {
    pub swerve_every: u32,
}

/// A missile or the ship has struck something. An entity is in at most one collision in a tick.
#[derive(Event, Clone, Copy, Serialize, Deserialize)]
pub struct Collision {
    pub striker: Entity,
    pub target: Entity,
}

/// The size of the field, whose edges wrap around.
#[derive(Resource, Clone, Copy, Serialize, Deserialize)]
pub struct Field(pub Vec2);

impl Field {
    /// One screen, or more where that would crowd `rocks`.
    pub fn for_rocks(rocks: u32) -> Self {
        Self((SCREEN * (rocks as f32 / 8.0).max(1.0).sqrt()).round())
    }

    /// The shortest way from one point to another.
    pub fn offset(self, from: Vec2, to: Vec2) -> Vec2 {
        wrapped_offset(from, to, self.0)
    }

    /// The middle of the screen, which follows the ship if the field is too large to show whole.
    pub fn camera(self, ship: Vec2) -> Vec2 {
        if self.0.cmple(SCREEN).all() { self.0 / 2.0 } else { ship }
    }
}

/// How the player is doing. The game is over when no life is left.
#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Score {
    pub points: u32,
    pub best: u32,
    pub lives: u32,
}

/// Which wave is in play, since when, and how many rocks the first one has.
#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Wave {
    pub number: u32,
    pub began: u64,
    pub first_rocks: u32,
}

/// The running count of rocks, kept by two hooks.
#[derive(Resource, Clone, Copy, Default, Serialize, Deserialize)]
pub struct RockCount(pub u32);

/// The ticks until the next saucer.
#[derive(Resource, Clone, Copy, Serialize, Deserialize)]
pub struct NextSaucer(pub u32);

/// What the player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stick {
    /// Below zero for left, and above for right.
    pub turn: i8,
    pub thrust: bool,
    pub fire: bool,
    /// Asks for a new game, once this one is over.
    pub restart: bool,
}
