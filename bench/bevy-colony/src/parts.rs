//! Components and resources. Those that share a name with the game's mean what they do there.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::grid::Grid;
use crate::random::Random;

/// On every entity that a rollback restores.
#[derive(Component, Clone, Default)]
pub struct Rollback;

/// A unit's entity in the game, from which its timing and its wandering follow. It outlasts a rollback, which a
/// despawned unit's `Entity` does not.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct Id {
    /// The entity's index.
    pub index: u32,
    /// The whole handle.
    pub bits: u64,
}

#[derive(Component, Clone, Copy, PartialEq)]
#[require(Rollback)]
pub struct Pos(pub Vec2);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Vel(pub Vec2);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Facing(pub f32);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Legs(pub f32);

impl Legs {
    pub fn toward(self, from: Vec2, to: Vec2) -> Vec2 {
        (to - from).normalize_or_zero() * self.0
    }
}

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Team(pub u8);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Health(pub f32);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Armor(pub f32);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Thorns(pub f32);

/// On a unit that explodes as it dies.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct Volatile {
    /// How near its victim must be.
    pub radius: f32,
    /// The harm done.
    pub damage: f32,
    /// Its victim, if it dies in this tick.
    #[entities]
    pub neighbour: Option<Entity>,
}

/// What a unit fights with.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct Weapon {
    /// The mean harm of a hit.
    pub damage: f32,
    /// How far it reaches.
    pub range: f32,
    /// How far its bearer looks for an enemy.
    pub sight: f32,
    /// The ticks from one strike to the next.
    pub period: u32,
    /// For how many ticks a hit poisons.
    pub poison: u32,
}

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Target(#[entities] pub Option<Entity>);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Boost(pub f32);

#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Poison(f32),
    Rage(f32),
}

#[derive(Component, Clone, Copy, PartialEq)]
#[require(Rollback)]
pub struct Buff {
    #[entities]
    pub on: Entity,
    pub effect: Effect,
    pub until: u64,
}

#[derive(Component, Clone, PartialEq)]
pub struct Deposit {
    pub item: String,
    pub left: u32,
}

#[derive(Component, Clone, PartialEq)]
pub struct Inventory(pub BTreeMap<String, u32>);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Gatherer {
    pub sight: f32,
    #[entities]
    pub at: Option<Entity>,
}

#[derive(Component, Clone, Copy, PartialEq)]
#[require(Rollback)]
pub struct Squad {
    #[entities]
    pub leader: Option<Entity>,
    pub rally: Option<Vec2>,
}

#[derive(Component, Clone, PartialEq)]
#[relationship(relationship_target = Members)]
pub struct InSquad(pub Entity);

#[derive(Component, Default)]
#[relationship_target(relationship = InSquad)]
pub struct Members(Vec<Entity>);

#[derive(Component, Clone, Copy, PartialEq)]
pub struct Sheltered(pub bool);

/// On a unit in a building, with the team that owns the building.
#[derive(Component, Clone, Copy, PartialEq)]
pub struct Inside(pub u8);

#[derive(Component, Clone, Copy, PartialEq)]
#[require(Rollback)]
pub struct Pact(pub u8, pub u8);

#[derive(Resource, Clone, Default)]
pub struct Tick(pub u64);

#[derive(Resource, Clone)]
pub struct Dice(pub Random);

#[derive(Resource, Clone, Default)]
pub struct Tally {
    pub hits: u64,
    pub deaths: u64,
}

#[derive(Resource)]
pub struct MapSize(pub f32);

// The rest is made anew in each tick, so a rollback leaves it out.

#[derive(Resource, Default)]
pub struct Friends(pub [u32; 32]);

/// A spot's key is its unit's index in the game, which breaks ties, with its team in the low byte.
#[derive(Resource, Default)]
pub struct UnitGrid(pub Grid<[f32; 2], Entity, u32>);

#[derive(Resource, Default)]
pub struct DepositGrid(pub Grid<[f32; 2]>);

pub struct Hit {
    pub target: Entity,
    pub by: Option<Entity>,
    pub amount: f32,
}

/// The hits that have not landed yet.
#[derive(Resource, Default)]
pub struct Hits(pub Vec<Hit>);

/// The units that died in this tick.
#[derive(Resource, Default)]
pub struct Dead(pub Vec<Entity>);
