//! The starting map.

use dacapo::Random;
use dacapo::data::Scene;
use dacapo::prelude::*;
use glam::Vec2;

use crate::{Allied, Building, Deposit, Faction, Fallible, InSquad, Inside, MapSize, OwnedBy, Pos, Squad, Team};

pub const FACTIONS: usize = 6;
const BUILDINGS: usize = 60;
const PACTS: [(usize, usize); 5] = [(0, 1), (1, 2), (0, 2), (3, 4), (2, 5)];

/// Scatters buildings, deposits and squads over a map that has room for `units`.
pub fn populate(world: &mut World, types: &Scene, units: usize, seed: u64) -> Fallible {
    let size = (units as f32).sqrt() * 8.0;
    world.insert_resource(MapSize(size));
    world.insert_resource(Random::new(seed));
    // The map has dice of its own, so that the game's rolls do not follow from where things are.
    let mut dice = Random::new(!seed);
    let mut place = || Pos(Vec2::new(dice.float(0.0..size), dice.float(0.0..size)));

    let factions = world.spawn_batch((0..FACTIONS as u8).map(Faction));
    let owner = |number: usize| OwnedBy(factions[number % FACTIONS]);
    for (a, b) in PACTS {
        world.link(factions[a], factions[b], Allied)?;
    }
    let buildings = Vec::from_iter((0..BUILDINGS).map(|number| world.spawn((Building {}, place(), owner(number)))));
    for _ in 0..units / 20 {
        world.spawn((place(), Deposit { item: "ore".into(), left: 200 }));
    }

    let last = if types.prefabs().any(|name| name == "shaman") { "shaman" } else { "archer" };
    let ranks = ["worker", "worker", "worker", "soldier", "soldier", "archer", "archer", "knight", "sapper", last];
    let ranks = ranks.into_iter().map(|name| types.prefab(name)).collect::<Result<Vec<_>, _>>()?;
    for number in 0..units / ranks.len() {
        let team = Team((number % FACTIONS) as u8);
        let squad = world.spawn((Squad { rally: None }, team, owner(number)));
        for (rank, prefab) in ranks.iter().enumerate() {
            let parts = (place(), team, owner(number), InSquad(squad));
            let unit = world.spawn_prefab(prefab, parts)?;
            if rank == 0 && number % 5 == 0 {
                world.insert(unit, Inside(buildings[number / 5 % BUILDINGS]))?;
            }
        }
    }
    Ok(())
}
