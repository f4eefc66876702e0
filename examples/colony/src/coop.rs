//! Co-op through a relay. A player's seat is its faction, and a faction with no player looks after itself.

use dacapo::prelude::*;
use dacapo_online::{Link, Setup};

use crate::populate::FACTIONS;
use crate::{DT, Fallible, Game, Health, MapSize, Order, Team};

/// One player's side of a game. Nothing is held down, so there is no input: every order is a command.
pub type Client = dacapo_online::Client<(), Order>;

/// Ticks from one of the bot's orders to the next.
pub const BOT_PERIOD: u64 = 60;

/// The terms of a colony's room.
pub fn setup(room: &str) -> Setup {
    // A large colony's tick is too dear to run again, and an order can wait for a round trip. So this is lockstep.
    let setup = Setup::player(room).with_delta(DT).with_seats(FACTIONS).with_max_prediction(0);
    setup.with_checksum_every(20).with_history(24)
}

/// Starts to join a room. The first to come opens it from its own game, and the others' games are replaced by that.
pub fn join(game: &mut Game, setup: Setup, link: impl Link) -> Fallible<Client> {
    let setup = game.mods.iter().fold(setup, |setup, (name, signature)| setup.with_part(name, signature));
    Ok(Client::join(setup, link, &mut game.world, game.rules.clone(), game.registry.clone())?)
}

/// What a bot orders: up to 500 of its faction's units, to one of nine places in turn.
pub fn bot(world: &World, faction: usize) -> Order {
    let units = world.query_ref::<(Entity, &Team), With<Health>>();
    let own = units.iter().filter(|(_, team)| usize::from(team.0) == faction).map(|(unit, _)| unit);
    let place = (world.tick() / BOT_PERIOD + faction as u64) % 9;
    let along = |third: u64| ((third + 1) as f32 * world.resource::<MapSize>().0 / 4.0) as i16;
    Order::Move { units: own.take(500).collect(), to: (along(place % 3), along(place / 3)) }
}
