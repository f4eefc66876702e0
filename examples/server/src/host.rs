//! The matches, and who sits where.

use std::collections::BTreeMap;

use dacapo::data::DeltaSender;
use dacapo::prelude::*;
use renet::{ClientId, RenetServer};

use crate::game::{self, Command, Orders, Refused};
use crate::protocol::{LOSSY, Notice, RELIABLE, TICK};

/// Players in one match.
pub const SEATS: usize = 16;
/// Commands taken from one client in one tick.
pub const COMMANDS: usize = 16;
/// How many ticks a client that was turned away has to hear why.
const GRACE: u32 = 30;

/// Runs every match, and talks to their clients.
pub struct Host {
    registry: Registry,
    schedule: Schedule,
    matches: Vec<Match>,
    /// With the ticks that each has left.
    turned_away: Vec<(ClientId, u32)>,
}

struct Match {
    world: World,
    seats: BTreeMap<usize, Client>,
    /// The input of the next tick.
    orders: BTreeMap<usize, Orders>,
}

struct Client {
    id: ClientId,
    sender: DeltaSender,
}

impl Host {
    /// A host with one match for each seed.
    pub fn new(seeds: impl IntoIterator<Item = u64>) -> Self {
        let start = |seed| Match { world: game::new_match(seed), seats: BTreeMap::new(), orders: BTreeMap::new() };
        let matches = seeds.into_iter().map(start).collect();
        Self { registry: game::registry(), schedule: game::schedule(), matches, turned_away: Vec::new() }
    }

    /// A match's world.
    pub fn world(&self, number: usize) -> &World {
        &self.matches[number].world
    }

    /// Seats a client in the match that it asked for, or tells it why not.
    pub fn join(&mut self, server: &mut RenetServer, id: ClientId, number: usize) {
        let notice = self.seat(id, number).map_or_else(Notice::TurnedAway, Notice::Seated);
        self.turned_away.extend(matches!(notice, Notice::TurnedAway(_)).then_some((id, GRACE)));
        notify(server, id, &notice);
    }

    fn seat(&mut self, id: ClientId, number: usize) -> Result<usize, String> {
        let count = self.matches.len();
        let game =
            self.matches.get_mut(number).ok_or(format!("there is no match {number}; there are {count}, from 0"))?;
        let seat = (0..SEATS).find(|seat| !game.seats.contains_key(seat)).ok_or(format!("match {number} is full"))?;
        let sender = DeltaSender::only(&self.registry, &game::PUBLIC).expect("the public types are registered");
        game.seats.insert(seat, Client { id, sender });
        game.orders.entry(seat).or_default().joined = true;
        Ok(seat)
    }

    /// Frees a client's seat.
    pub fn leave(&mut self, id: ClientId) {
        self.turned_away.retain(|client| client.0 != id);
        for game in &mut self.matches {
            for (seat, _) in game.seats.extract_if(.., |_, client| client.id == id) {
                game.orders.insert(seat, Orders { left: true, ..Orders::default() });
            }
        }
    }

    /// Reads what has arrived, runs a tick of each match, and queues a delta for each client.
    ///
    /// Returns the errors of the matches that failed. Those start again, and the others are not disturbed.
    pub fn tick(&mut self, server: &mut RenetServer) -> Vec<(usize, dacapo::Error)> {
        self.turned_away.iter_mut().for_each(|client| client.1 -= 1);
        self.turned_away.extract_if(.., |client| client.1 == 0).for_each(|(id, _)| server.disconnect(id));
        let mut failures = Vec::new();
        for (number, game) in self.matches.iter_mut().enumerate() {
            game.listen(server);
            if let Err(error) = game.run(&self.schedule).and_then(|()| game.tell(server)) {
                failures.push((number, error));
                game.world = game::new_match(fastrand::u64(..));
                game.seats.keys().for_each(|&seat| game.orders.entry(seat).or_default().joined = true);
            }
        }
        failures
    }
}

impl Match {
    fn listen(&mut self, server: &mut RenetServer) {
        for (&seat, Client { id, sender }) in &mut self.seats {
            while let Some(receipt) = server.receive_message(*id, LOSSY) {
                sender.acknowledge(receipt[..].try_into().map_or(0, u64::from_le_bytes));
            }
            while let Some(message) = server.receive_message(*id, RELIABLE) {
                let commands = &mut self.orders.entry(seat).or_default().commands;
                let why = match serde_json::from_slice::<Vec<Command>>(&message) {
                    Ok(list) if commands.len() + list.len() <= COMMANDS => {
                        commands.extend(list);
                        continue;
                    }
                    Ok(_) => format!("a client may give {COMMANDS} commands in a tick"),
                    Err(error) => format!("that is not a list of commands: {error}"),
                };
                notify(server, *id, &Notice::Refused(why));
            }
        }
    }

    fn run(&mut self, schedule: &Schedule) -> Result {
        std::mem::take(&mut self.orders).into_iter().for_each(|(seat, orders)| self.world.queue_input(seat, orders));
        schedule.run(&mut self.world, TICK.as_secs_f32())
    }

    fn tell(&mut self, server: &mut RenetServer) -> Result {
        let now = self.world.snapshot()?;
        for (&seat, Client { id, sender }) in &mut self.seats {
            server.send_message(*id, LOSSY, sender.delta_of(&self.world, &now, game::in_sight(&self.world, seat))?);
        }
        for (_, Refused { seat, why }) in self.world.events().filter(|&(tick, _)| tick == now.tick()) {
            notify(server, self.seats[seat].id, &Notice::Refused((*why).into()));
        }
        Ok(())
    }
}

fn notify(server: &mut RenetServer, id: ClientId, notice: &Notice) {
    server.send_message(id, RELIABLE, serde_json::to_vec(notice).expect("a notice is plain data"));
}
