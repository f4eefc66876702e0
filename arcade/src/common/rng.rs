use dacapo::prelude::*;
use glam::Vec2;
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;
use std::ops::{Range, RangeInclusive};

/// The games' random numbers. It is a resource, so it is rewound and saved with everything else.
///
/// The generator is SplitMix64, spelt out here because saves and replays depend on its exact output.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rng(u64);

impl Rng {
    /// The generator for `seed`.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let bits = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        bits ^ (bits >> 31)
    }

    /// A whole number in `range`.
    pub fn whole(&mut self, range: RangeInclusive<u32>) -> u32 {
        let choices = u64::from(range.end() - range.start()) + 1;
        range.start() + (((self.bits() >> 32) * choices) >> 32) as u32
    }

    /// A number in `range`.
    pub fn float(&mut self, range: Range<f32>) -> f32 {
        let share = (self.bits() >> 40) as f32 / (1 << 24) as f32;
        range.start + (range.end - range.start) * share
    }

    /// An angle, in radians.
    pub fn angle(&mut self) -> f32 {
        self.float(0.0..TAU)
    }

    /// A point between (0, 0) and `size`.
    pub fn point(&mut self, size: Vec2) -> Vec2 {
        Vec2::new(self.float(0.0..size.x), self.float(0.0..size.y))
    }
}
