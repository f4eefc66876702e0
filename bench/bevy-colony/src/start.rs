//! The starting map, as plain data.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::parts::*;
use crate::random::Random;

/// A game before its first tick.
pub struct Start {
    /// The length of a side of the map.
    pub size: f32,
    /// The seed of the dice.
    pub seed: u64,
    /// The pairs of allied teams.
    pub pacts: Vec<(u8, u8)>,
    /// The place, the item and the count of each deposit.
    pub deposits: Vec<(Vec2, String, u32)>,
    /// The members of each squad.
    pub squads: Vec<Vec<Recruit>>,
}

/// A unit before the first tick.
#[expect(missing_docs, reason = "each field is the component of its name")]
pub struct Recruit {
    pub id: Id,
    pub at: Vec2,
    pub team: u8,
    pub speed: f32,
    pub health: f32,
    pub inventory: BTreeMap<String, u32>,
    pub weapon: Option<Weapon>,
    /// How far it looks for deposits, if it is a worker.
    pub gathering_sight: Option<f32>,
    pub armor: Option<f32>,
    pub thorns: Option<f32>,
    pub volatile: Option<Volatile>,
    /// The team whose building it is in.
    pub host: Option<u8>,
}

impl Start {
    pub(crate) fn into_world(self) -> World {
        let mut world = World::new();
        world.insert_resource(MapSize(self.size));
        world.insert_resource(Dice(Random::new(self.seed)));
        world.init_resource::<Tick>();
        world.init_resource::<Tally>();
        world.init_resource::<Friends>();
        world.init_resource::<UnitGrid>();
        world.init_resource::<DepositGrid>();
        world.init_resource::<Hits>();
        world.init_resource::<Dead>();
        world.spawn_batch(self.pacts.into_iter().map(|(a, b)| Pact(a, b)));
        world.spawn_batch(self.deposits.into_iter().map(|(at, item, left)| (Pos(at), Deposit { item, left })));
        for members in self.squads {
            let squad = world.spawn((Squad { leader: None, rally: None }, Team(members[0].team))).id();
            members.into_iter().for_each(|recruit| recruit.spawn(&mut world, squad));
        }
        world
    }
}

impl Recruit {
    fn spawn(self, world: &mut World, squad: Entity) {
        let body = (Pos(self.at), Vel(Vec2::ZERO), Facing(0.0), Legs(self.speed), Health(self.health));
        let allegiance = (Team(self.team), InSquad(squad), Sheltered(false));
        let mut unit = world.spawn((self.id, body, allegiance, Inventory(self.inventory)));
        give(&mut unit, self.weapon.map(|weapon| (weapon, Target(None), Boost(0.0))));
        give(&mut unit, self.gathering_sight.map(|sight| Gatherer { sight, at: None }));
        give(&mut unit, self.armor.map(Armor));
        give(&mut unit, self.thorns.map(Thorns));
        give(&mut unit, self.volatile);
        give(&mut unit, self.host.map(Inside));
    }
}

fn give(unit: &mut EntityWorldMut, part: Option<impl Bundle>) {
    if let Some(part) = part {
        unit.insert(part);
    }
}
