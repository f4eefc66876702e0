//! The Colony rows: `examples/colony` as it is, and the starting map that its port is given.

use bevy_colony::{Port, Start};
use colony::{
    Allied, Armor, Deposit, Faction, Game, Gatherer, Health, InSquad, Inside, Inventory, Legs, MapSize, OwnedBy, Pos,
    Setup, Squad, Tally, Team, Thorns, Volatile, Weapon,
};
use dacapo::prelude::*;
use dacapo::{Edges, Via};
use harness::Roster;
use harness::colony::{Colony, Totals, enter_records, enter_ticks};
use harness::rewind::DEPTH;

pub fn enter(roster: &mut Roster) {
    enter_ticks::<Recorded>(roster, "Schedule, History");
    enter_records::<Recorded>(roster, "History");
}

/// bevy's entries. They are made here because the port starts from the game's own map.
pub fn port_roster() -> Roster {
    let mut roster = Roster::new("bevy");
    enter_ticks::<Port<SameMap, false>>(&mut roster, "systems in turn, par_iter");
    enter_ticks::<Port<SameMap, true>>(&mut roster, "systems at once, par_iter");
    enter_records::<Port<SameMap, false>>(&mut roster, "every component");
    roster
}

fn new_game(units: usize) -> Game {
    Game::new(Setup { units, mods: &[], ..Setup::default() }).unwrap()
}

struct Recorded {
    game: Game,
    history: History,
}

impl Colony for Recorded {
    fn new(units: usize) -> Self {
        Self { game: new_game(units), history: History::new(DEPTH + 1) }
    }

    fn tick(&mut self) {
        self.game.tick().unwrap();
    }

    fn record(&mut self) {
        self.history.record(&mut self.game.world).unwrap();
    }

    fn go_back(&mut self, ticks: usize) {
        self.history.rewind(&mut self.game.world, ticks as u64).unwrap();
    }

    fn totals(&mut self) -> Totals {
        let world = &mut self.game.world;
        let Tally { hits, deaths } = *world.resource();
        let carried: u32 = world.query::<&Inventory>().iter().flat_map(|inventory| inventory.0.values()).sum();
        let lying: u32 = world.query::<&Deposit>().iter().map(|deposit| deposit.left).sum();
        Totals { hits, deaths, units: world.query::<&Health>().count(), items: carried + lying }
    }
}

struct SameMap;

impl bevy_colony::Map for SameMap {
    fn start(units: usize) -> Start {
        let world = &new_game(units).world;
        let factions = world.query_ref::<(&Faction, Via<Edges<Allied>, &Faction>), ()>();
        let pacts = factions.iter().flat_map(|(us, allies)| allies.map(|(_, them)| (us.0, them.0)));
        let deposits = world.query_ref::<(&Pos, &Deposit), ()>();
        let squads = world.query_ref::<Entity, With<Squad>>();
        let members = |squad| world.relations::<InSquad>().sources(squad).map(|unit| recruit(world, unit)).collect();
        Start {
            size: world.resource::<MapSize>().0,
            seed: Setup::default().seed,
            pacts: pacts.filter(|(us, them)| us < them).collect(),
            deposits: deposits.iter().map(|(at, deposit)| (at.0, deposit.item.clone(), deposit.left)).collect(),
            squads: squads.iter().map(members).collect(),
        }
    }
}

fn recruit(world: &World, unit: Entity) -> bevy_colony::Recruit {
    let owner = |building| world.require::<Faction>(world.require::<OwnedBy>(building).unwrap().0).unwrap().0;
    bevy_colony::Recruit {
        id: bevy_colony::Id { index: unit.index(), bits: unit.to_bits() },
        at: world.require::<Pos>(unit).unwrap().0,
        team: world.require::<Team>(unit).unwrap().0,
        speed: world.require::<Legs>(unit).unwrap().speed,
        health: world.require::<Health>(unit).unwrap().now,
        inventory: world.require::<Inventory>(unit).unwrap().0.clone(),
        weapon: world.get(unit).map(|&Weapon { damage, range, sight, period, poison }| bevy_colony::Weapon {
            damage,
            range,
            sight,
            period,
            poison,
        }),
        gathering_sight: world.get::<Gatherer>(unit).map(|gatherer| gatherer.sight),
        armor: world.get::<Armor>(unit).map(|armor| armor.0),
        thorns: world.get::<Thorns>(unit).map(|thorns| thorns.0),
        volatile: world.get(unit).map(|&Volatile { radius, damage, .. }| bevy_colony::Volatile {
            radius,
            damage,
            neighbour: None,
        }),
        host: world.get::<Inside>(unit).map(|inside| owner(inside.0)),
    }
}
