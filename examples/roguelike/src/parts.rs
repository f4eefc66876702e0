//! The components and resources that the rules share.

use std::collections::VecDeque;

use dacapo::prelude::*;
use serde::{Deserialize, Serialize};

/// Where something is: column, then row. Indexed, to answer "what is on this tile?".
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[component(indexed)]
pub struct Tile(pub i32, pub i32);

impl Tile {
    /// The number of steps to `other`, diagonal ones included.
    pub fn distance(self, other: Self) -> i32 {
        (self.0 - other.0).abs().max((self.1 - other.1).abs())
    }

    /// The square of tiles within `radius` steps, this one included.
    pub fn around(self, radius: i32) -> impl Iterator<Item = Self> {
        (-radius..=radius).flat_map(move |dy| (-radius..=radius).map(move |dx| Self(self.0 + dx, self.1 + dy)))
    }
}

/// The player's character.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Hero;

/// Hit points. Zero or less is death.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Health(pub i32);

/// Chases the hero on sight.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Monster {
    /// The most damage that one blow does.
    pub strength: i32,
}

/// Nothing can step onto its tile.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Solid;

/// Something that can be carried.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Item {
    /// Restores all health.
    Potion,
    /// Is lit and put down when used.
    Bomb,
    /// Wins the game when carried out.
    Amulet,
}

/// Puts an item in a pack. The relation's order is the inventory's.
#[derive(Relation, Clone, Serialize, Deserialize)]
#[relation(despawn)]
pub struct CarriedBy(pub Entity);

/// A blast sets it off.
#[derive(Component, Clone, Serialize, Deserialize)]
pub struct Explosive;

/// The turns left until an explosive goes off.
#[derive(Component, Clone, Serialize, Deserialize)]
#[component(sparse)]
pub struct Fuse(pub u32);

/// Whether the game goes on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Phase {
    /// It does.
    Exploring,
    /// The hero died.
    Dead,
    /// The hero left with the amulet.
    Won,
}

/// The last few messages, each with its turn.
#[derive(Resource, Clone, Default, Serialize, Deserialize)]
pub struct Log(pub VecDeque<(u64, String)>);

/// Writes to the [`Log`].
#[derive(SystemParam)]
pub struct Narrator<'w> {
    log: ResMut<'w, Log>,
    time: Res<'w, Time>,
}

impl Narrator<'_> {
    pub fn say(&mut self, message: impl Into<String>) {
        if self.log.0.len() == 4 {
            self.log.0.pop_front();
        }
        self.log.0.push_back((self.time.tick(), message.into()));
    }
}

/// SplitMix64. It is state, so an undone turn rolls the same again.
#[derive(Resource, Clone, Serialize, Deserialize)]
pub struct Dice(pub u64);

impl Dice {
    /// A number from `low` to `high`, both included.
    pub fn roll(&mut self, low: i32, high: i32) -> i32 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mut bits = self.0;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        low + ((bits ^ (bits >> 31)) % (high - low + 1) as u64) as i32
    }
}
