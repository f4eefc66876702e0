//! The rules of a swarm: dots drawn to moving attractors, with a steady share dying and being born.
//!
//! A tick is three systems: [`steer`], [`advance`] and [`age`]. A newborn follows from the dot that it
//! replaces, so the outcome does not depend on the order of visits.

use crate::model::{Digest, Vec2};

const STEP: f32 = 1.0 / 60.0;
/// A dot lives this many ticks at most, so about one in 300 dies in a tick.
const LONGEST_LIFE: u32 = 600;

/// Where the attractors are.
pub type Attractors = [Vec2; 4];

/// A dot's place, its speed, and the ticks that it has left.
pub type Dot = (Vec2, Vec2, u32);

/// The attractors in a tick.
pub fn attractors(tick: u32) -> Attractors {
    [0.0, 1.0, 2.0, 3.0].map(|at| Vec2::from_angle(tick as f32 * 0.01 + at * 1.5) * (100.0 + at * 50.0))
}

/// The dot that a seed stands for.
#[inline]
pub fn dot(seed: u32) -> Dot {
    let bits = (u64::from(seed) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let part = |shift: u32| f32::from((bits >> shift) as u16) / 64.0 - 512.0;
    (Vec2::new(part(48), part(32)), Vec2::ZERO, 1 + (bits >> 8) as u32 % LONGEST_LIFE)
}

/// The dot that is born when one dies at `spot`.
#[inline]
pub fn heir(spot: Vec2) -> Dot {
    dot(spot.x.to_bits() ^ spot.y.to_bits().rotate_left(16))
}

/// Pulls a dot toward each attractor, and applies drag.
#[inline]
pub fn steer(spot: Vec2, speed: &mut Vec2, attractors: &Attractors) {
    let mut pull = Vec2::ZERO;
    for &attractor in attractors {
        let toward = attractor - spot;
        pull += toward * (9000.0 / (toward.length_squared() + 400.0));
    }
    *speed = (*speed + pull * STEP) * 0.995;
}

/// Moves a dot.
#[inline]
pub fn advance(spot: &mut Vec2, speed: Vec2) {
    *spot += speed * STEP;
}

/// Takes a tick from a dot's life, and returns whether that was its last.
#[inline]
pub fn age(life: &mut u32) -> bool {
    *life -= 1;
    *life == 0
}

/// The hash of a dot.
pub fn digest((spot, speed, life): Dot) -> Digest {
    Digest::of((spot.extend(life as f32), speed.extend(0.0)))
}
