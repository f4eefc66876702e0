use dacapo::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};

/// Where something is, in pixels with y downward, and how far it is turned clockwise, in radians.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the type's line describes the fields")]
pub struct Transform {
    pub x: f32,
    pub y: f32,
    pub rotation: f32,
}

impl Transform {
    /// At `position`, not turned.
    pub fn at(position: Vec2) -> Self {
        Self { x: position.x, y: position.y, rotation: 0.0 }
    }

    /// `x` and `y` together.
    #[inline]
    pub fn position(&self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

/// How far something moves in one tick.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the type's line describes the fields")]
pub struct Motion {
    pub dx: f32,
    pub dy: f32,
}

impl Motion {
    /// Moving by `velocity` each tick.
    #[inline]
    pub fn new(velocity: Vec2) -> Self {
        Self { dx: velocity.x, dy: velocity.y }
    }

    /// `dx` and `dy` together.
    #[inline]
    pub fn velocity(&self) -> Vec2 {
        Vec2::new(self.dx, self.dy)
    }
}

/// Moves everything that has an enabled transform and motion.
pub fn movement(mut movers: Query<(&mut Transform, &Motion)>) {
    movers.for_each(|(transform, motion)| {
        transform.x += motion.dx;
        transform.y += motion.dy;
    });
}

/// The unit vector (cos, sin) of an angle. Rules use this and never `f32::sin`, whose last bit differs
/// between platforms.
pub fn direction(angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    Vec2::new(cos, sin)
}
